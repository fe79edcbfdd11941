#pragma once

#include "probes/mapping.hpp"
#include "replay/rest/rest_plan.hpp"
#include "replay/world/machine.hpp"

namespace a2av::replay {

/// Makes one process's part in the steps of the rest. Their bytes are zeros, and are not checked.
class RestRunner {
 public:
  /// Collective. Builds the communicators, and allocates the buffers.
  RestRunner(std::span<const StepTerms> terms, RestPlan plan, const Machine& machine);

  /// Collective. Makes the step that many times, back to back. Returns, on every process, what a turn took
  /// the slowest. A group that made the call less often than the step's weight counts for that much less.
  double time(Id step, std::uint64_t turns);

 private:
  void exchange(const OwnStep& step);
  void call(RestFunction function, const OwnStep& step, MPI_Comm comm);

  std::span<const StepTerms> terms_;
  RestPlan plan_;
  std::vector<OwnedComm> comms_;  ///< per split
  probes::Mapping out_;
  probes::Mapping in_;
  std::vector<MPI_Request> requests_;
  std::vector<int> counts_;  ///< per member, of the collective that is being timed, like the offsets
  std::vector<int> offsets_;
};

}  // namespace a2av::replay
