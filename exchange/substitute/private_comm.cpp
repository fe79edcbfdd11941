#include "exchange/substitute/private_comm.hpp"

#include <atomic>
#include <new>

namespace a2av::exchange {
namespace {

/// MPICH has about 2,000 communicators in all, and most must be left to the application.
constexpr int most_private_comms = 128;

std::atomic<int> private_comms = 0;
int twin_key = MPI_KEYVAL_INVALID;

int free_twin(MPI_Comm comm, int /*key*/, void* value, void* /*extra*/) {
  auto* twin = static_cast<PrivateComm*>(value);
  if (twin == nullptr) return MPI_SUCCESS;
  // The world's attributes go so late in MPI_Finalize that no call may be made.
  if (comm != MPI_COMM_WORLD) PMPI_Comm_free(&twin->comm);
  delete twin;
  --private_comms;
  return MPI_SUCCESS;
}

/// Processes of another launch did not answer the roll call. Each side then finds strangers in the group.
bool is_within_launch(MPI_Group group) {
  MPI_Group world = MPI_GROUP_NULL;
  MPI_Group strangers = MPI_GROUP_NULL;
  int count = 0;
  PMPI_Comm_group(MPI_COMM_WORLD, &world);
  PMPI_Group_difference(group, world, &strangers);
  PMPI_Group_size(strangers, &count);
  if (count > 0) PMPI_Group_free(&strangers);
  PMPI_Group_free(&world);
  return count == 0;
}

PrivateComm* make_twin(MPI_Comm comm, MPI_Group group) {
  int own = 0;
  int size = 0;
  PMPI_Group_rank(group, &own);
  PMPI_Group_size(group, &size);
  if (size == 1 || !is_within_launch(group)) return nullptr;
  auto* twin = new (std::nothrow) PrivateComm;
  const int able = ++private_comms <= most_private_comms && twin != nullptr ? 1 : 0;
  int all_able = 0;
  PMPI_Allreduce(&able, &all_able, 1, MPI_INT, MPI_MIN, comm);
  // MPI_Comm_dup would run the copy functions of the application's attributes.
  if (all_able == 0 || PMPI_Comm_create(comm, group, &twin->comm) != MPI_SUCCESS) {
    --private_comms;
    delete twin;
    return nullptr;
  }
  PMPI_Comm_set_errhandler(twin->comm, MPI_ERRORS_RETURN);
  twin->members = {static_cast<Rank>(own), static_cast<Rank>(size)};
  return twin;
}

}  // namespace

void start_private_comms() { PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, free_twin, &twin_key, nullptr); }

PrivateComm* private_comm_of(MPI_Comm comm) {
  PrivateComm* twin = nullptr;
  int known = 0;
  if (comm == MPI_COMM_NULL || PMPI_Comm_get_attr(comm, twin_key, &twin, &known) != MPI_SUCCESS)
    return nullptr;
  if (known != 0) return twin;
  int inter = 0;
  PMPI_Comm_test_inter(comm, &inter);
  if (inter == 0) {
    MPI_Group group = MPI_GROUP_NULL;
    PMPI_Comm_group(comm, &group);
    twin = make_twin(comm, group);
    PMPI_Group_free(&group);
  }
  PMPI_Comm_set_attr(comm, twin_key, twin);
  return twin;
}

}  // namespace a2av::exchange
