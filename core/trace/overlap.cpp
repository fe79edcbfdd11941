#include "core/trace/overlap.hpp"

#include <algorithm>
#include <queue>
#include <unordered_map>
#include <utility>

namespace a2av {

bool orders_are_safe(const Trace& trace) {
  if (trace.orders.empty()) return true;
  std::vector<std::vector<Event>> plain(trace.ranks);
  std::vector<std::span<const Event>> left(trace.ranks);
  for (const auto& [rank, events] : trace.orders) left[rank] = events;
  for (Id call = 0; call < trace.calls.size(); ++call) {
    for (const Rank rank : trace.group_of(trace.calls[call])) {
      if (left[rank].empty()) plain[rank].insert(plain[rank].end(), {{call, false}, {call, true}});
    }
  }
  for (Rank rank = 0; rank < trace.ranks; ++rank) {
    if (left[rank].empty()) left[rank] = plain[rank];
  }

  std::vector<Rank> started(trace.calls.size());
  for (Group runnable = whole_group(trace.ranks); !runnable.empty();) {
    std::span<const Event>& events = left[runnable.back()];
    runnable.pop_back();
    for (; !events.empty(); events = events.subspan(1)) {
      const Id call = events.front().call;
      const Group& members = trace.group_of(trace.calls[call]);
      if (events.front().completes && started[call] < members.size()) break;
      if (!events.front().completes && ++started[call] == members.size())
        runnable.insert(runnable.end(), members.begin(), members.end());
    }
  }
  return std::ranges::all_of(left, [](std::span<const Event> events) { return events.empty(); });
}

std::vector<Id> epochs_of(const Trace& trace) {
  // reach[c] is the highest call that some rank touches before it is done with c.
  std::vector<Id> reach(trace.calls.size());
  for (const auto& [rank, events] : trace.orders) {
    Id highest = 0;
    for (const Event event : events) {
      highest = std::max(highest, event.call);
      reach[event.call] = std::max(reach[event.call], highest);
    }
  }
  std::vector<Id> epochs(trace.calls.size());
  for (Id call = 0, epoch = 0, last = 0; call < epochs.size(); ++call) {
    epochs[call] = call > last ? ++epoch : epoch;
    last = std::max({last, call, reach[call]});
  }
  return epochs;
}

std::vector<Overlap> overlaps_of(const Trace& trace, std::span<const Id> epochs) {
  std::vector<Overlap> overlaps(epochs.back() + 1);
  for (const auto& [rank, events] : trace.orders) {
    for (std::size_t i = 0; i + 1 < events.size(); ++i) {
      if (!events[i].completes && events[i + 1].call != events[i].call)
        overlaps[epochs[events[i].call]] = Overlap::window;
    }
  }
  // A rank without an order of its own makes its calls one by one.
  std::vector<Id> last_epoch(trace.ranks, no_id);
  for (Id call = 0; call < epochs.size(); ++call) {
    if (overlaps[epochs[call]] != Overlap::window) continue;
    for (const Rank rank : trace.group_of(trace.calls[call])) {
      if (std::exchange(last_epoch[rank], epochs[call]) == epochs[call] && !trace.orders.contains(rank))
        overlaps[epochs[call]] = Overlap::pipelined;
    }
  }
  for (const auto& [rank, events] : trace.orders) {
    for (std::size_t i = 0; i + 1 < events.size(); ++i) {
      const Id epoch = epochs[events[i].call];
      if (overlaps[epoch] == Overlap::window && events[i].completes && !events[i + 1].completes &&
          epochs[events[i + 1].call] == epoch) {
        overlaps[epoch] = Overlap::pipelined;
      }
    }
  }
  return overlaps;
}

std::vector<Id> share_resources(std::span<const Id> things, std::span<const std::uint64_t> classes,
                                std::span<const Id> epochs) {
  struct Life {
    Id last_epoch = 0;
    Id resource = no_id;
  };
  std::unordered_map<Id, Life> lives;
  for (std::size_t call = 0; call < things.size(); ++call) lives[things[call]].last_epoch = epochs[call];

  using Held = std::pair<Id, Id>;  // until which epoch, and what
  std::unordered_map<std::uint64_t, std::priority_queue<Held, std::vector<Held>, std::greater<>>> pools;
  std::vector<Id> resources(things.size(), no_id);
  Id made = 0;
  for (std::size_t call = 0; call < things.size(); ++call) {
    if (things[call] == no_id) continue;
    Life& life = lives[things[call]];
    if (life.resource == no_id) {
      auto& pool = pools[classes[call]];
      const bool reusable = !pool.empty() && pool.top().first < epochs[call];
      life.resource = reusable ? pool.top().second : made++;
      if (reusable) pool.pop();
      pool.emplace(life.last_epoch, life.resource);
    }
    resources[call] = life.resource;
  }
  return resources;
}

}  // namespace a2av
