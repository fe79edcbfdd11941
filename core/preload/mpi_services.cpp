#include "core/preload/mpi_services.hpp"

#include <unistd.h>

#include <memory>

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
