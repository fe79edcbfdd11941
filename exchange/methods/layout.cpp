#include "exchange/methods/layout.hpp"

#include <array>
#include <map>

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

/// Its sizes fit an `int`.
OwnedType derived_type(const Datatype& shape) {
  std::vector<int> lengths;
  std::vector<MPI_Aint> starts;
  for (const auto [offset, bytes] : shape.blocks) {
    lengths.push_back(static_cast<int>(bytes));
    starts.push_back(offset);
  }
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Type_create_hindexed(static_cast<int>(lengths.size()), lengths.data(), starts.data(), MPI_BYTE, &type);
  for (const auto [count, stride] : shape.loops) {
    const OwnedType inner(type);
    MPI_Type_create_hvector(static_cast<int>(count), 1, stride, inner.get(), &type);
  }
  const OwnedType inner(type);
  MPI_Type_create_resized(inner.get(), 0, shape.extent, &type);
  MPI_Type_commit(&type);
  return OwnedType(type);
}

template <class Count, class Offset>
Layout<Count, Offset> counted_layout(std::span<const Message> messages, const MessageTypes& types,
                                     Rank first_peer, Rank peers, bool per_peer_types, Bytes element) {
  Layout<Count, Offset> layout{std::vector<Count>(peers), std::vector<Offset>(peers)};
  if (per_peer_types) layout.types.assign(peers, MPI_BYTE);
  std::map<const Datatype*, MPI_Datatype> made{{nullptr, MPI_BYTE}};
  for (std::size_t i = 0; i < messages.size(); ++i) {
    const Rank peer = messages[i].peer - first_peer;
    const Datatype* shape = types.empty() ? nullptr : types[i].get();
    if (!made.contains(shape)) made[shape] = layout.owned.emplace_back(derived_type(*shape)).get();
    (per_peer_types ? layout.types[peer] : layout.type) = made[shape];
    const Bytes unit = shape == nullptr || per_peer_types ? element : static_cast<Bytes>(shape->extent);
    layout.counts[peer] =
        static_cast<Count>(messages[i].bytes / (shape == nullptr ? element : shape->size()));
    layout.offsets[peer] = static_cast<Offset>(messages[i].offset / unit);
  }
  return layout;
}

}  // namespace

IntLayout int_layout(std::span<const Message> messages, const MessageTypes& types, Rank first_peer,
                     Rank peers, bool per_peer_types) {
  if (!types.empty()) return counted_layout<int, int>(messages, types, first_peer, peers, per_peer_types, 1);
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
  IntLayout layout = counted_layout<int, int>(messages, {}, first_peer, peers, per_peer_types, element);
  if (element > 1) layout.type = layout.owned.emplace_back(block_type(element, 0)).get();
  return layout;
}

LargeLayout large_layout(std::span<const Message> messages, const MessageTypes& types, Rank first_peer,
                         Rank peers, bool per_peer_types) {
  return counted_layout<MPI_Count, MPI_Aint>(messages, types, first_peer, peers, per_peer_types, 1);
}

}  // namespace a2av::exchange
