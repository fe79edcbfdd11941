#include "replay/runtime/workers.hpp"

#include <algorithm>

namespace a2av::replay {

Workers::Workers(std::vector<Plan> plans, std::vector<Condition> conditions, const Machine& machine,
                 std::uint64_t seed)
    : plans_(std::move(plans)),
      conditions_(std::move(conditions)),
      buffers_(plans_, conditions_),
      caches_(machine.processes()),
      synchroniser_(machine.oversubscribed(), clock_, caches_),
      reducer_(plans_, conditions_, clock_) {
  const bool sweeps = std::ranges::any_of(conditions_, [](const Condition& condition) {
    return condition.buffers == BufferState::cold || condition.buffers == BufferState::recorded;
  });
  machine.check_memory(buffers_.bytes_needed() + static_cast<double>(sweeps ? caches_.bytes_needed() : 0));
  together([&] {
    buffers_.allocate();
    if (sweeps) caches_.allocate();
  });
  for (const Plan& plan : plans_) runners_.emplace_back(plan, conditions_, buffers_, synchroniser_, seed);
}

void Workers::follow() {
  for (Task task = share({}); task.type != Task::Type::stop; task = share({})) {
    if (task.type == Task::Type::save) {
      gather_for({});
    } else {
      run(task);
    }
  }
}

std::vector<Measured> Workers::measure(const Task& task) { return run(share(task)); }

void Workers::save(const std::function<void(std::span<const ProcessTimes>)>& write) {
  share({Task::Type::save});
  gather_for(write);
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

void Workers::gather_for(const std::function<void(std::span<const ProcessTimes>)>& write) const {
  const std::vector<ProcessTimes> times = reducer_.gather_times();
  on_root([&] { write(times); });
}

}  // namespace a2av::replay
