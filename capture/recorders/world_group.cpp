#include "capture/recorders/world_group.hpp"

#include <dlfcn.h>

#include <mutex>
#include <stdexcept>

#include "core/preload/mpi_services.hpp"

namespace a2av::capture {
namespace {

struct Worlds {
  std::mutex mutex;
  bool world_model = false;
  std::vector<SessionHandle> sessions;
};

/// Never destroyed: applications call MPI from their exit handlers.
Worlds& worlds() {
  static auto& all = *new Worlds;
  return all;
}

/// The lock keeps another thread from ending the session meanwhile.
template <class Use>
void with_world_group(Use use) {
  const std::lock_guard lock(worlds().mutex);
  MPI_Group world = MPI_GROUP_NULL;
  if (worlds().world_model) {
    check_mpi(PMPI_Comm_group(MPI_COMM_WORLD, &world));
  } else {
    // Looked up now, since a recorder that was built for MPI 3 also serves later versions.
    using FromSet = int (*)(SessionHandle, const char*, MPI_Group*);
    const auto from_set = reinterpret_cast<FromSet>(dlsym(RTLD_DEFAULT, "PMPI_Group_from_session_pset"));
    if (from_set == nullptr || worlds().sessions.empty())
      throw std::runtime_error("MPI gives no group of all ranks");
    check_mpi(from_set(worlds().sessions.front(), "mpi://WORLD", &world));
  }
  use(world);
  PMPI_Group_free(&world);
}

}  // namespace

void note_world_model(bool initialised) {
  const std::lock_guard lock(worlds().mutex);
  worlds().world_model = initialised;
}

void note_session_begun(SessionHandle session) {
  const std::lock_guard lock(worlds().mutex);
  worlds().sessions.push_back(session);
}

void note_session_ending(SessionHandle session) {
  const std::lock_guard lock(worlds().mutex);
  std::erase(worlds().sessions, session);
}

bool mpi_in_use() {
  const std::lock_guard lock(worlds().mutex);
  return worlds().world_model || !worlds().sessions.empty();
}

void check_mpi(int code) {
  if (code != MPI_SUCCESS) throw std::runtime_error("MPI refused to describe a communicator");
}

WorldRank own_world_rank() {
  WorldRank own;
  with_world_group([&](MPI_Group world) {
    check_mpi(PMPI_Group_rank(world, &own.rank));
    check_mpi(PMPI_Group_size(world, &own.ranks));
  });
  return own;
}

std::vector<int> world_ranks_of(MPI_Group group) {
  std::vector<int> ranks;
  with_world_group([&](MPI_Group world) { ranks = preload::ranks_in_world(group, world); });
  return ranks;
}

}  // namespace a2av::capture
