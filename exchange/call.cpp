#include "exchange/call.hpp"

#include <climits>
#include <numeric>

namespace a2av::exchange {

Bytes element_bytes(std::span<const Message> messages) {
  if (buffer_bytes(messages) <= INT_MAX) return 1;
  Bytes element = 0;
  for (const Message& message : messages) element = std::gcd(element, message.bytes);
  return element > 0 && buffer_bytes(messages) / element <= INT_MAX ? element : 0;
}

}  // namespace a2av::exchange
