#include "replay/world/world.hpp"

#include <array>
#include <climits>

namespace a2av::replay {
namespace {

constexpr std::size_t max_part_bytes = 1 << 30;

}  // namespace

void agree(const Failure& failure) {
  const std::array<int, 2> own{failure.status == 0 ? INT_MAX : static_cast<int>(own_process()),
                               failure.status};
  std::array<int, 2> first{};
  MPI_Allreduce(own.data(), first.data(), 1, MPI_2INT, MPI_MINLOC, MPI_COMM_WORLD);
  if (first[0] == INT_MAX) return;
  if (first[0] == own[0]) tell("error", failure.message);
  MPI_Barrier(MPI_COMM_WORLD);  // or the launcher may end the job before the message is out
  throw Stop{first[1]};
}

void together(const std::function<void()>& step) {
  Failure failure;
  try {
    step();
  } catch (const std::exception&) {
    failure = current_failure();
  }
  agree(failure);
}

void on_root(const std::function<void()>& step) {
  together([&] {
    if (is_root()) step();
  });
}

// A part shorter than the longest ends the bytes.

void send_bytes(ProcessId to, std::string_view bytes) {
  for (bool more = true; more;) {
    const std::string_view part = bytes.substr(0, max_part_bytes);
    MPI_Send(part.data(), static_cast<int>(part.size()), MPI_BYTE, static_cast<int>(to), 0, MPI_COMM_WORLD);
    bytes.remove_prefix(part.size());
    more = part.size() == max_part_bytes;
  }
}

std::string receive_bytes(ProcessId from) {
  std::string bytes;
  for (int size = max_part_bytes; size == max_part_bytes;) {
    MPI_Status status{};
    MPI_Probe(static_cast<int>(from), 0, MPI_COMM_WORLD, &status);
    MPI_Get_count(&status, MPI_BYTE, &size);
    bytes.resize(bytes.size() + static_cast<std::size_t>(size));
    MPI_Recv(bytes.data() + bytes.size() - size, size, MPI_BYTE, static_cast<int>(from), 0, MPI_COMM_WORLD,
             MPI_STATUS_IGNORE);
  }
  return bytes;
}

OwnedComm processes_with(std::uint64_t key) {
  // A colour has 31 bits, too few to tell thousands of hashes apart.
  OwnedComm part;
  for (const std::uint64_t bits : {key, key >> 31}) {
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Comm_split(part ? part.get() : MPI_COMM_WORLD, static_cast<int>(bits & INT_MAX), 0, &comm);
    part = OwnedComm(comm);
  }
  return part;
}

std::vector<std::string> gather_bytes(std::string_view bytes) {
  const auto size = static_cast<int>(bytes.size());
  std::vector<int> sizes(is_root() ? process_count() : 0);
  MPI_Gather(&size, 1, MPI_INT, sizes.data(), 1, MPI_INT, 0, MPI_COMM_WORLD);
  std::vector<int> offsets;
  std::string all;
  for (const int each : sizes) {
    offsets.push_back(static_cast<int>(all.size()));
    all.resize(all.size() + static_cast<std::size_t>(each));
  }
  MPI_Gatherv(bytes.data(), size, MPI_BYTE, all.data(), sizes.data(), offsets.data(), MPI_BYTE, 0,
              MPI_COMM_WORLD);
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    parts.push_back(all.substr(static_cast<std::size_t>(offsets[i]), static_cast<std::size_t>(sizes[i])));
  }
  return parts;
}

}  // namespace a2av::replay
