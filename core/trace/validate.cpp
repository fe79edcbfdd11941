#include "core/trace/validate.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/units.hpp"

namespace a2av {
namespace {

void require(bool holds, const char* fault) {
  if (!holds) fail("{}", fault);
}

void validate_members(const std::vector<Group>& groups, Rank ranks) {
  std::vector<Id> seen_in(ranks, no_id);
  for (Id id = 0; id < groups.size(); ++id) {
    require(!groups[id].empty(), "a group has no ranks");
    for (const Rank rank : groups[id]) {
      require(rank < ranks && seen_in[rank] != id, "a group has a rank twice, or one outside the trace");
      seen_in[rank] = id;
    }
  }
}

void validate_groups(const Trace& trace) {
  validate_members(trace.groups, trace.ranks);
  for (const Communicator& communicator : trace.communicators) {
    require(communicator.group < trace.groups.size() &&
                communicator.first_side < trace.groups[communicator.group].size(),
            "a communicator does not fit its group");
  }
}

void validate_patterns(const Trace& trace) {
  std::uint64_t cells = 0;
  for (const Pattern& pattern : trace.patterns) {
    require(pattern.group < trace.groups.size(), "a pattern has no group");
    require(pattern.point < trace.sweep.points.size(), "a pattern has no sweep point");
    const std::size_t size = trace.group_of(pattern).size();
    const Cell* last = nullptr;
    for (const Cell& cell : pattern.cells) {
      require(cell.src < size && cell.dst < size && cell.bytes > 0, "a cell is empty or outside its pattern");
      require(last == nullptr || last->src < cell.src || (last->src == cell.src && last->dst < cell.dst),
              "a pattern's cells are out of order");
      last = &cell;
    }
    cells += pattern.cells.size();
  }
  if (cells > max_cells) fail("there are more cells than the limit of {}", format_count(max_cells));
}

void validate_calls(const Trace& trace) {
  require((!trace.calls.empty() || trace.rest) && trace.calls.size() <= max_calls,
          "the number of calls is 0 or past the limit");
  std::vector<Rank> checked_side(trace.patterns.size(), 0);
  for (const Call& call : trace.calls) {
    require(call.pattern < trace.patterns.size() && call.communicator < trace.communicators.size(),
            "a call has no pattern or no communicator");
    require(call.site == no_id || call.site < trace.sites.size(), "a call has an unknown site");
    require((call.form.mode == Mode::persistent) == (call.request != no_id),
            "a call's request does not fit its form");
    const Pattern& pattern = trace.patterns[call.pattern];
    const auto [group, side] = trace.communicators[call.communicator];
    require(group == pattern.group, "a call's pattern and communicator have different ranks");
    require(side == 0 || !call.form.neighbor, "a neighbourhood collective is on an intercommunicator");
    if (side == 0 || checked_side[call.pattern] == side) continue;
    checked_side[call.pattern] = side;
    for (const Cell& cell : pattern.cells) {
      require((cell.src < side) != (cell.dst < side), "a message stays on one side of an intercommunicator");
    }
  }
  require(std::ranges::count(weights_of(trace), 0) == 0, "a pattern has no call");
  total_bytes(trace);
}

void validate_orders(const Trace& trace) {
  if (trace.orders.empty()) return;
  std::vector<std::uint64_t> group_calls(trace.groups.size());
  for (const Call& call : trace.calls) ++group_calls[trace.patterns[call.pattern].group];
  std::vector<std::vector<Id>> groups_of(trace.ranks);
  for (Id id = 0; id < trace.groups.size(); ++id) {
    for (const Rank rank : trace.groups[id]) groups_of[rank].push_back(id);
  }
  std::vector<std::uint8_t> steps(trace.calls.size());
  for (const auto& [rank, events] : trace.orders) {
    require(rank < trace.ranks, "an order belongs to no rank");
    std::uint64_t expected = 0;
    for (const Id group : groups_of[rank]) expected += 2 * group_calls[group];
    require(events.size() == expected, "a rank's order misses calls");
    for (const Event event : events) {
      require(event.call < trace.calls.size() && steps[event.call]++ == (event.completes ? 1 : 0) &&
                  std::ranges::binary_search(groups_of[rank],
                                             trace.patterns[trace.calls[event.call].pattern].group),
              "a rank's order does not start and then complete each of its calls");
    }
    for (const Event event : events) steps[event.call] = 0;
  }
}

void validate_timings(const Trace& trace) {
  const Timings& timings = trace.timings;
  require(timings.calls.empty() || timings.calls.size() == trace.calls.size(),
          "the timings do not fit the calls");
  std::uint64_t next = 0;
  for (Id id = 0; id < timings.calls.size(); ++id) {
    if (!timings.calls[id].any()) continue;
    require(timings.calls[id].first == next, "the timings do not fit the calls");
    next += trace.group_of(trace.calls[id]).size();
  }
  require(next == timings.spans.size(), "the timings do not fit the calls");
  require(timings.page_faults.empty() || timings.page_faults.size() == next,
          "the page faults do not fit the timings");
  for (const Span& span : timings.spans) {
    require(-max_time_ns < span.enter_ns && span.enter_ns <= span.exit_ns && span.exit_ns < max_time_ns,
            "a call ends before it starts, or its time is out of range");
  }
}

template <class T>
void validate_of_ranks(const Trace& trace, const std::vector<OfRankInCall<T>>& list) {
  const OfRankInCall<T>* last = nullptr;
  for (const OfRankInCall<T>& entry : list) {
    require(entry.call < trace.calls.size() && entry.position < trace.spans_of(entry.call).size() &&
                (last == nullptr || last->key() < entry.key()),
            "a state or a flight does not fit the timings");
    last = &entry;
  }
}

void validate_surroundings(const Trace& trace) {
  const Timings& timings = trace.timings;
  require(timings.faults_counted.empty() || timings.faults_counted.size() == timings.page_faults.size(),
          "the page faults do not fit the timings");
  validate_of_ranks(trace, timings.states);
  validate_of_ranks(trace, timings.flights);
  for (const auto& [call, position, flight] : timings.flights) {
    const Span span = trace.spans_of(call)[position];
    require(0 <= flight.returned_ns && flight.returned_ns <= flight.awaited_ns &&
                flight.awaited_ns <= span.exit_ns - span.enter_ns,
            "a flight lies outside its call");
  }
}

/// Whether a layout suits its call's bytes is left to the replay, which can do without it.
void validate_layouts(const Trace& trace) {
  const Layouts& all = trace.layouts;
  require(all.of_call.empty() || all.of_call.size() == trace.calls.size(),
          "the layouts do not fit the calls");
  for (Id call = 0; call < all.of_call.size(); ++call) {
    const Id layout = all.of_call[call];
    require(layout == no_id || (layout < all.layouts.size() &&
                                all.layouts[layout].size() == trace.group_of(trace.calls[call]).size()),
            "the layouts do not fit the calls");
  }
}

void validate_description(const Trace& trace) {
  require(trace.processes.empty() || trace.processes.size() == trace.ranks,
          "the processes do not fit the ranks");
  for (const Process& process : trace.processes) {
    require(process.host == no_host || number_of(process.host) < trace.hosts.size(),
            "a rank has an unknown host");
    require(process.clock_error_ns >= unknown_clock_error && process.clock_error_ns < max_time_ns,
            "a clock error is out of range");
    require(process.run_ns >= 0 && process.paging.system_ns >= 0, "a run has a negative length");
  }
  double grid_ranks = 1;
  for (const Rank extent : trace.grid) grid_ranks *= extent;
  require(trace.grid.empty() || grid_ranks == trace.ranks, "the process grid does not fit the ranks");
  for (const auto& point : trace.sweep.points) {
    require(point.size() == trace.sweep.names.size(), "a sweep point does not fit the sweep's parameters");
  }
}

/// Its steps are checked by whoever decodes them.
void validate_timeline(const Timeline& timeline, const Trace& trace) {
  validate_members(timeline.communicators, trace.ranks);
  require(trace.rest && !timeline.excerpts.empty() && timeline.excerpts[0].begin_ns == 0 &&
              timeline.run_ns < max_time_ns &&
              (timeline.excerpts.size() > 1 || timeline.excerpts[0].end_ns == timeline.run_ns),
          "the timeline does not fit the run");
  std::int64_t last_ns = 0;
  for (const auto& [begin_ns, end_ns, steps] : timeline.excerpts) {
    require(
        last_ns <= begin_ns && begin_ns < end_ns && end_ns <= timeline.run_ns && steps.size() == trace.ranks,
        "an excerpt of the timeline does not fit the run");
    last_ns = end_ns;
  }
}

void validate_rest(const Rest& rest, Rank ranks) {
  validate_members(rest.groups, ranks);
  // So that no sum over them overflows.
  Bytes sum = 0;
  for (const auto& [function, src, dst, messages, bytes, on_device] : rest.messages) {
    require(is_message(function) && src < ranks && dst < ranks && messages > 0,
            "a message of the rest is outside the trace");
    sum = add_bytes(add_bytes(sum, messages), bytes);
  }
  for (const auto& [function, group, root, calls, bytes, on_device] : rest.collectives) {
    require(!is_message(function) && group < rest.groups.size() && root < rest.groups[group].size() &&
                rest.groups[group].size() > 1 && calls > 0,
            "a collective of the rest does not fit its group");
    sum = add_bytes(add_bytes(sum, calls), multiply_bytes(bytes, rest.groups[group].size()));
  }
  require(rest.times.empty() || rest.times.size() == ranks, "the times of the rest do not fit the ranks");
  for (const RestTimes& times : rest.times) {
    require(times.all_to_all_ns.value_or(0) >= 0 && times.all_to_all_ns < max_time_ns,
            "a time of the rest is out of range");
    for (const RestTime& time : times.classes)
      require(0 <= time.time_ns && time.time_ns < max_time_ns, "a time of the rest is out of range");
  }
}

}  // namespace

void validate(const Trace& trace) {
  if (trace.ranks == 0 || trace.ranks > max_ranks) {
    fail("a trace has from 1 to {} ranks, not {}", format_count(max_ranks), format_count(trace.ranks));
  }
  validate_groups(trace);
  validate_patterns(trace);
  validate_calls(trace);
  validate_orders(trace);
  validate_timings(trace);
  validate_surroundings(trace);
  validate_layouts(trace);
  validate_description(trace);
  if (trace.rest) validate_rest(*trace.rest, trace.ranks);
  if (trace.timings.timeline) validate_timeline(*trace.timings.timeline, trace);
}

}  // namespace a2av
