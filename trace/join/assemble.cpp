#include "trace/join/assemble.hpp"

#include <algorithm>
#include <utility>

#include "base/bytes.hpp"
#include "base/units.hpp"
#include "trace/builder.hpp"
#include "trace/join/ordering.hpp"

namespace a2av {
namespace {

/// Empty if the two views of a matrix agree.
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

/// Numbers things in the order of their first use.
class Renumbering {
 public:
  explicit Renumbering(std::size_t size) : ids_(size, no_id) {}
  template <class OnFirstUse>
  Id operator()(Id old, OnFirstUse on_first_use) {
    if (ids_[old] == no_id) ids_[old] = static_cast<Id>(on_first_use());
    return ids_[old];
  }

 private:
  std::vector<Id> ids_;
};

class LogAssembly {
 public:
  LogAssembly(const Matching& matching, bool trust_senders, Trace& trace)
      : matching_(matching),
        trust_senders_(trust_senders),
        trace_(trace),
        builder_(trace),
        groups_(matching.sides.size()),
        channels_(matching.channels.size()),
        sites_(matching.sites.size()) {}

  void add(const Matching::JointCall& joint) {
    const Matching::Channel channel = matching_.channels[joint.channel];
    const Matching::Side& side = matching_.sides[channel.side];
    const Id group = groups_(channel.side, [&] { return builder_.group(side.ranks); });
    Call call{pattern_of(joint, group), 0, joint.form};
    call.communicator = channels_(channel.communicator, [&] {
      trace_.communicators.push_back({group, side.first_side});
      return trace_.communicators.size() - 1;
    });
    if (channel.communicator != joint.channel)
      call.request = channels_(joint.channel, [&] { return requests_++; });
    if (joint.site != no_id) {
      call.site = sites_(joint.site, [&] {
        trace_.sites.push_back(matching_.sites[joint.site]);
        return trace_.sites.size() - 1;
      });
    }
    trace_.calls.push_back(call);
    trace_.timings.calls.push_back({trace_.timings.spans.size(), true, true});
    for (std::size_t i = 0; i < side.ranks.size(); ++i) {
      trace_.timings.spans.push_back(matching_.parts[joint.first_part + i].span);
      trace_.timings.page_faults.push_back(matching_.parts[joint.first_part + i].page_faults);
    }
  }

 private:
  /// A matrix is built and checked only the first time that its rows come together.
  Id pattern_of(const Matching::JointCall& joint, Id group) {
    const Matching::Side& side = matching_.side_of(joint);
    const auto size = static_cast<Rank>(side.ranks.size());
    ByteWriter key;
    key.varint(matching_.channels[joint.channel].side);
    for (Rank i = 0; i < size; ++i) {
      key.varint(matching_.parts[joint.first_part + i].send_row);
      key.varint(matching_.parts[joint.first_part + i].receive_row);
    }
    const auto [entry, added] = patterns_.try_emplace(key.take());
    if (!added) return entry->second;

    std::vector<Cell> sent;
    std::vector<Cell> received;
    for (Rank i = 0; i < size; ++i) {
      const bool first = i < side.first_side || side.first_side == 0;
      const Rank first_peer = first ? side.first_side : 0;
      const Rank peers = first ? size - side.first_side : side.first_side;
      const Matching::Part& part = matching_.parts[joint.first_part + i];
      decode_row(matching_.rows[part.send_row], i, first_peer, peers, sent);
      decode_row(matching_.rows[part.receive_row], i, first_peer, peers, received);
    }
    report(disagreement(sent, transposed(std::move(received)), side.ranks));
    return entry->second = builder_.pattern(group, std::move(sent));
  }

  void report(const std::string& fault) {
    if (fault.empty() || std::exchange(reported_, true)) return;
    const std::string where = fmt::format("in call {}, {}", trace_.calls.size(), fault);
    if (!trust_senders_) {
      fail("{}. MPI requires the two to be equal; `a2av import --trust-senders` keeps the senders' bytes",
           where);
    }
    trace_.notes.push_back(where + "; the senders' bytes are kept here and in every such call");
  }

  const Matching& matching_;
  bool trust_senders_;
  bool reported_ = false;
  Trace& trace_;
  TraceBuilder builder_;
  Renumbering groups_;
  Renumbering channels_;
  Renumbering sites_;
  Id requests_ = 0;
  std::unordered_map<std::string, Id> patterns_;
};

bool one_by_one(const std::vector<Event>& events) {
  for (std::size_t i = 0; i + 1 < events.size(); i += 2) {
    if (events[i].call != events[i + 1].call || (i > 0 && events[i].call < events[i - 1].call)) return false;
  }
  return true;
}

}  // namespace

void assemble(Matching matching, bool trust_senders, Trace& trace) {
  std::vector<const Group*> members;
  for (const Matching::JointCall& call : matching.calls) {
    const Group& ranks = matching.side_of(call).ranks;
    members.push_back(call.arrived == ranks.size() ? &ranks : nullptr);
  }
  if (matching.unmatched || std::ranges::count(members, nullptr) > 0) {
    trace.notes.emplace_back("calls that only some of their ranks logged are left out");
    for (auto& events : matching.events)
      std::erase_if(events, [&](Event event) { return members[event.call] == nullptr; });
  }

  const std::vector<Id> order = merge_orders(matching.events, members);
  std::vector<Id> numbers(matching.calls.size());
  for (Id number = 0; number < order.size(); ++number) numbers[order[number]] = number;
  for (Rank rank = 0; rank < matching.events.size(); ++rank) {
    std::vector<Event> events = std::move(matching.events[rank]);
    for (Event& event : events) event.call = numbers[event.call];
    if (!one_by_one(events)) trace.orders[rank] = std::move(events);
  }

  trace.timings.timestamps = true;
  trace.timings.spans.reserve(matching.parts.size());
  LogAssembly assembly(matching, trust_senders, trace);
  for (const Id call : order) assembly.add(matching.calls[call]);
}

}  // namespace a2av
