#include "core/trace/join/assemble.hpp"

#include <algorithm>
#include <utility>

#include "core/base/machine.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "core/trace/builder.hpp"
#include "core/trace/disagreement.hpp"
#include "core/trace/join/ordering.hpp"

namespace a2av {
namespace {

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
  LogAssembly(Matching& matching, bool trust_senders, Trace& trace)
      : matching_(matching),
        trust_senders_(trust_senders),
        trace_(trace),
        builder_(trace),
        groups_(matching.members.size()),
        channels_(matching.channels.size()),
        sites_(matching.sites.size()) {}

  void add(const Matching::JointCall& joint) {
    const Matching::Channel channel = matching_.channels[joint.channel];
    const Matching::Members& members = matching_.members[channel.members];
    const Id group = groups_(channel.members, [&] { return builder_.group(members.ranks); });
    const auto [pattern, layout] = pattern_and_layout_of(joint, group);
    if (!matching_.layout_pool.layouts.buffers.empty())
      matching_.layout_pool.layouts.of_call.push_back(layout);
    Call call{pattern, 0, joint.form};
    call.communicator = channels_(channel.communicator, [&] {
      trace_.communicators.push_back({group, members.first_side});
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
  }

 private:
  /// A matrix is built and checked only the first time that its rows come together.
  std::pair<Id, Id> pattern_and_layout_of(const Matching::JointCall& joint, Id group) {
    const Matching::Members& members = matching_.members_of(joint);
    const auto size = static_cast<Rank>(members.ranks.size());
    const auto [entry, added] = patterns_.try_emplace(joint.rows);
    if (!added) return entry->second;

    std::vector<Matching::RowLink> parts(size);
    Id link = joint.rows;
    for (Rank i = size; i > 0; --i, link = matching_.links[link].before)
      parts[members.by_rank[i - 1]] = matching_.links[link];

    std::vector<Cell> sent;
    std::vector<Cell> received;
    std::vector<RankLayout> layout;
    for (Rank i = 0; i < size; ++i) {
      const bool first = i < members.first_side || members.first_side == 0;
      const Rank first_peer = first ? members.first_side : 0;
      const Rank peers = first ? size - members.first_side : members.first_side;
      decode_row(matching_.rows[parts[i].send], i, first_peer, peers, sent);
      decode_row(matching_.rows[parts[i].receive], i, first_peer, peers, received);
      layout.push_back(parts[i].layout);
    }
    compare_views(sent, transposed(std::move(received)), members.ranks, trust_senders_,
                  "MPI requires the two to be equal; `a2av import --trust-senders` keeps the senders' bytes",
                  trace_);
    return entry->second = {builder_.pattern(group, std::move(sent)),
                            matching_.layout_pool.layout_for(layout)};
  }

  Matching& matching_;
  bool trust_senders_;
  Trace& trace_;
  TraceBuilder builder_;
  Renumbering groups_;
  Renumbering channels_;
  Renumbering sites_;
  Id requests_ = 0;
  std::unordered_map<Id, std::pair<Id, Id>> patterns_;
};

bool one_by_one(const std::vector<Event>& events) {
  for (std::size_t i = 0; i + 1 < events.size(); i += 2) {
    if (events[i].call != events[i + 1].call || (i > 0 && events[i].call < events[i - 1].call)) return false;
  }
  return true;
}

/// `numbers` are the calls' in the trace.
void add_orders(Matching& matching, std::span<const Id> numbers, Trace& trace) {
  std::vector<bool> in_order;
  for (std::vector<Id>& starts : matching.starts) {
    for (Id& call : starts) call = numbers[call];
    in_order.push_back(std::ranges::is_sorted(starts));
  }
  for (Rank rank = 0; rank < trace.ranks; ++rank) {
    std::vector<Event> events;
    if (const auto own = matching.overlapping.find(rank); own != matching.overlapping.end()) {
      events = std::move(own->second);
      for (Event& event : events) event.call = numbers[event.call];
    } else if (!in_order[matching.starts_of_rank[rank]]) {
      for (const Id call : matching.starts[matching.starts_of_rank[rank]])
        events.insert(events.end(), {{call, false}, {call, true}});
    }
    if (!one_by_one(events)) trace.orders[rank] = std::move(events);
  }
}

/// Where all calls are on one communicator, the spans lie in order already, and are not copied.
void add_timings(Matching& matching, std::span<const Id> order, Timings& timings) {
  timings.timestamps = true;
  std::uint64_t count = 0;
  bool in_place = true;
  for (const Id call : order) {
    const Matching::JointCall& joint = matching.calls[call];
    timings.calls.push_back(joint.timed ? CallTiming{count, true, true} : CallTiming());
    if (!joint.timed) continue;
    in_place = in_place && joint.first == count;
    count += joint.arrived;
  }
  const auto take = [&]<class T>(std::vector<T>& from, std::vector<T>& to) {
    if (in_place) {
      to = std::move(from);
      return to.resize(count);
    }
    require_memory(static_cast<double>(count * sizeof(T)), "joining the calls");
    to.reserve(count);
    for (const Id call : order) {
      if (!matching.calls[call].timed) continue;
      const auto first = from.begin() + static_cast<std::ptrdiff_t>(matching.calls[call].first);
      to.insert(to.end(), first, first + matching.calls[call].arrived);
    }
    from = std::vector<T>();
  };
  take(matching.page_faults, timings.page_faults);
  take(matching.faults_counted, timings.faults_counted);
  take(matching.spans, timings.spans);
}

template <class T>
std::vector<OfRankInCall<T>> in_trace_order(std::vector<OfRankInCall<T>> list, std::span<const Id> numbers) {
  for (OfRankInCall<T>& entry : list) entry.call = numbers[entry.call];
  std::erase_if(list, [](const OfRankInCall<T>& entry) { return entry.call == no_id; });
  std::ranges::sort(list, {}, &OfRankInCall<T>::key);
  return list;
}

}  // namespace

std::vector<Id> assemble(Matching& matching, bool trust_senders, Trace& trace) {
  matching.store_spans();
  std::vector<const Group*> members;
  for (const Matching::JointCall& call : matching.calls) {
    const Group& ranks = matching.members_of(call).ranks;
    members.push_back(call.arrived == ranks.size() ? &ranks : nullptr);
  }
  if (matching.unmatched || std::ranges::count(members, nullptr) > 0) {
    trace.notes.emplace_back("calls that only some of their ranks logged are left out");
    for (auto& starts : matching.starts)
      std::erase_if(starts, [&](Id call) { return members[call] == nullptr; });
    for (auto& [rank, events] : matching.overlapping)
      std::erase_if(events, [&](Event event) { return members[event.call] == nullptr; });
  }

  std::vector<std::span<const Id>> starts;
  for (const Id shared : matching.starts_of_rank) starts.emplace_back(matching.starts[shared]);
  const std::vector<Id> order = merge_orders(starts, members);
  std::vector<Id> numbers(matching.calls.size(), no_id);
  for (Id number = 0; number < order.size(); ++number) numbers[order[number]] = number;
  add_orders(matching, numbers, trace);
  matching.starts.clear();

  LogAssembly assembly(matching, trust_senders, trace);
  for (const Id call : order) assembly.add(matching.calls[call]);
  add_timings(matching, order, trace.timings);
  if (const auto timed =
          static_cast<std::size_t>(std::ranges::count_if(trace.timings.calls, &CallTiming::any));
      timed < order.size()) {
    trace.notes.push_back(
        fmt::format("the times of {} of its {} are kept, and stand for the others; all matrices are exact",
                    format_count(timed), count_of(order.size(), "all-to-all call")));
  }
  trace.timings.states = in_trace_order(std::move(matching.states), numbers);
  trace.timings.flights = in_trace_order(std::move(matching.flights), numbers);
  trace.layouts = std::move(matching.layout_pool.layouts);
  trace.tallies = matching.tallies.longest();
  return numbers;
}

}  // namespace a2av
