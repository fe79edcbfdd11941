#include "core/preload/mpi_services.hpp"

#include <unistd.h>

#include <memory>
#include <numeric>
#include <stdexcept>

#include "core/preload/translation.hpp"

namespace a2av::preload {

int largest_tag() {
  constexpr int least_allowed = 32767;
  int* largest = nullptr;
  int known = 0;
  PMPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, static_cast<void*>(&largest), &known);
  return known != 0 ? *largest : least_allowed;
}

bool has_threads() {
  int level = 0;
  PMPI_Query_thread(&level);
  // Drafts of the standard ABI number the levels otherwise.
  return level != MPI_THREAD_SINGLE && level != MPI_THREAD_FUNNELED && level != MPI_THREAD_SERIALIZED;
}

std::vector<int> ranks_in_world(MPI_Group group, MPI_Group world) {
  const auto check = [](int code) {
    if (code != MPI_SUCCESS) throw std::runtime_error("MPI refused to describe a communicator");
  };
  int size = 0;
  int world_size = 0;
  check(PMPI_Group_size(group, &size));
  check(PMPI_Group_size(world, &world_size));
  std::vector<int> positions(static_cast<std::size_t>(size));
  std::iota(positions.begin(), positions.end(), 0);
  const auto find = [&](int first, std::span<const int> among, std::span<int> found) {
    MPI_Group target = world;
    if (!among.empty()) check(PMPI_Group_incl(world, static_cast<int>(among.size()), among.data(), &target));
    check(PMPI_Group_translate_ranks(group, static_cast<int>(found.size()), positions.data() + first, target,
                                     found.data()));
    if (!among.empty()) PMPI_Group_free(&target);
  };
#ifndef MPICH
  // MPICH sorts both groups, and needs no help.
  if (size > 32) return translate_in_runs(size, world_size, MPI_UNDEFINED, find);
#endif
  std::vector<int> ranks(positions.size());
  find(0, {}, ranks);
  return ranks;
}

bool is_complete(MPI_Request request) {
  int complete = 0;
  return PMPI_Request_get_status(request, &complete, MPI_STATUS_IGNORE) != MPI_SUCCESS || complete != 0;
}

void sleep_until_complete(MPI_Request& request) {
  while (!is_complete(request)) usleep(200);
  PMPI_Wait(&request, MPI_STATUS_IGNORE);
}

void cancel_receive(MPI_Request& request) {
  if (request == MPI_REQUEST_NULL) return;
  PMPI_Cancel(&request);
  PMPI_Wait(&request, MPI_STATUS_IGNORE);
}

// MPI_Finalize begins by deleting MPI_COMM_SELF's attributes, newest first.
void at_finalize(std::function<void()> action) {
  const auto run = [](MPI_Comm /*comm*/, int /*key*/, void* value, void* /*extra*/) {
    const std::unique_ptr<std::function<void()>> kept(static_cast<std::function<void()>*>(value));
    (*kept)();
    return int{MPI_SUCCESS};
  };
  int key = MPI_KEYVAL_INVALID;
  PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, run, &key, nullptr);
  PMPI_Comm_set_attr(MPI_COMM_SELF, key, new std::function<void()>(std::move(action)));
}

}  // namespace a2av::preload
