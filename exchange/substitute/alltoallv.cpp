#include "exchange/substitute/alltoallv.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <new>

namespace a2av::exchange {
namespace {

/// Only MPI 4 has the wide functions, so they are looked up, and only once the application has called one.
template <class Count, class Offset>
struct Functions {
  template <class Function>
  static Function* find(const char* wide_name, auto* narrow) {
    if constexpr (std::is_same_v<Count, int>) {
      return narrow;
    } else {
      return reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, wide_name));
    }
  }

  using Isend = int(const void*, Count, MPI_Datatype, int, int, MPI_Comm, MPI_Request*);
  using Irecv = int(void*, Count, MPI_Datatype, int, int, MPI_Comm, MPI_Request*);
  using Ialltoallv = int(const void*, const Count*, const Offset*, MPI_Datatype, void*, const Count*,
                         const Offset*, MPI_Datatype, MPI_Comm, MPI_Request*);
  Isend* isend = find<Isend>("PMPI_Isend_c", PMPI_Isend);
  Irecv* irecv = find<Irecv>("PMPI_Irecv_c", PMPI_Irecv);
  Ialltoallv* ialltoallv = find<Ialltoallv>("PMPI_Ialltoallv_c", PMPI_Ialltoallv);
};

template <class Count, class Offset>
const Functions<Count, Offset>& functions() {
  static const Functions<Count, Offset> found;
  return found;
}

/// A direction, with what MPI says of its datatype.
template <class Count, class Offset>
class Messages {
 public:
  Messages(const Direction<Count, Offset>& direction, const PrivateComm& twin) : direction_(direction) {
    if (direction.counts == nullptr || direction.offsets == nullptr || direction.buffer == MPI_IN_PLACE)
      return;
    const std::span counts(direction.counts, twin.members.size);
    const auto [least, most] = std::ranges::minmax_element(counts);
    if (*least < 0) return;
    // MPICH takes any datatype for no elements. A send to nobody has the library check the rest.
    if (*most > 0) {
      extent_ = 1;
      if (PMPI_Send(address(static_cast<Rank>(most - counts.begin())), 1, direction.type, MPI_PROC_NULL, 0,
                    twin.comm) != MPI_SUCCESS)
        return;
      MPI_Count lower_bound = 0;
      PMPI_Type_size_x(direction.type, &size_);
      PMPI_Type_get_extent_x(direction.type, &lower_bound, &extent_);
    }
    valid_ = true;
  }

  [[nodiscard]] bool valid() const { return valid_; }
  /// The two ends may differ in datatype and count, but not in bytes. So they agree on this.
  [[nodiscard]] bool has_bytes(Rank peer) const { return direction_.counts[peer] > 0 && size_ > 0; }

  /// Returns whether `peers` had to be changed.
  bool list_peers(const Members& members, std::vector<Message>& peers) const {
    std::size_t count = 0;
    bool changed = false;
    for (Rank peer = 0; peer < members.size; ++peer) {
      if (peer == members.own || !has_bytes(peer)) continue;
      if (count == peers.size() || peers[count].peer != peer) {
        peers.resize(count);
        peers.push_back({peer});
        changed = true;
      }
      ++count;
    }
    changed = changed || count < peers.size();
    peers.resize(count);
    return changed;
  }

  int post(auto* function, Rank peer, MPI_Comm comm, MPI_Request* request) const {
    return function(address(peer), direction_.counts[peer], direction_.type, static_cast<int>(peer), 0, comm,
                    request);
  }

 private:
  [[nodiscard]] void* address(Rank peer) const {
    // NOLINTNEXTLINE(*-int-to-ptr): the buffer may be MPI_BOTTOM
    return reinterpret_cast<void*>(reinterpret_cast<std::intptr_t>(direction_.buffer) +
                                   direction_.offsets[peer] * extent_);
  }

  const Direction<Count, Offset>& direction_;
  MPI_Count size_ = 0;
  MPI_Count extent_ = 0;
  bool valid_ = false;
};

/// The schedule gives only the order. MPI moves every byte, a rank's own too, since the buffers may have any
/// datatype, and may be on a device.
template <class Count, class Offset>
int run_schedule(PrivateComm& twin, const Messages<Count, Offset>& sends,
                 const Messages<Count, Offset>& receives) {
  const Functions<Count, Offset>& mpi = functions<Count, Offset>();
  int first_error = MPI_SUCCESS;
  const auto keep = [&](int code) {
    if (first_error == MPI_SUCCESS) first_error = code;
    return code == MPI_SUCCESS;
  };
  for (const Stage& stage : twin.schedule.stages) {
    std::size_t posted = 0;
    const auto post = [&](const Messages<Count, Offset>& messages, auto* function, Rank peer) {
      if (keep(messages.post(function, peer, twin.comm, &twin.requests[posted]))) ++posted;
    };
    for (const Wire& wire : stage.receives) post(receives, mpi.irecv, wire.peer);
    for (const Wire& wire : stage.sends) post(sends, mpi.isend, wire.peer);
    if (const Rank own = twin.members.own; &stage == twin.schedule.stages.data() && sends.has_bytes(own)) {
      post(receives, mpi.irecv, own);
      post(sends, mpi.isend, own);
    }
    // One by one: MPI_Waitall would turn every error into MPI_ERR_IN_STATUS.
    for (std::size_t i = 0; i < posted; ++i) keep(PMPI_Wait(&twin.requests[i], MPI_STATUS_IGNORE));
  }
  return first_error;
}

}  // namespace

template <class Count, class Offset>
std::optional<int> alltoallv_by(const Entry& entry, PrivateComm& twin, const Direction<Count, Offset>& send,
                                const Direction<Count, Offset>& receive) {
  const Messages sends(send, twin);
  const Messages receives(receive, twin);
  if (!sends.valid() || !receives.valid()) return std::nullopt;
  if (entry.method == Method::nonblocking) {
    MPI_Request request = MPI_REQUEST_NULL;
    const int code = functions<Count, Offset>().ialltoallv(send.buffer, send.counts, send.offsets, send.type,
                                                           receive.buffer, receive.counts, receive.offsets,
                                                           receive.type, twin.comm, &request);
    return code == MPI_SUCCESS ? PMPI_Wait(&request, MPI_STATUS_IGNORE) : code;
  }
  try {
    const bool new_sends = sends.list_peers(twin.members, twin.peers.sends);
    if (receives.list_peers(twin.members, twin.peers.receives) || new_sends || twin.schedule.stages.empty()) {
      twin.requests.resize(twin.peers.sends.size() + twin.peers.receives.size() + 2);
      twin.schedule = entry.schedule(twin.members, twin.peers);
    }
  } catch (const std::bad_alloc&) {
    twin.schedule.stages.clear();
    return MPI_ERR_NO_MEM;
  }
  return run_schedule(twin, sends, receives);
}

template std::optional<int> alltoallv_by(const Entry&, PrivateComm&, const Direction<int, int>&,
                                         const Direction<int, int>&);
template std::optional<int> alltoallv_by(const Entry&, PrivateComm&, const Direction<MPI_Count, MPI_Aint>&,
                                         const Direction<MPI_Count, MPI_Aint>&);

}  // namespace a2av::exchange
