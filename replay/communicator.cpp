#include "replay/communicator.hpp"

namespace a2av::replay {
namespace {

OwnedComm communicator_of(const Group& ranks) {
  const std::vector<int> members(ranks.begin(), ranks.end());
  MPI_Group world = MPI_GROUP_NULL;
  MPI_Group group = MPI_GROUP_NULL;
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_group(MPI_COMM_WORLD, &world);
  MPI_Group_incl(world, static_cast<int>(members.size()), members.data(), &group);
  MPI_Comm_create_group(MPI_COMM_WORLD, group, 1, &comm);
  MPI_Group_free(&group);
  MPI_Group_free(&world);
  return OwnedComm(comm);
}

}  // namespace

Communicator::Communicator(const PlannedCommunicator& planned, std::span<const Id> host_of_rank)
    : flat(communicator_of(planned.ranks)),
      position(planned.position),
      peers(static_cast<Rank>(planned.ranks.size())) {
  for (const Rank rank : planned.ranks) hosts.push_back(host_of_rank[rank]);
  if (planned.first_side == 0) return;
  const bool first = position < planned.first_side;
  first_peer = first ? planned.first_side : 0;
  peers = first ? size() - planned.first_side : planned.first_side;
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_split(flat.get(), first ? 0 : 1, static_cast<int>(position), &comm);
  const OwnedComm side(comm);
  MPI_Intercomm_create(side.get(), 0, flat.get(), static_cast<int>(first_peer), 1, &comm);
  inter = OwnedComm(comm);
}

}  // namespace a2av::replay
