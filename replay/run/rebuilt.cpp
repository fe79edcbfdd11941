#include "replay/run/rebuilt.hpp"

namespace a2av::replay {

RebuiltCommunicators::RebuiltCommunicators(const Plan& plan, std::uint64_t node)
    : plan_(plan), node_(node), all_(plan.communicators.size()) {
  std::vector<const PlannedCommunicator*> in_split(plan.splits);
  for (const PlannedCommunicator& planned : plan.communicators) {
    if (planned.group == no_id) in_split[planned.split] = &planned;
  }
  std::vector<MPI_Comm> made(plan.splits);
  for (Id split = 0; split < plan.splits; ++split) {
    const PlannedCommunicator* own = in_split[split];
    MPI_Comm_split(MPI_COMM_WORLD, own == nullptr ? MPI_UNDEFINED : static_cast<int>(own->colour),
                   own == nullptr ? 0 : static_cast<int>(own->position), &made[split]);
  }
  for (Id id = 0; id < all_.size(); ++id) {
    if (!is_transient(id)) adopt(id, made[plan.communicators[id].split]);
  }
  if (!plan.has_transients) return;
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, 0, static_cast<int>(plan.rank), &comm);
  by_rank_ = exchange::OwnedComm(comm);
}

void RebuiltCommunicators::adopt(Id id, MPI_Comm comm) {
  const PlannedCommunicator& planned = plan_.communicators[id];
  exchange::Communicator& made = all_[id].emplace(exchange::OwnedComm(comm), planned.first_side, node_);
  if (planned.graph != no_id) made.add_graph(plan_.graphs[planned.graph]);
}

exchange::Communicator& RebuiltCommunicators::operator[](Id id) {
  if (!all_[id]) {
    const Group& group = plan_.groups[plan_.communicators[id].group];
    const std::vector<int> ranks(group.begin(), group.end());
    MPI_Group everyone = MPI_GROUP_NULL;
    MPI_Group members = MPI_GROUP_NULL;
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Comm_group(by_rank_.get(), &everyone);
    MPI_Group_incl(everyone, static_cast<int>(ranks.size()), ranks.data(), &members);
    MPI_Comm_create_group(by_rank_.get(), members, static_cast<int>(plan_.communicators[id].colour % 32768),
                          &comm);
    MPI_Group_free(&members);
    MPI_Group_free(&everyone);
    adopt(id, comm);
  }
  return all_[id].value();
}

}  // namespace a2av::replay
