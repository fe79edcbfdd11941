#include "core/trace/disagreement.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/units.hpp"

namespace a2av {

std::string disagreement(const std::vector<Cell>& sent, const std::vector<Cell>& received,
                         const Group& ranks) {
  const auto [a, b] = std::ranges::mismatch(sent, received);
  if (a == sent.end() && b == received.end()) return {};
  using Pair = std::pair<Rank, Rank>;
  const Pair sent_pair = a == sent.end() ? Pair(no_id, no_id) : Pair(a->src, a->dst);
  const Pair received_pair = b == received.end() ? Pair(no_id, no_id) : Pair(b->src, b->dst);
  const Pair pair = std::min(sent_pair, received_pair);
  return fmt::format("rank {0} sent {2} to rank {1}, but rank {1} received {3} from rank {0}",
                     ranks[pair.first], ranks[pair.second],
                     count_of(sent_pair == pair ? a->bytes : 0, "byte"),
                     count_of(received_pair == pair ? b->bytes : 0, "byte"));
}

}  // namespace a2av
