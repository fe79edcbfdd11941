#include "core/trace/disagreement.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/units.hpp"

namespace a2av {

void compare_views(const std::vector<Cell>& sent, const std::vector<Cell>& received, const Group& ranks,
                   bool trust_senders, std::string_view advice, Trace& trace) {
  if (!trace.notes.empty() && trace.notes.back().ends_with(trusted_senders_note)) return;
  const auto [a, b] = std::ranges::mismatch(sent, received);
  if (a == sent.end() && b == received.end()) return;
  using Pair = std::pair<Rank, Rank>;
  const Pair sent_pair = a == sent.end() ? Pair(no_id, no_id) : Pair(a->src, a->dst);
  const Pair received_pair = b == received.end() ? Pair(no_id, no_id) : Pair(b->src, b->dst);
  const Pair pair = std::min(sent_pair, received_pair);
  const std::string fault =
      fmt::format("in call {4}, rank {0} sent {2} to rank {1}, but rank {1} received {3} from rank {0}",
                  ranks[pair.first], ranks[pair.second], count_of(sent_pair == pair ? a->bytes : 0, "byte"),
                  count_of(received_pair == pair ? b->bytes : 0, "byte"), trace.calls.size());
  if (!trust_senders) fail("{}. {}", fault, advice);
  trace.notes.push_back(fault + std::string(trusted_senders_note));
}

}  // namespace a2av
