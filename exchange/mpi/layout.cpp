#include "exchange/mpi/layout.hpp"

#include <array>

namespace a2av::exchange {
namespace {

/// `bytes` bytes, of any number, that start at `offset`.
OwnedType block_type(Bytes bytes, Bytes offset) {
  constexpr Bytes chunk_bytes = 1 << 30;
  MPI_Datatype type = MPI_DATATYPE_NULL;
  if (bytes <= chunk_bytes && offset == 0) {
    MPI_Type_contiguous(static_cast<int>(bytes), MPI_BYTE, &type);
  } else {
    MPI_Type_contiguous(chunk_bytes, MPI_BYTE, &type);
    const OwnedType chunk(type);
    const std::array lengths{static_cast<int>(bytes / chunk_bytes), static_cast<int>(bytes % chunk_bytes)};
    const std::array starts{static_cast<MPI_Aint>(offset),
                            static_cast<MPI_Aint>(offset + bytes - bytes % chunk_bytes)};
    const std::array<MPI_Datatype, 2> types{chunk.get(), MPI_BYTE};
    MPI_Type_create_struct(2, lengths.data(), starts.data(), types.data(), &type);
  }
  MPI_Type_commit(&type);
  return OwnedType(type);
}

template <class Count, class Offset>
Layout<Count, Offset> counted_layout(std::span<const Message> messages, Rank first_peer, Rank peers,
                                     Bytes element) {
  Layout<Count, Offset> layout{std::vector<Count>(peers), std::vector<Offset>(peers)};
  for (const Message& message : messages) {
    layout.counts[message.peer - first_peer] = static_cast<Count>(message.bytes / element);
  }
  for (Rank peer = 1; peer < peers; ++peer) {
    layout.offsets[peer] = layout.offsets[peer - 1] + static_cast<Offset>(layout.counts[peer - 1]);
  }
  return layout;
}

}  // namespace

IntLayout int_layout(std::span<const Message> messages, Rank first_peer, Rank peers, bool per_peer_types) {
  const Bytes element = element_bytes(messages);
  if (per_peer_types && buffer_bytes(messages) > INT32_MAX) {
    IntLayout layout{std::vector<int>(peers), std::vector<int>(peers), MPI_BYTE,
                     std::vector<MPI_Datatype>(peers, MPI_BYTE)};
    for (const Message& message : messages) {
      layout.counts[message.peer - first_peer] = 1;
      layout.types[message.peer - first_peer] =
          layout.owned.emplace_back(block_type(message.bytes, message.offset)).get();
    }
    return layout;
  }
  IntLayout layout = counted_layout<int, int>(messages, first_peer, peers, element);
  if (element > 1) layout.type = layout.owned.emplace_back(block_type(element, 0)).get();
  if (per_peer_types) layout.types.assign(peers, MPI_BYTE);
  return layout;
}

LargeLayout large_layout(std::span<const Message> messages, Rank first_peer, Rank peers) {
  LargeLayout layout = counted_layout<MPI_Count, MPI_Aint>(messages, first_peer, peers, 1);
  layout.types.assign(peers, MPI_BYTE);
  return layout;
}

}  // namespace a2av::exchange
