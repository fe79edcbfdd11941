#include "replay/run/workers.hpp"

#include <algorithm>
#include <tuple>

namespace a2av::replay {

Workers::Workers(std::vector<Plan> plans, std::vector<Condition> conditions, Id points,
                 const Machine& machine, const Memories& memories, std::uint64_t seed, bool plays_job)
    : plans_(std::move(plans)),
      conditions_(std::move(conditions)),
      buffers_(memories),
      state_setter_(machine.shared_cache_bytes()),
      synchroniser_(machine.oversubscribed(), clock_, state_setter_),
      reducer_(plans_, conditions_, points, clock_) {
  bool sweeps = false;
  std::int32_t coldest = 0;
  together([&] {
    for (const Plan& plan : plans_) laid_out_.emplace_back(plan);
    for (const Condition& condition : conditions_) {
      const Plan& plan = plans_[condition.plan];
      buffers_.reserve(plan, laid_out_[condition.plan], condition.buffers);
      if (std::ranges::any_of(plan.calls, &PlannedCall::pipelined))
        buffers_.reserve(plan, laid_out_[condition.plan], BufferState::reused);
      if (plays_job && condition.traffic == TrafficPart::whole)
        buffers_.reserve(plan, laid_out_[condition.plan], BufferState::recorded);
      const bool staged = (plays_job || condition.buffers == BufferState::recorded) && !plan.states.empty();
      for (const State& state : plan.states) {
        if (staged) coldest = std::max({coldest, state.coldness.caches, state.coldness.own_paths});
      }
      sweeps = sweeps || staged || condition.buffers == BufferState::cold;
    }
  });
  machine.check_memory(buffers_.bytes_needed() +
                       static_cast<double>(sweeps ? state_setter_.bytes_needed() : 0));
  together([&] {
    buffers_.allocate();
    if (sweeps) state_setter_.calibrate(coldest);
  });
  int any_packed = laid_out_[0].any_packed() ? 1 : 0;
  MPI_Allreduce(MPI_IN_PLACE, &any_packed, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
  any_packed_ = any_packed != 0;
  for (Id plan = 0; plan < plans_.size(); ++plan)
    runners_.emplace_back(plans_[plan], laid_out_[plan], conditions_,
                          Equipment{buffers_, state_setter_, synchroniser_}, seed);
}

void Workers::follow() {
  for (Task task = share({}); task.type != Task::Type::stop; task = share({})) {
    if (task.type == Task::Type::save) {
      gather_for(task, {});
    } else if (task.type == Task::Type::estimate) {
      std::ignore = reducer_.estimates(task.round);
    } else {
      run(task);
    }
  }
}

std::vector<Measured> Workers::measure(const Task& task) { return run(share(task)); }

RoundEstimates Workers::estimate(Id rounds) {
  return reducer_.estimates(share({.type = Task::Type::estimate, .round = rounds}).round);
}

void Workers::save(Id rounds, bool drawn, const Write& write) {
  gather_for(share({.type = Task::Type::save, .round = rounds, .drawn = drawn}), write);
}

void Workers::stop() { share({Task::Type::stop}); }

Task Workers::share(Task task) {
  struct {
    Task task;
    bool compare_clocks = false;
  } message{task, clock_.due()};
  broadcast(message);
  if (message.compare_clocks) clock_.compare();
  return message.task;
}

std::vector<Measured> Workers::run(const Task& task) {
  Runner& runner = runners_[conditions_[task.condition].plan];
  const std::vector<OwnTiming> timings = runner.run(task);
  agree(runner.failure());
  return reducer_.reduce(task, timings);
}

void Workers::gather_for(const Task& task, const Write& write) {
  MPI_Reduce(&state_setter_.check(), &state_sums_, sizeof state_sums_ / sizeof(double), MPI_DOUBLE, MPI_SUM,
             0, MPI_COMM_WORLD);
  const std::vector<ProcessTimes> times = reducer_.gather_times(task.round, task.drawn);
  const RoundEstimates estimates = reducer_.estimates(task.round);
  on_root([&] { write(times, estimates); });
}

}  // namespace a2av::replay
