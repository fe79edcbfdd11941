#include "replay/plan/surroundings.hpp"

#include <algorithm>
#include <cmath>

#include "core/trace/call_times.hpp"
#include "replay/plan/states.hpp"

namespace a2av::replay {

SurroundingsPlanner::SurroundingsPlanner(const Trace& trace) : trace_(trace) {
  if (!trace.timed()) return;
  std::map<Id, std::int64_t> votes;
  // A small buffer could have been written in any gap, so its vote counts for less.
  for (const auto& [call, position, state] : trace.timings.states)
    votes[trace.calls[call].site] += (state.send.resent ? 1 : -1) * state.send.parts;
  for (const auto& [site, lead] : votes) {
    if (lead > 0) resending_sites_.insert(site);
  }
  const TraceTimes times(trace);
  arrivals_.resize(trace.calls.size());
  for (Id call = 0; call < trace.calls.size(); ++call) {
    if (!trace.timings.calls[call].arrivals) continue;
    const auto [first, last] = std::ranges::minmax(trace.spans_of(call), {}, &Span::enter_ns);
    const auto spread_ns = static_cast<double>(last.enter_ns - first.enter_ns);
    // A spread that the clocks' error could account for is not known to be one.
    if (spread_ns <= 1e9 * times.clock_error_of(trace.patterns[trace.calls[call].pattern].group)) continue;
    arrivals_[call] = {first.enter_ns, std::min(1.0, max_pause_ns / spread_ns)};
  }
}

void SurroundingsPlanner::add_times(Plan& plan) const {
  std::int64_t left_mpi_ns = 0;
  const auto pause_until = [&](std::int64_t ns) {
    return std::clamp<std::int64_t>(ns - left_mpi_ns, 0, max_pause_ns);
  };
  PlannedCall* just_completed = nullptr;
  for (const Event event : plan.order) {
    PlannedCall& call = plan.calls[event.call];
    if (trace_.spans_of(call.id).empty()) continue;
    const Rank position = plan.communicators[call.communicator].position;
    const Span span = trace_.spans_of(call.id)[position];
    const Flight* flight = find_of_rank(trace_.timings.flights, call.id, position);
    Surroundings& around = call.surroundings;
    if (event.completes) {
      if (flight != nullptr) around.before_wait_ns = pause_until(span.enter_ns + flight->awaited_ns);
      if (just_completed != nullptr && span.exit_ns == left_mpi_ns)
        just_completed->surroundings.ends_with_next = true;
      left_mpi_ns = span.exit_ns;
    } else {
      const Arrivals& arrivals = arrivals_[call.id];
      around.arrival_ns =
          std::llround(static_cast<double>(span.enter_ns - arrivals.first_ns) * arrivals.scale);
      around.gap_ns = pause_until(span.enter_ns);
      // Without flights, the time inside the last start cannot be told from work.
      if (!trace_.timings.flights.empty() || just_completed != nullptr)
        around.before_start_ns = around.gap_ns;
      left_mpi_ns = span.enter_ns + (flight != nullptr ? flight->returned_ns : 0);
    }
    just_completed = event.completes ? &call : nullptr;
  }
}

/// After a call without times, the work before the next is not known either.
void SurroundingsPlanner::borrow_times(Plan& plan) const {
  std::map<Id, Surroundings> last_known;  // by kind
  Surroundings latest;
  std::map<Id, const Surroundings*> of_timed;
  for (bool follows_timed = true; const Event event : plan.order) {
    PlannedCall& call = plan.calls[event.call];
    const bool timed = !trace_.spans_of(call.id).empty();
    const bool known = std::exchange(follows_timed, timed);
    if (!timed) continue;
    of_timed[call.id] = &call.surroundings;
    Surroundings& usual = last_known.try_emplace(call.kind, latest).first->second;
    for (const auto work :
         {&Surroundings::gap_ns, &Surroundings::before_start_ns, &Surroundings::before_wait_ns}) {
      if (event.completes != (work == &Surroundings::before_wait_ns)) continue;
      if (known) latest.*work = usual.*work = call.surroundings.*work;
      call.surroundings.*work = usual.*work;
    }
  }
  for (PlannedCall& call : plan.calls) {
    if (const auto timed = of_timed.find(stand_ins_[call.id]);
        timed != of_timed.end() && timed->first != call.id) {
      call.surroundings = *timed->second;
      call.surroundings.ends_with_next = false;
    }
  }
}

void SurroundingsPlanner::add_to(Plan& plan) const {
  if (!trace_.timed()) return;
  add_times(plan);
  if (stand_ins_.any()) borrow_times(plan);
  add_states(trace_, plan);
  for (PlannedCall& call : plan.calls) {
    call.surroundings.resends = resends(call.id);
    if (call.surroundings.resends) call.surroundings.state = no_id;
  }
}

}  // namespace a2av::replay
