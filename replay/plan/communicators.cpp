#include "replay/plan/communicators.hpp"

#include <algorithm>
#include <map>

#include "core/base/error.hpp"
#include "core/base/units.hpp"
#include "core/trace/overlap.hpp"

namespace a2av::replay {
namespace {

/// Bounds the memory that set-up exchanges hold in a trace of very many patterns.
constexpr Id max_kept_exchanges = 128;

/// An intercommunicator has no graph, so one number serves for both.
std::uint64_t class_of(const Trace& trace, const Graphs& graphs, Id id) {
  const Communicator& communicator = trace.communicators[id];
  const Id graph = graphs.of_communicator[id];
  return std::uint64_t{communicator.group} << 32 |
         (graph == no_id ? communicator.first_side : max_ranks + graph);
}

/// Per call, the stretch for which its communicator must stay one and the same. That is an epoch, or its
/// whole life if a persistent request is bound to it. Those that never overlap anything can all stay on one.
std::vector<Id> tenancies(const Trace& trace, const Graphs& graphs, std::span<const Id> epochs) {
  struct Use {
    bool overlaps = false;
    bool persistent = false;
    Id epoch = no_id;
    Id tenancy = no_id;
  };
  std::vector<Use> uses(trace.communicators.size());
  for (Id call = 0; call < epochs.size(); ++call) {
    Use& use = uses[trace.calls[call].communicator];
    use.overlaps = use.overlaps || (call > 0 && epochs[call - 1] == epochs[call]) ||
                   (call + 1 < epochs.size() && epochs[call + 1] == epochs[call]);
    use.persistent = use.persistent || trace.calls[call].request != no_id;
  }
  std::map<std::uint64_t, Use> quiet;
  std::vector<Id> of_call;
  Id count = 0;
  for (Id call = 0; call < epochs.size(); ++call) {
    const Id id = trace.calls[call].communicator;
    Use& use = uses[id].overlaps ? uses[id] : quiet[class_of(trace, graphs, id)];
    if (use.tenancy == no_id || (use.overlaps && !use.persistent && use.epoch != epochs[call]))
      use.tenancy = count++;
    use.epoch = epochs[call];
    of_call.push_back(use.tenancy);
  }
  return of_call;
}

void count_per_rank(const Trace& trace, SharedCommunicators& shared) {
  std::vector<std::size_t> of_group(trace.groups.size());
  std::vector<std::size_t> handles_of_group(trace.groups.size());
  for (const auto& [members, graph, split, transient] : shared.built) {
    if (transient) continue;
    ++of_group[members.group];
    handles_of_group[members.group] += members.first_side == 0 && graph == no_id ? 1 : 2;
  }
  std::vector<std::size_t> communicators(trace.ranks);
  std::vector<std::size_t> handles(trace.ranks);
  std::vector<std::size_t> groups(trace.ranks);
  for (Id group = 0; group < trace.groups.size(); ++group) {
    for (const Rank rank : trace.groups[group]) {
      communicators[rank] += of_group[group];
      handles[rank] += handles_of_group[group];
      groups[rank] += of_group[group] > 0 ? 1 : 0;
    }
  }
  shared.busiest_rank = static_cast<Rank>(std::ranges::max_element(communicators) - communicators.begin());
  shared.most = communicators[shared.busiest_rank];
  shared.most_handles = std::ranges::max(handles);
  shared.for_overlaps =
      std::max(groups[shared.busiest_rank], shared.graphs.edges.size()) <= max_communicators;
}

void choose_transients(const Trace& trace, std::span<const Id> epochs, SharedCommunicators& shared) {
  constexpr Id most_kept = 64;
  const std::vector<Overlap> overlaps = overlaps_of(trace, epochs);
  std::vector<std::uint64_t> calls(shared.built.size());
  std::vector<bool> must_stay(shared.built.size());
  for (Id call = 0; call < trace.calls.size(); ++call) {
    ++calls[shared.of_call[call]];
    if (trace.calls[call].form.mode != Mode::blocking || overlaps[epochs[call]] != Overlap::none)
      must_stay[shared.of_call[call]] = true;
  }
  std::vector<Id> order = whole_group(static_cast<Id>(calls.size()));
  std::ranges::stable_sort(order, std::greater(), [&](Id id) { return calls[id]; });
  std::vector<Id> kept(trace.ranks);
  for (const Id id : order) {
    const Group& ranks = trace.groups[shared.built[id].members.group];
    shared.built[id].transient =
        !must_stay[id] && std::ranges::any_of(ranks, [&](Rank rank) { return kept[rank] >= most_kept; });
    shared.has_transients = shared.has_transients || shared.built[id].transient;
    for (const Rank rank : ranks) kept[rank] += shared.built[id].transient ? 0 : 1;
  }
}

/// Each goes into the first split in which all its ranks are free.
void assign_splits(const Trace& trace, SharedCommunicators& shared) {
  std::vector<std::vector<bool>> taken;  // per split, then per rank
  std::vector<Id> first_to_try(trace.groups.size());
  for (auto& [members, graph, split, transient] : shared.built) {
    if (transient) continue;
    const Group& ranks = trace.groups[members.group];
    Id next = first_to_try[members.group];
    while (next < taken.size() &&
           std::ranges::any_of(ranks, [&](Rank rank) -> bool { return taken[next][rank]; }))
      ++next;
    if (next == taken.size()) taken.emplace_back(trace.ranks);
    for (const Rank rank : ranks) taken[next][rank] = true;
    split = next;
    first_to_try[members.group] = next + 1;
  }
  shared.splits = static_cast<Id>(taken.size());
}

}  // namespace

SharedCommunicators share_communicators(const Trace& trace, std::span<const Id> epochs) {
  SharedCommunicators shared{{}, {}, graphs_of(trace)};
  std::vector<std::uint64_t> classes;
  for (const Call& call : trace.calls) classes.push_back(class_of(trace, shared.graphs, call.communicator));
  shared.of_call = share_resources(tenancies(trace, shared.graphs, epochs), classes, epochs);
  for (Id call = 0; call < trace.calls.size(); ++call) {
    const Id id = trace.calls[call].communicator;
    if (shared.of_call[call] == shared.built.size())
      shared.built.push_back({trace.communicators[id], shared.graphs.of_communicator[id]});
  }
  count_per_rank(trace, shared);
  if (shared.most > max_communicators) {
    choose_transients(trace, epochs, shared);
    count_per_rank(trace, shared);
  }
  exchanges_to_keep(shared, 1, false);
  assign_splits(trace, shared);
  return shared;
}

Id exchanges_to_keep(const SharedCommunicators& shared, std::size_t copies, bool graphs) {
  const std::size_t communicators = shared.most * copies;
  if (communicators > max_communicators) {
    const char* remedy =
        shared.most <= max_communicators ? "measure fewer placements at once, or leave out --explain"
        : shared.for_overlaps
            ? "their calls overlap, so use --mode patterns"
            : "each has other members or neighbours, so keep the heaviest patterns with `a2av derive --top`";
    fail("rank {} needs {} at once, and the limit is {}; {}", shared.busiest_rank,
         count_of(communicators, "communicator"), max_communicators, remedy);
  }
  if (!graphs) return max_kept_exchanges;
  const std::size_t room = (max_communicator_handles - shared.most_handles * copies) / communicators;
  if (room == 0)
    fail("rank {} has no communicator to spare for the graphs of `neighbor`; choose other exchanges",
         shared.busiest_rank);
  return static_cast<Id>(std::min<std::size_t>(room, max_kept_exchanges));
}

}  // namespace a2av::replay
