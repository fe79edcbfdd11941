#include "replay/runtime/runner.hpp"

#include <algorithm>

#include "base/machine.hpp"
#include "exchange/mpi/library.hpp"
#include "replay/runtime/payload.hpp"
#include "replay/runtime/splitting.hpp"

namespace a2av::replay {
namespace {

ProcessId process_at(MPI_Comm comm, Rank position) {
  MPI_Group group = MPI_GROUP_NULL;
  MPI_Group world = MPI_GROUP_NULL;
  MPI_Comm_group(comm, &group);
  MPI_Comm_group(MPI_COMM_WORLD, &world);
  const auto rank = static_cast<int>(position);
  int process = 0;
  MPI_Group_translate_ranks(group, 1, &rank, world, &process);
  MPI_Group_free(&group);
  MPI_Group_free(&world);
  return static_cast<ProcessId>(process);
}

std::uint64_t salt_of(const Task& task, Id index) { return task.serial << 32 | index; }

std::int64_t gap_before(const PlannedCall& call, BufferState state) {
  if (state == BufferState::cold) return CacheSweeper::endless_ns;
  return state == BufferState::recorded ? std::min(call.surroundings.gap_ns, CacheSweeper::endless_ns) : 0;
}

}  // namespace

Runner::Runner(const Plan& plan, std::span<const Condition> conditions, Buffers& buffers,
               Synchroniser& synchroniser, std::uint64_t seed)
    : plan_(plan),
      conditions_(conditions),
      buffers_(buffers),
      synchroniser_(synchroniser),
      seed_(seed),
      communicators_(split_communicators(plan, std::hash<std::string>{}(host_name()))),
      exchanges_(plan.communicators.size()),
      calls_of_kind_(plan.kinds.size()) {
  for (const Id first_call : plan.requests) {
    const PlannedCall& call = plan.calls[first_call];
    const exchange::Communicator& communicator = communicators_[call.communicator];
    const PlannedKind& kind = plan.kinds[call.kind];
    requests_.push_back(make_library_call(communicator, communicator.recorded(), kind, kind.form,
                                          buffers.lasting(call.slot)));
  }
  for (Id index = 0; index < plan.calls.size(); ++index) {
    calls_of_kind_[plan.calls[index].kind].push_back(index);
    if (plan.calls[index].slot >= flights_.size()) flights_.resize(plan.calls[index].slot + 1);
  }
}

std::vector<OwnTiming> Runner::run(const Task& task) {
  return task.type == Task::Type::repeat_kind ? repeat_kind(task) : run_calls(task);
}

std::vector<OwnTiming> Runner::repeat_kind(const Task& task) {
  const auto kind = std::ranges::lower_bound(plan_.kinds, task.first, {}, &PlannedKind::id);
  std::vector<OwnTiming> timings;
  if (kind == plan_.kinds.end() || kind->id != task.first) return timings;
  timings.reserve(task.count);
  const Condition& condition = conditions_[task.condition];
  const std::vector<Id>& calls = calls_of_kind_[static_cast<std::size_t>(kind - plan_.kinds.begin())];
  PlannedCall call = plan_.calls[calls.front()];
  if (task.warm_up) run_alone({condition, call, task.start.sync, 0, salt_of(task, task.count), true});
  for (Id sample = 0; sample < task.count; ++sample) {
    // A stride spreads few samples over a long run. It is a prime above the most calls, so it visits them
    // all.
    call.surroundings = plan_.calls[calls[(task.taken + sample) * 1'000'000'007 % calls.size()]].surroundings;
    timings.push_back(run_alone({condition, call, task.start.sync, sample, salt_of(task, sample),
                                 task.trial || condition.buffers != BufferState::reused}));
  }
  return timings;
}

std::vector<OwnTiming> Runner::run_calls(const Task& task) {
  // A task ends where no call is in flight, so its events are those of its calls, twice over.
  const auto events_before = [&](Id call) {
    return 2 * static_cast<std::size_t>(std::ranges::lower_bound(plan_.calls, call, {}, &PlannedCall::id) -
                                        plan_.calls.begin());
  };
  const std::size_t first = events_before(task.first);
  const auto events = std::span(plan_.order).subspan(first, events_before(task.first + task.count) - first);
  const Condition& condition = conditions_[task.condition];
  std::vector<OwnTiming> timings;
  timings.reserve(events.size() / 2);
  for (const Event event : events) {
    const PlannedCall& call = plan_.calls[event.call];
    const Id index = call.id - task.first;
    const Step step{condition,
                    call,
                    task.start.sync,
                    index,
                    salt_of(task, index),
                    task.trial || condition.buffers != BufferState::reused};
    if (call.solo) {
      if (!event.completes) timings.push_back(run_alone(step));
    } else if (event.completes) {
      timings.push_back(complete_overlapping(step));
    } else {
      start_overlapping(step);
    }
  }
  return timings;
}

/// A call that overlaps others keeps its recorded form, because only the library can run several at once.
Runner::Exchange& Runner::exchange_for(const Step& step, Flight& flight) {
  const PlannedCall& call = step.call;
  exchange::Communicator& communicator = communicators_[call.communicator];
  if (call.request != no_id && (step.condition.exchange == 0 || !call.solo)) return *requests_[call.request];
  if (!call.solo)
    return *(flight.own_exchange =
                 make_exchange(exchange::catalogue()[0], communicator, plan_.kinds[call.kind]));
  auto& known = exchanges_[call.communicator];
  const std::pair key(step.condition.exchange, call.kind);
  if (known.size() == plan_.kept_exchanges && !known.contains(key)) known.clear();
  std::unique_ptr<Exchange>& made = known[key];
  if (!made)
    made =
        make_exchange(exchange::catalogue()[step.condition.exchange], communicator, plan_.kinds[call.kind]);
  return *made;
}

Runner::Flight& Runner::prepare(const Step& step) {
  const PlannedKind& kind = plan_.kinds[step.call.kind];
  Flight& flight = flights_[step.call.slot];
  flight.exchange = &exchange_for(step, flight);
  flight.regions = buffers_.regions_for(step.call, kind, step.condition.buffers);
  flight.timing = {step.index, step.call.kind};
  if (step.checked) {
    const Rank own = plan_.communicators[step.call.communicator].position;
    std::byte* from = flight.exchange->in_place() ? flight.regions.receive : flight.regions.send;
    for (const auto& [peer, bytes, offset] : kind.sends)
      write_payload({from + offset, bytes}, payload_seed(own, peer, step.salt));
  }
  return flight;
}

std::int64_t Runner::delay_ns(const Step& step) const {
  const Arrival& arrival = step.condition.arrival;
  switch (arrival.kind) {
    case Arrival::Kind::recorded: return step.call.surroundings.arrival_ns;
    case Arrival::Kind::late: return arrival.rank == plan_.rank ? arrival.delay_ns : 0;
    case Arrival::Kind::random:
      return static_cast<std::int64_t>(payload_seed(plan_.rank, 0, payload_seed(0, 0, seed_) ^ step.salt) %
                                       static_cast<std::uint64_t>(arrival.delay_ns + 1));
    default: return 0;
  }
}

OwnTiming Runner::run_alone(const Step& step) {
  Flight& flight = prepare(step);
  Exchange& prepared = *flight.exchange;
  flight.timing.delay_ns = delay_ns(step);
  const std::int64_t start_ns =
      synchroniser_.line_up(communicators_[step.call.communicator].flat(), step.sync, *flight.timing.delay_ns,
                            gap_before(step.call, step.condition.buffers));
  prepared.run(flight.regions);
  flight.timing.span = {start_ns, monotonic_ns()};
  check(step, flight);
  return flight.timing;
}

void Runner::start_overlapping(const Step& step) {
  Flight& flight = prepare(step);
  const auto start = [&flight] {
    flight.timing.span.enter_ns = monotonic_ns();
    flight.exchange->start(flight.regions);
    flight.timing.span.exit_ns = monotonic_ns();
  };
  if (plan_.kinds[step.call.kind].form.mode == Mode::blocking) {
    flight.thread = std::jthread(start);
  } else {
    start();
  }
}

OwnTiming Runner::complete_overlapping(const Step& step) {
  Flight& flight = flights_[step.call.slot];
  if (flight.thread.joinable()) {
    flight.thread.join();
  } else {
    flight.exchange->finish();
    flight.timing.span.exit_ns = monotonic_ns();
  }
  check(step, flight);
  return flight.timing;
}

void Runner::check(const Step& step, const Flight& flight) {
  if (!step.checked || failure_.status != 0) return;
  const PlannedKind& kind = plan_.kinds[step.call.kind];
  const Rank own = plan_.communicators[step.call.communicator].position;
  for (const auto& [peer, bytes, offset] : kind.receives) {
    const auto wrong =
        find_wrong_byte({flight.regions.receive + offset, bytes}, payload_seed(peer, own, step.salt));
    if (!wrong) continue;
    failure_ = {1, fmt::format("wrong payload from sender rank {} to receiver rank {}: byte {} of {} in "
                               "pattern {}, with the exchange {}. "
                               "The MPI library, a tool preloaded with it, or the hardware corrupts data",
                               number_of(process_at(communicators_[step.call.communicator].flat(), peer)),
                               number_of(own_process()), *wrong, bytes, kind.pattern,
                               exchange::catalogue()[step.condition.exchange].name)};
    return;
  }
}

}  // namespace a2av::replay
