// The runner's calls that overlap. Whatever a rank does between their starts and completions is part of their
// time, so it fills all their buffers before the first, and checks them after the last.

#include <algorithm>

#include "replay/run/runner.hpp"

namespace a2av::replay {

std::int64_t Runner::open_window(const Task& task, std::span<const Event> events) {
  const bool pipelined = plan_.calls[events[0].call].pipelined;
  std::vector<const BuffersInState*> in_state;
  std::vector<Id> communicators;
  for (const Event event : events) {
    if (event.completes) continue;
    communicators.push_back(plan_.calls[event.call].communicator);
    if (in_state.empty() || !pipelined) in_state.push_back(&prepare(step_of(task, event)).in_state);
  }
  // All ranks have their communicators in one order, so they cannot wait for each other in a ring.
  std::ranges::sort(communicators);
  communicators.erase(std::unique(communicators.begin(), communicators.end()), communicators.end());
  std::vector<MPI_Comm> comms(communicators.size());
  std::ranges::transform(communicators, comms.begin(), [&](Id id) { return communicators_[id].flat(); });
  const Step first = step_of(task, events[0]);
  const std::int64_t start_ns = line_up(first, comms, in_state);
  // Ranks that share no communicator have no common start to be late for.
  if (comms.size() > 1) slots_[first.call.slot].timing.delay_ns.reset();
  return start_ns;
}

void Runner::run_window(const Task& task, std::span<const Event> events, std::vector<OwnTiming>& timings) {
  const bool pipelined = plan_.calls[events[0].call].pipelined;
  const bool pauses = conditions_[task.condition].arrival.kind == Arrival::Kind::recorded;
  std::size_t unended = timings.size();
  std::int64_t now_ns = open_window(task, events);
  std::int64_t awaited_ns = 0;  // by the Wait that completes the calls from `unended` on
  const auto pause = [&](std::int64_t ns) {
    if (pauses && ns > 0) equipment_.synchroniser.wait_until(now_ns + ns);
  };
  for (const Event& event : events) {
    const Step step = step_of(task, event);
    const Surroundings& around = step.call.surroundings;
    OwnCall& own = slots_[step.call.slot];
    const bool on_thread = step.call.threaded;
    if (!event.completes) {
      if (&event != events.data()) {
        if (pipelined) prepare(step);
        pause(around.before_start_ns);
      }
      const auto start = [&own] {
        own.timing.span.enter_ns = monotonic_ns();
        own.exchange->start(own.buffers.given);
        return own.timing.span.exit_ns = monotonic_ns();
      };
      if (on_thread) {
        own.thread = std::jthread([&own, start] {
          own.buffers.memory->enter_thread();
          start();
        });
      }
      now_ns = on_thread ? monotonic_ns() : start();
      continue;
    }
    if (on_thread) own.thread.join();
    if (plan_.kinds[step.call.kind].form.mode != Mode::blocking) {
      pause(around.before_wait_ns);
      if (unended == timings.size()) awaited_ns = monotonic_ns();
      const auto [enter_ns, returned_ns] = own.timing.span;
      own.timing.flight = {returned_ns - enter_ns, awaited_ns - enter_ns};
      own.exchange->finish();
      own.timing.span.exit_ns = monotonic_ns();
    }
    now_ns = on_thread ? monotonic_ns() : own.timing.span.exit_ns;
    timings.push_back(own.timing);
    for (; !around.ends_with_next && unended < timings.size(); ++unended)
      timings[unended].span.exit_ns = std::max(timings[unended].span.exit_ns, own.timing.span.exit_ns);
    if (pipelined) check(step);
  }
  for (const Event event : events) {
    if (event.completes && !pipelined) check(step_of(task, event));
  }
}

}  // namespace a2av::replay
