#pragma once

#include <span>
#include <vector>

#include "base/ids.hpp"
#include "trace/model/form.hpp"

namespace a2av::exchange {

struct Message {
  Rank peer = 0;  ///< a position in the communicator's group
  Bytes bytes = 0;
  Bytes offset = 0;  ///< messages lie end to end in their buffer, in the order of their peers

  bool operator==(const Message&) const = default;
};

inline Bytes buffer_bytes(std::span<const Message> messages) {
  return messages.empty() ? 0 : messages.back().offset + messages.back().bytes;
}

/// The smallest element, 1 byte or else the messages' common divisor, in which `int` counts and
/// displacements can describe them. 0 if there is none.
Bytes element_bytes(std::span<const Message> messages);

/// One rank's part in one all-to-all call.
struct Call {
  Form form{};
  bool needs_alltoallw = false;  ///< on some rank there is no `element_bytes`
  std::vector<Message> sends{};
  std::vector<Message> receives{};
};

}  // namespace a2av::exchange
