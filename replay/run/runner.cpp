#include "replay/run/runner.hpp"

#include <algorithm>

#include "core/base/machine.hpp"
#include "exchange/methods/library.hpp"
#include "replay/run/payload.hpp"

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

/// Whether a timed call gets a payload of its own.
bool is_filled(const Condition& condition, const PlannedCall& call) {
  return condition.buffers != BufferState::reused &&
         !(condition.buffers == BufferState::recorded && call.surroundings.resends);
}

std::uint64_t salt_of(const Task& task, Id index) { return task.serial << 32 | index; }

}  // namespace

Runner::Runner(const Plan& plan, const LaidOutCalls& laid_out, std::span<const Condition> conditions,
               Equipment equipment, std::uint64_t seed)
    : plan_(plan),
      laid_out_(laid_out),
      conditions_(conditions),
      equipment_(equipment),
      seed_(seed),
      communicators_(plan, std::hash<std::string>{}(host_name())),
      exchanges_(plan.communicators.size()),
      calls_of_kind_(plan.kinds.size()) {
  for (const Id first_call : plan.requests) {
    const PlannedCall& call = plan.calls[first_call];
    const exchange::Communicator& communicator = communicators_[call.communicator];
    const exchange::Call& own = laid_out.of(call);
    requests_.push_back(
        make_library_call(communicator, communicator.recorded(), own, own.form,
                          equipment.buffers.buffers_for(plan, call, own, BufferState::reused).given));
  }
  for (Id index = 0; index < plan.calls.size(); ++index) {
    calls_of_kind_[plan.calls[index].kind].push_back(index);
    if (plan.calls[index].slot >= slots_.size()) slots_.resize(plan.calls[index].slot + 1);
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
  // A stride spreads few samples over a long run. It is a prime above the most calls, so it visits them all.
  const auto call_for = [&](Id sample) -> const PlannedCall& {
    return plan_.calls[calls[(task.taken + sample) * 1'000'000'007 % calls.size()]];
  };
  if (task.warm_up)
    run_alone({condition, call_for(0), task.start.sync, 0, salt_of(task, task.count), true, false});
  for (Id sample = 0; sample < task.count; ++sample) {
    timings.push_back(run_alone({condition, call_for(sample), task.start.sync, sample, salt_of(task, sample),
                                 task.trial || is_filled(condition, call_for(sample)), true}));
  }
  return timings;
}

Runner::Step Runner::step_of(const Task& task, Event event) const {
  const PlannedCall& call = plan_.calls[event.call];
  const Condition& condition = conditions_[task.condition];
  const Id index = call.id - task.first;
  // A pipeline has no moment at which its buffers could be filled without holding up the calls in flight.
  const bool checked = task.trial || (is_filled(condition, call) && !call.pipelined);
  return {condition, call, task.start.sync, index, salt_of(task, index), checked, !task.trial};
}

std::vector<OwnTiming> Runner::run_calls(const Task& task) {
  // A task ends where no call is in flight, so its events are those of its calls, twice over.
  const auto events_before = [&](Id call) {
    return 2 * static_cast<std::size_t>(std::ranges::lower_bound(plan_.calls, call, {}, &PlannedCall::id) -
                                        plan_.calls.begin());
  };
  const std::size_t first = events_before(task.first);
  const auto events = std::span(plan_.order).subspan(first, events_before(task.first + task.count) - first);
  std::vector<OwnTiming> timings;
  timings.reserve(events.size() / 2);
  for (auto event = events.begin(); event != events.end();) {
    const Id window = plan_.calls[event->call].window;
    if (window == no_id) {
      timings.push_back(run_alone(step_of(task, *event)));
      event += 2;
      continue;
    }
    const auto end = std::find_if(event, events.end(),
                                  [&](Event next) { return plan_.calls[next.call].window != window; });
    run_window(task, {event, end}, timings);
    event = end;
  }
  return timings;
}

/// A call in a window keeps its recorded form, because only the library can run several at once.
Runner::Exchange& Runner::exchange_for(const Step& step, OwnCall& own) {
  const PlannedCall& call = step.call;
  exchange::Communicator& communicator = communicators_[call.communicator];
  if (call.request != no_id && (step.condition.exchange == 0 || call.window != no_id))
    return *requests_[call.request];
  if (call.window != no_id)
    return *(own.own_exchange =
                 make_exchange(exchange::catalogue()[0], communicator, *own.laid_out, *own.buffers.memory));
  auto& known = exchanges_[call.communicator];
  const std::array key{step.condition.exchange, call.kind, call.joint_layout};
  if (known.size() == plan_.kept_exchanges && !known.contains(key)) known.clear();
  std::unique_ptr<Exchange>& made = known[key];
  if (!made)
    made = make_exchange(exchange::catalogue()[step.condition.exchange], communicator, *own.laid_out,
                         *own.buffers.memory);
  return *made;
}

OwnCall& Runner::prepare(const Step& step) {
  const PlannedCall& call = step.call;
  const BufferState buffers = call.pipelined ? BufferState::reused : step.condition.buffers;
  OwnCall& own = slots_[call.slot];
  own.laid_out = &laid_out_.of(call);
  own.buffers = equipment_.buffers.buffers_for(plan_, call, *own.laid_out, buffers);
  own.exchange = &exchange_for(step, own);
  own.timing = {step.index, call.kind};
  if (step.checked) own.fill(plan_.communicators[call.communicator].position, step.salt);

  BuffersInState& in_state = own.in_state;
  in_state.state = state_for(plan_, call, buffers);
  in_state.gap_ns = call.surroundings.gap_ns;
  in_state.swept = buffers == BufferState::cold;
  in_state.unmapped_bytes = 0;
  in_state.send.clear();
  in_state.receive.clear();
  if (buffers != BufferState::recorded || own.laid_out->form.on_device) return own;
  exchange::add_footprint(in_state.receive, own.buffers.given.receive, own.laid_out->receives,
                          own.laid_out->receive_types);
  if (own.exchange->in_place()) return own;
  exchange::add_footprint(in_state.send, own.buffers.given.send, own.laid_out->sends,
                          own.laid_out->send_types);
  in_state.set_unmapped(call.surroundings.unmapped_bytes);
  return own;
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

/// Returns the time at which the first call starts. Where the application's was probed, so is an untimed one.
std::int64_t Runner::line_up(const Step& first, std::span<const MPI_Comm> comms, StagedCalls in_state) {
  StateSetter& state_setter = equipment_.state_setter;
  const BufferState buffers = first.condition.buffers;
  const bool probes = buffers == BufferState::recorded && !first.timed && first.call.surroundings.probed &&
                      !first.call.pipelined;
  if (buffers == BufferState::recorded) state_setter.stage_buffers(in_state);
  if (buffers == BufferState::cold) state_setter.sweep_shared_cache();
  const std::int64_t delay = *(slots_[first.call.slot].timing.delay_ns = delay_ns(first));
  const std::int64_t start_ns = equipment_.synchroniser.line_up(comms, first.sync, delay, in_state);
  if (!probes) return start_ns;
  state_setter.probe(*in_state[0]);
  return monotonic_ns();
}

OwnTiming Runner::run_alone(const Step& step) {
  OwnCall& own = prepare(step);
  Exchange& prepared = *own.exchange;
  const std::int64_t pause_ns =
      step.condition.arrival.kind == Arrival::Kind::recorded ? step.call.surroundings.before_wait_ns : 0;
  const std::int64_t start_ns = line_up(step, std::array{communicators_[step.call.communicator].flat()},
                                        std::array<const BuffersInState*, 1>{&own.in_state});
  if (pause_ns == 0) {
    prepared.run(own.buffers.given);
  } else {
    prepared.start(own.buffers.given);
    const std::int64_t returned_ns = monotonic_ns();
    own.timing.flight = {returned_ns - start_ns,
                         equipment_.synchroniser.wait_until(returned_ns + pause_ns) - start_ns};
    prepared.finish();
  }
  own.timing.span = {start_ns, monotonic_ns()};
  check(step);
  end(step.call);
  return own.timing;
}

void Runner::end(const PlannedCall& call) {
  if (!communicators_.is_transient(call.communicator)) return;
  exchanges_[call.communicator].clear();
  communicators_.release(call.communicator);
}

void Runner::check(const Step& step) {
  if (!step.checked || failure_.status != 0) return;
  const auto wrong =
      slots_[step.call.slot].find_wrong(plan_.communicators[step.call.communicator].position, step.salt);
  if (!wrong) return;
  failure_ =
      wrong_payload(process_at(communicators_[step.call.communicator].flat(), wrong->message.peer), *wrong,
                    fmt::format("pattern {}, with the exchange {}", plan_.kinds[step.call.kind].pattern,
                                exchange::catalogue()[step.condition.exchange].name));
}

const PlannedCall& Runner::planned(Id call) const {
  return *std::ranges::lower_bound(plan_.calls, call, {}, &PlannedCall::id);
}

/// Only the library can go on with a call while the rank does something else.
OwnCall& Runner::prepare_in_job(Condition condition, Id call, bool checked, std::int64_t spare_ns) {
  if (plan_.kinds[planned(call).kind].form.mode != Mode::blocking) condition.exchange = 0;
  OwnCall& own = prepare({condition, planned(call), {}, 0, call, checked, !checked});
  if (!checked)
    equipment_.state_setter.stage_within(own.in_state, planned(call).surroundings.resends ? 0 : spare_ns);
  return own;
}

void Runner::check_in_job(const Condition& condition, Id call) {
  check({condition, planned(call), {}, 0, call, true, false});
}

Bytes Runner::bytes_to_others(Id call) const {
  const Rank own = plan_.communicators[planned(call).communicator].position;
  Bytes bytes = 0;
  for (const Message& message : plan_.kinds[planned(call).kind].sends)
    bytes += message.peer == own ? 0 : message.bytes;
  return bytes;
}

}  // namespace a2av::replay
