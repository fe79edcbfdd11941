#pragma once

#include <span>
#include <vector>

#include "exchange/call.hpp"
#include "exchange/methods/owned.hpp"

namespace a2av::exchange {

/// One direction of a call, as MPI's arguments: an entry for each of `peers`, from position `first_peer`.
template <class Count, class Offset>
struct Layout {
  std::vector<Count> counts;
  std::vector<Offset> offsets;
  MPI_Datatype type = MPI_BYTE;
  std::vector<MPI_Datatype> types{};  ///< for the Alltoallw forms only
  std::vector<OwnedType> owned{};
};

using IntLayout = Layout<int, int>;
using LargeLayout = Layout<MPI_Count, MPI_Aint>;

/// Counts bytes where `int` can, and otherwise elements of `element_bytes(messages)`. With `per_peer_types`
/// any sizes will do: past 2 GiB each peer gets a datatype that holds both the size and the offset.
IntLayout int_layout(std::span<const Message> messages, const MessageTypes& types, Rank first_peer,
                     Rank peers, bool per_peer_types);
LargeLayout large_layout(std::span<const Message> messages, const MessageTypes& types, Rank first_peer,
                         Rank peers, bool per_peer_types);

}  // namespace a2av::exchange
