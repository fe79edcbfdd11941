#include "replay/plan/planner.hpp"

#include <algorithm>
#include <climits>
#include <map>
#include <set>

#include "core/base/machine.hpp"
#include "replay/plan/laid_out.hpp"

namespace a2av::replay {
namespace {

std::vector<Message> row_of(const std::vector<Cell>& cells, Rank position) {
  std::vector<Message> messages;
  auto cell = std::ranges::lower_bound(cells, position, {}, &Cell::src);
  for (; cell != cells.end() && cell->src == position; ++cell) messages.push_back({cell->dst, cell->bytes});
  return exchange::packed(std::move(messages));
}

std::vector<Rank> peers_in_row(const std::vector<Cell>& cells, Rank position) {
  std::vector<Rank> peers;
  for (const Message& message : row_of(cells, position)) peers.push_back(message.peer);
  return peers;
}

bool has_row_without_element(const std::vector<Cell>& cells) {
  if (bytes_of(cells) <= INT_MAX) return false;
  for (auto cell = cells.begin(); cell != cells.end();) {
    const std::vector<Message> row = row_of(cells, cell->src);
    if (exchange::element_bytes(row) == 0) return true;
    cell += static_cast<std::ptrdiff_t>(row.size());
  }
  return false;
}

/// The distinct values in rising order, so that a value's index is its number in one rank's plan.
std::vector<Id> distinct(const std::vector<PlannedCall>& calls, const std::vector<Id>& of_call) {
  std::vector<Id> values;
  for (const PlannedCall& call : calls) {
    if (of_call[call.id] != no_id) values.push_back(of_call[call.id]);
  }
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return values;
}

Id index_of(const std::vector<Id>& sorted, Id value) {
  return static_cast<Id>(std::ranges::lower_bound(sorted, value) - sorted.begin());
}

/// A persistent request is bound to its buffers, so where calls overlap it has a slot of its own.
void assign_slots(Plan& plan) {
  auto slots = static_cast<Id>(plan.requests.size());
  std::vector<Id> free;
  for (const Event event : plan.order) {
    PlannedCall& call = plan.calls[event.call];
    if (call.request != no_id) {
      call.slot = call.request;
    } else if (event.completes) {
      free.push_back(call.slot);
    } else if (free.empty()) {
      call.slot = slots++;
    } else {
      call.slot = free.back();
      free.pop_back();
    }
  }
}

void mark_threaded(Plan& plan) {
  for (std::size_t i = 0; i + 1 < plan.order.size(); ++i) {
    PlannedCall& call = plan.calls[plan.order[i].call];
    if (!plan.order[i].completes && plan.order[i + 1].call != plan.order[i].call)
      call.threaded = plan.kinds[call.kind].form.mode == Mode::blocking;
  }
}

}  // namespace

Planner::Planner(const Trace& trace, std::vector<CallKind> kinds)
    : trace_(trace),
      kinds_(std::move(kinds)),
      kind_of_call_(trace.calls.size()),
      epochs_(epochs_of(trace)),
      overlaps_(overlaps_of(trace, epochs_)),
      communicators_(share_communicators(trace, epochs_)),
      memberships_(trace.ranks),
      calls_of_group_(trace.groups.size()),
      surroundings_(trace) {
  for (Id kind = 0; kind < kinds_.size(); ++kind) {
    for (const Id call : kinds_[kind].calls) kind_of_call_[call] = kind;
  }
  for (const Pattern& pattern : trace.patterns) {
    require_memory(static_cast<double>(pattern.cells.size()) * sizeof(Cell), "the trace");
    columns_.push_back(transposed(pattern.cells));
    needs_alltoallw_.push_back(has_row_without_element(pattern.cells) ||
                               has_row_without_element(columns_.back()));
  }
  for (Id group = 0; group < trace.groups.size(); ++group) {
    for (Rank position = 0; position < trace.groups[group].size(); ++position) {
      memberships_[trace.groups[group][position]].push_back({group, position});
    }
  }
  for (Id call = 0; call < trace.calls.size(); ++call)
    calls_of_group_[trace.patterns[trace.calls[call].pattern].group].push_back(call);
  for (const auto& edges : communicators_.graphs.edges) graph_columns_.push_back(transposed(edges));
  fit_forms_to_graphs();
  share_requests();
}

/// Messages to a repeated neighbour were recorded as one, which may be larger than the others.
void Planner::fit_forms_to_graphs() {
  const Graphs& graphs = communicators_.graphs;
  for (const CallKind& kind : kinds_) {
    std::set<Id> used;
    if (kind.form.neighbor && kind.form.collective == Collective::alltoall) {
      for (const Id call : kind.calls) used.insert(graphs.of_communicator[trace_.calls[call].communicator]);
    }
    uneven_.push_back(std::ranges::any_of(used, [&](Id graph) {
      return !is_uniform_on(trace_.patterns[kind.pattern].cells, graphs.edges[graph]);
    }));
  }
}

/// An application may make and free a million requests. Equal ones that follow one another become one.
void Planner::share_requests() {
  std::vector<Id> things;
  std::vector<std::uint64_t> classes;
  std::map<std::array<Id, 3>, std::uint64_t> known;
  for (Id call = 0; call < trace_.calls.size(); ++call) {
    things.push_back(trace_.calls[call].request);
    const std::array key{communicators_.of_call[call], kind_of_call_[call], trace_.layouts.layout_of(call)};
    classes.push_back(things.back() == no_id ? 0 : known.try_emplace(key, known.size()).first->second);
  }
  request_of_call_ = share_resources(things, classes, epochs_);
}

PlannedKind Planner::kind_for(Id kind, Rank position) const {
  const Id pattern = kinds_[kind].pattern;
  Form form = kinds_[kind].form;
  if (uneven_[kind]) form.collective = Collective::alltoallv;
  return {{form, needs_alltoallw_[pattern], row_of(trace_.patterns[pattern].cells, position),
           row_of(columns_[pattern], position)},
          kind,
          pattern};
}

Plan Planner::plan_for(Rank rank) const {
  Plan plan;
  plan.rank = rank;
  plan.splits = communicators_.splits;
  plan.has_transients = communicators_.has_transients;
  for (const Membership membership : memberships_[rank]) {
    for (const Id call : calls_of_group_[membership.group]) {
      plan.calls.push_back({.id = call,
                            .window = overlap_of(call) == Overlap::none ? no_id : epochs_[call],
                            .pipelined = overlap_of(call) == Overlap::pipelined});
    }
  }
  std::ranges::sort(plan.calls, {}, &PlannedCall::id);
  const std::vector<Id> kinds = distinct(plan.calls, kind_of_call_);
  const std::vector<Id> communicators = distinct(plan.calls, communicators_.of_call);
  const std::vector<Id> requests = distinct(plan.calls, request_of_call_);

  // All three are numbered by first use, so each is met here in its turn.
  for (Id index = 0; index < plan.calls.size(); ++index) {
    PlannedCall& call = plan.calls[index];
    call.communicator = index_of(communicators, communicators_.of_call[call.id]);
    if (call.communicator == plan.communicators.size()) {
      const Id id = communicators[call.communicator];
      const auto [members, graph, split, transient] = communicators_.built[id];
      const Rank position =
          std::ranges::lower_bound(memberships_[rank], members.group, {}, &Membership::group)->position;
      plan.communicators.push_back({split, id, position, members.first_side});
      if (transient) {
        plan.communicators.back().group = static_cast<Id>(plan.groups.size());
        plan.groups.push_back(trace_.groups[members.group]);
      }
      if (graph != no_id) {
        plan.communicators.back().graph = static_cast<Id>(plan.graphs.size());
        plan.graphs.push_back({peers_in_row(communicators_.graphs.edges[graph], position),
                               peers_in_row(graph_columns_[graph], position)});
      }
    }
    call.kind = index_of(kinds, kind_of_call_[call.id]);
    if (call.kind == plan.kinds.size())
      plan.kinds.push_back(kind_for(kinds[call.kind], plan.communicators[call.communicator].position));
    if (request_of_call_[call.id] != no_id) call.request = index_of(requests, request_of_call_[call.id]);
    if (call.request == plan.requests.size()) plan.requests.push_back(index);
  }

  if (const auto own = trace_.orders.find(rank); own != trace_.orders.end()) {
    for (const Event event : own->second) {
      const auto call = std::ranges::lower_bound(plan.calls, event.call, {}, &PlannedCall::id);
      plan.order.push_back({static_cast<Id>(call - plan.calls.begin()), event.completes});
    }
    assign_slots(plan);
    mark_threaded(plan);
  } else {
    for (Id index = 0; index < plan.calls.size(); ++index)
      plan.order.insert(plan.order.end(), {{index, false}, {index, true}});
  }
  add_layouts(trace_, plan);
  surroundings_.add_to(plan);
  return plan;
}

std::vector<std::string> Planner::warnings() const {
  std::vector<std::string> warnings;
  if (std::ranges::count(needs_alltoallw_, true) > 0) {
    warnings.emplace_back(
        "some ranks move over 2 GiB in sizes with no useful common divisor, so those patterns go through "
        "MPI_Alltoallw");
  }
  if (std::ranges::count(uneven_, true) > 0) {
    warnings.emplace_back(
        "some MPI_Neighbor_alltoall has messages of several sizes, as with a repeated neighbour, so "
        "MPI_Neighbor_alltoallv stands in");
  }
  return warnings;
}

}  // namespace a2av::replay
