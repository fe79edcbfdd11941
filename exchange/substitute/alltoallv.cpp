#include "exchange/substitute/alltoallv.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <new>

#include "core/preload/mpi_services.hpp"
#include "exchange/substitute/watch.hpp"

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

/// Where MPI has the wide function, the other refuses a datatype that was made with wide counts.
bool is_named(MPI_Datatype type) {
  using Wide = int(MPI_Datatype, MPI_Count*, MPI_Count*, MPI_Count*, MPI_Count*, int*);
  static const auto wide = reinterpret_cast<Wide*>(dlsym(RTLD_DEFAULT, "PMPI_Type_get_envelope_c"));
  std::array<MPI_Count, 4> sizes{};
  std::array<int, 3> narrow{};
  int combiner = 0;
  wide != nullptr ? wide(type, &sizes[0], &sizes[1], &sizes[2], &sizes[3], &combiner)
                  : PMPI_Type_get_envelope(type, &narrow[0], &narrow[1], &narrow[2], &combiner);
  return combiner == MPI_COMBINER_NAMED;
}

/// A direction, with what MPI says of its datatype.
template <class Count, class Offset>
class Messages {
 public:
  Messages(const Direction<Count, Offset>& direction, const Channel& channel) : direction_(direction) {
    if (direction.counts == nullptr || direction.offsets == nullptr || direction.buffer == MPI_IN_PLACE)
      return;
    const std::span counts(direction.counts, channel.members.size);
    const auto [least, most] = std::ranges::minmax_element(counts);
    if (*least < 0) return;
    // MPICH takes any datatype for no elements. A send to nobody has the library check the rest.
    if (*most > 0) {
      extent_ = 1;
      if (PMPI_Send(address(static_cast<Rank>(most - counts.begin())), 1, direction.type, MPI_PROC_NULL, 0,
                    private_world()) != MPI_SUCCESS)
        return;
      MPI_Count lower_bound = 0;
      PMPI_Type_size_x(direction.type, &size_);
      PMPI_Type_get_extent_x(direction.type, &lower_bound, &extent_);
    }
    valid_ = true;
  }
  Messages(const Messages&) = delete;
  Messages& operator=(const Messages&) = delete;
  ~Messages() {
    if (type_ != direction_.type) PMPI_Type_free(&type_);
  }

  /// Another thread may free the datatype while the call is under way, and a schedule posts messages until
  /// its end. MPI_Type_dup would run the application's callbacks.
  void hold_type() {
    MPI_Datatype held = MPI_DATATYPE_NULL;
    if (size_ == 0 || is_named(type_)) return;
    if (PMPI_Type_contiguous(1, type_, &held) == MPI_SUCCESS && PMPI_Type_commit(&held) == MPI_SUCCESS)
      type_ = held;
  }
  [[nodiscard]] MPI_Datatype type() const { return type_; }

  [[nodiscard]] bool valid() const { return valid_; }
  /// The two ends may differ in datatype and count, but not in bytes. So they agree on this.
  [[nodiscard]] Bytes bytes(Rank peer) const {
    return static_cast<Bytes>(direction_.counts[peer]) * static_cast<Bytes>(size_);
  }
  [[nodiscard]] bool has_bytes(Rank peer) const { return bytes(peer) > 0; }
  /// Open MPI 4's MPI_Ialltoallv waits for every message with a count, though its datatype be empty.
  [[nodiscard]] const Count* counts_with_bytes(const Channel& channel) const {
    return size_ > 0 ? direction_.counts : reinterpret_cast<const Count*>(channel.zeros.data());
  }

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

  int post(auto* function, Rank peer, const Channel& channel, int tag, MPI_Request* request) const {
    return function(address(peer), direction_.counts[peer], type_, channel.addresses[peer].world_rank, tag,
                    private_world(), request);
  }

 private:
  [[nodiscard]] void* address(Rank peer) const {
    // NOLINTNEXTLINE(*-int-to-ptr): the buffer may be MPI_BOTTOM
    return reinterpret_cast<void*>(reinterpret_cast<std::intptr_t>(direction_.buffer) +
                                   direction_.offsets[peer] * extent_);
  }

  const Direction<Count, Offset>& direction_;
  MPI_Datatype type_ = direction_.type;
  MPI_Count size_ = 0;
  MPI_Count extent_ = 0;
  bool valid_ = false;
};

std::uint64_t hash_of(std::uint64_t call, Rank src, Rank dst, Bytes bytes) {
  std::uint64_t hash = call;
  for (const std::uint64_t part : {std::uint64_t{src} << 32 | dst, bytes}) {
    hash = (hash * 0x9E3779B97F4A7C15 + part) * 0xBF58476D1CE4E5B9;
    hash ^= hash >> 31;
  }
  return hash;
}

template <class Count, class Offset>
void note_call(Channel& channel, const Messages<Count, Offset>& sends,
               const Messages<Count, Offset>& receives) {
  const std::lock_guard lock(channel.mutex);
  const std::uint64_t call = ++channel.calls;
  const Rank own = channel.members.own;
  for (Rank peer = 0; peer < channel.members.size; ++peer) {
    const Bytes sent = sends.bytes(peer);
    const Bytes expected = receives.bytes(peer);
    History& history = channel.history[peer];
    history = {history.sent << 1 | (sent > 0 ? 1 : 0), history.expected << 1 | (expected > 0 ? 1 : 0)};
    if (sent > 0) channel.checksum += hash_of(call, own, peer, sent);
    if (expected > 0) channel.checksum -= hash_of(call, peer, own, expected);
  }
}

/// The schedule gives only the order. MPI moves every byte, a rank's own too, since the buffers may have any
/// datatype, and may be on a device.
template <class Count, class Offset>
int run_schedule(Channel& channel, const Messages<Count, Offset>& sends,
                 const Messages<Count, Offset>& receives) {
  const Functions<Count, Offset>& mpi = functions<Count, Offset>();
  const Rank own = channel.members.own;
  int first_error = MPI_SUCCESS;
  const auto keep = [&](int code) {
    if (first_error == MPI_SUCCESS) first_error = code;
    return code == MPI_SUCCESS;
  };
  std::size_t posted = 0;
  for (const Stage& stage : channel.schedule.stages) {
    const auto post = [&](const Messages<Count, Offset>& messages, auto* function, Rank peer, Rank receiver) {
      Transfer& transfer = channel.transfers[posted];
      transfer.peer = peer;
      if (keep(messages.post(function, peer, channel, channel.tag_for(receiver), &transfer.request)))
        ++posted;
    };
    for (const Wire& wire : stage.receives) post(receives, mpi.irecv, wire.peer, own);
    const std::size_t left_open = stage.leaves_receives ? posted : 0;
    for (const Wire& wire : stage.sends) post(sends, mpi.isend, wire.peer, wire.peer);
    if (&stage == channel.schedule.stages.data() && sends.has_bytes(own)) {
      post(receives, mpi.irecv, own, own);
      post(sends, mpi.isend, own, own);
    }
    // One by one: MPI_Waitall would turn every error into MPI_ERR_IN_STATUS.
    for (Transfer& transfer : std::span(channel.transfers).first(posted).subspan(left_open))
      keep(wait_and_ask(channel, transfer.request, transfer.peer));
    posted = left_open;
  }
  return first_error;
}

}  // namespace

template <class Count, class Offset>
std::optional<Outcome> alltoallv_by(const Listing& entry, Channel& channel,
                                    const Direction<Count, Offset>& send,
                                    const Direction<Count, Offset>& receive) {
  Messages sends(send, channel);
  Messages receives(receive, channel);
  if (!sends.valid() || !receives.valid()) return std::nullopt;
  if (preload::has_threads()) {
    sends.hold_type();
    receives.hold_type();
  }
  note_call(channel, sends, receives);
  clear_questions();
  if (!counts_agree(channel)) return std::nullopt;
  if (entry.method == Method::nonblocking) {
    MPI_Request request = MPI_REQUEST_NULL;
    const int code = functions<Count, Offset>().ialltoallv(
        send.buffer, sends.counts_with_bytes(channel), send.offsets, sends.type(), receive.buffer,
        receives.counts_with_bytes(channel), receive.offsets, receives.type(), channel.collectives, &request);
    return Outcome{code == MPI_SUCCESS ? wait_and_ask(channel, request, std::nullopt) : code,
                   channel.collectives != private_world()};
  }
  try {
    Call& peers = channel.peers;
    const bool new_sends = sends.list_peers(channel.members, peers.sends);
    if (receives.list_peers(channel.members, peers.receives) || new_sends ||
        channel.schedule.stages.empty()) {
      channel.transfers.resize(peers.sends.size() + peers.receives.size() + 2);
      channel.schedule = entry.schedule(channel.members, peers);
    }
  } catch (const std::bad_alloc&) {
    channel.schedule.stages.clear();
    return Outcome{MPI_ERR_NO_MEM};
  }
  return Outcome{run_schedule(channel, sends, receives)};
}

template std::optional<Outcome> alltoallv_by(const Listing&, Channel&, const Direction<int, int>&,
                                             const Direction<int, int>&);
template std::optional<Outcome> alltoallv_by(const Listing&, Channel&, const Direction<MPI_Count, MPI_Aint>&,
                                             const Direction<MPI_Count, MPI_Aint>&);

}  // namespace a2av::exchange
