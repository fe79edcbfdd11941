#include "replay/run/distribution.hpp"

#include "replay/plan/scatter.hpp"
#include "replay/world/world.hpp"

namespace a2av::replay {

Plan distribute_plan(LaunchPlanner* planner, Id plan) {
  // If planning fails, the remaining processes get nothing, and then all agree on the failure.
  Failure failure;
  const auto bytes_for = [&](ProcessId process) {
    try {
      if (failure.status == 0) return encode_plan(planner->plan_for(plan, process));
    } catch (const std::exception&) {
      failure = current_failure();
    }
    return std::string();
  };
  const std::string bytes = scatter(own_process(), process_count(), bytes_for, {send_bytes, receive_bytes});
  agree(failure);
  Plan own;
  together([&] { own = decode_plan(bytes); });
  return own;
}

}  // namespace a2av::replay
