// A window's world ranks are an attribute of it, so they go when it is freed.

#include "capture/recorders/windows.hpp"

#include <memory>
#include <mutex>

#include "capture/recorders/handles.hpp"
#include "capture/recorders/world_group.hpp"

namespace a2av::capture {
namespace {

int window_keyval = MPI_KEYVAL_INVALID;
std::mutex window_mutex;

int on_window_free(MPI_Win /*window*/, int /*keyval*/, void* ranks, void* /*state*/) {
  delete static_cast<std::vector<int>*>(ranks);
  return MPI_SUCCESS;
}

const std::vector<int>* known_ranks(MPI_Win window) {
  void* ranks = nullptr;
  int found = 0;
  check_mpi(PMPI_Win_get_attr(window, window_keyval, static_cast<void*>(&ranks), &found));
  return found != 0 ? static_cast<const std::vector<int>*>(ranks) : nullptr;
}

const std::vector<int>& ranks_of(MPI_Win window) {
  if (const std::vector<int>* ranks = known_ranks(window)) return *ranks;
  const std::lock_guard lock(window_mutex);
  if (const std::vector<int>* ranks = known_ranks(window)) return *ranks;
  MPI_Group group = MPI_GROUP_NULL;
  check_mpi(PMPI_Win_get_group(window, &group));
  auto ranks = std::make_unique<std::vector<int>>(world_ranks_of(group));
  PMPI_Group_free(&group);
  check_mpi(PMPI_Win_set_attr(window, window_keyval, ranks.get()));
  return *ranks.release();
}

}  // namespace

void start_tracking_windows() {
  check_mpi(PMPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, on_window_free, &window_keyval, nullptr));
}

int world_rank_of(MPI_Win window, int target) {
  if (target < 0 || !may_be_valid(window, MPI_WIN_NULL)) return MPI_UNDEFINED;
  const std::vector<int>& ranks = ranks_of(window);
  return static_cast<std::size_t>(target) < ranks.size() ? ranks[static_cast<std::size_t>(target)]
                                                         : MPI_UNDEFINED;
}

}  // namespace a2av::capture
