#include "replay/run/splitting.hpp"

namespace a2av::replay {

std::deque<exchange::Communicator> split_communicators(const Plan& plan, std::uint64_t node) {
  std::vector<const PlannedCommunicator*> in_split(plan.splits);
  for (const PlannedCommunicator& planned : plan.communicators) in_split[planned.split] = &planned;
  std::vector<MPI_Comm> made(plan.splits);
  for (Id split = 0; split < plan.splits; ++split) {
    const PlannedCommunicator* own = in_split[split];
    MPI_Comm_split(MPI_COMM_WORLD, own == nullptr ? MPI_UNDEFINED : static_cast<int>(own->colour),
                   own == nullptr ? 0 : static_cast<int>(own->position), &made[split]);
  }
  std::deque<exchange::Communicator> communicators;
  for (const PlannedCommunicator& planned : plan.communicators) {
    communicators.emplace_back(exchange::OwnedComm(made[planned.split]), planned.first_side, node);
    if (planned.graph != no_id) communicators.back().add_graph(plan.graphs[planned.graph]);
  }
  return communicators;
}

}  // namespace a2av::replay
