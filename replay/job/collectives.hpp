#pragma once

#include <mpi.h>

#include <map>

#include "replay/job/job_plan.hpp"

namespace a2av::replay {

/// Makes the collectives of the rest. Reductions add doubles, and all blocks of a call have one size.
class Collectives {
 public:
  /// What a member's two buffers must hold.
  static Bytes bytes_sent(const Step& step, const JobCommunicator& communicator);
  static Bytes bytes_received(const Step& step, const JobCommunicator& communicator);

  /// With a `request`, it only starts the call.
  void make(const Step& step, const JobCommunicator& communicator, MPI_Comm comm, const void* out, void* in,
            MPI_Request* request);

 private:
  /// That many counts, and then their offsets.
  const int* arrays_for(Rank ranks, int count);

  std::map<std::pair<Rank, int>, std::vector<int>> arrays_;
};

}  // namespace a2av::replay
