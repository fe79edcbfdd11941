#pragma once

#include "replay/memory/memories.hpp"
#include "replay/rest/rest_plan.hpp"

namespace a2av::replay {

/// Makes one process's part in the steps of the rest. Their bytes are not checked.
class RestRunner {
 public:
  /// Collective. Builds the communicators, and allocates the buffers.
  RestRunner(std::span<const StepTerms> terms, RestPlan plan, const Machine& machine,
             const Memories& memories);

  /// Collective. Makes the step that many times, back to back. Returns, on every process, what a turn took
  /// the slowest. A group that made the call less often than the step's weight counts for that much less.
  double time(Id step, std::uint64_t turns);

 private:
  struct StepBuffers {
    exchange::Block out;
    exchange::Block in;
  };

  void exchange(const OwnStep& step, const StepBuffers& buffers);
  void call(RestFunction function, const OwnStep& step, MPI_Comm comm, const StepBuffers& buffers);

  std::span<const StepTerms> terms_;
  RestPlan plan_;
  std::vector<OwnedComm> comms_;        ///< per split
  std::array<StepBuffers, 2> buffers_;  ///< on the host, and on a GPU
  std::vector<MPI_Request> requests_;
  std::vector<int> counts_;  ///< per member, of the collective that is being timed, like the offsets
  std::vector<int> offsets_;
};

}  // namespace a2av::replay
