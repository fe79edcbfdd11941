#pragma once

#include <optional>

#include "exchange/methods/communicator.hpp"
#include "replay/plan/plan.hpp"

namespace a2av::replay {

/// A plan's communicators.
class RebuiltCommunicators {
 public:
  /// Collective over all processes. `node` is equal for the processes of one host.
  RebuiltCommunicators(const Plan& plan, std::uint64_t node);

  /// Collective over a transient one's members, if it is not there. So is releasing it.
  exchange::Communicator& operator[](Id id);
  [[nodiscard]] bool is_transient(Id id) const { return plan_.communicators[id].group != no_id; }
  void release(Id id) { all_[id].reset(); }

 private:
  void adopt(Id id, MPI_Comm comm);

  const Plan& plan_;
  std::uint64_t node_;
  exchange::OwnedComm by_rank_;  ///< all processes, in the trace's order
  std::vector<std::optional<exchange::Communicator>> all_;
};

}  // namespace a2av::replay
