#include "exchange/substitute/agreement.hpp"

#include <mpi.h>
#include <strings.h>

#include <array>
#include <cstdio>

#include "core/preload/launch_name.hpp"
#include "core/preload/process.hpp"
#include "core/preload/roll_call.hpp"

namespace a2av::exchange {
namespace {

/// In the catalogue, whose first is the library's own call. -1 if it cannot be preloaded.
int number_named(std::string_view name) {
  for (int number = 0; const Listing& entry : catalogue()) {
    if ((number == 0 || entry.can_be_preloaded()) && strcasecmp(name.data(), entry.name.data()) == 0)
      return number;
    ++number;
  }
  return -1;
}

}  // namespace

const Listing* agree_on_exchange() {
  int rank = 0;
  int ranks = 0;
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  PMPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const auto decline = [&](const std::string& reason) {
    if (rank == 0)
      std::fprintf(stderr,
                   "a2av: warning: %s; the application runs on, and MPI_Alltoallv stays the library's own\n",
                   reason.c_str());
    return nullptr;
  };
  if (ranks == 1) return nullptr;
  const std::string launch = preload::launch_name();
  if (launch.empty())
    return decline("this launcher does not name its launch, so the ranks cannot find each other");

  const std::string_view chosen_folder = preload::variable("A2AV_EXCHANGE_DIR");
  const std::string folder(chosen_folder.empty() ? "." : chosen_folder);
  const preload::Attendance attendance = preload::call_roll(folder, "exchange " + launch);
  if (!attendance.all_present) {
    return decline("rank " + std::to_string(attendance.first_absent) +
                   " lacks liba2av_exchange.so, or does not share the folder '" + folder +
                   "' with the others (A2AV_EXCHANGE_DIR names one that all can write in)");
  }

  const std::string_view name = preload::variable("A2AV_EXCHANGE");
  const int own = number_named(name);
  std::array<int, 2> least{};
  PMPI_Allreduce(std::array{own, -own}.data(), least.data(), 2, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
  if (least[0] != -least[1]) return decline("the ranks differ in A2AV_EXCHANGE");
  if (own < 0)
    return decline("A2AV_EXCHANGE is '" + std::string(name) +
                   "', and not sparse, pairwise, window-2, window-8, window-32 or ialltoallv");
  return own == 0 ? nullptr : &catalogue()[own];
}

}  // namespace a2av::exchange
