#pragma once

#include <cstring>
#include <span>
#include <vector>

#include "capture/recorders/call_traffic.hpp"
#include "capture/recorders/datatypes.hpp"
#include "core/base/footprint.hpp"

// One direction of a call, as its arguments give it. Each kind of side has:
//
//   has_arrays()         whether none of them is null
//   bytes_to(peer)       that message's size
//   find_types(n, find)  looks up its datatypes, and says whether all were found. It looks only at those
//                        that are used: MPICH accepts any handle beside a count of 0.
//   message(peer)        then, that peer's message
//   row(), layout()      then, under the log's lock, their numbers in the log

namespace a2av::capture {

struct NamedMessage {
  std::int64_t count = 0;
  std::uint64_t offset = 0;  ///< unsigned, so that a mistake of the application's wraps around
  KnownType* type = nullptr;

  [[nodiscard]] Bytes bytes() const { return count == 0 ? 0 : static_cast<Bytes>(count) * type->size; }
};

inline Id logged_shape(Recorder& recorder, KnownType& type) {
  if (type.shape && type.logged == no_id) type.logged = recorder.datatype(*type.shape);
  return type.logged;
}

template <class Side>
[[gnu::noinline]] BufferLayout layout_of(const Side& side, Recorder& recorder, std::size_t peers) {
  BufferLayout layout;
  for (Rank peer = 0; peer < peers; ++peer) {
    const NamedMessage message = side.message(peer);
    if (message.bytes() > 0)
      layout.push_back(
          {peer, static_cast<std::int64_t>(message.offset), logged_shape(recorder, *message.type)});
  }
  return layout;
}

/// Its number in the log, or 0 if it is packed. `bytes_of(i)` is the size of its ith message.
template <class BytesOf>
std::uint32_t logged_layout(Recorder& recorder, const BufferLayout& whole, BytesOf bytes_of) {
  std::vector<std::uint64_t> key;
  bool packed = true;
  std::uint64_t end = whole.empty() ? 0 : static_cast<std::uint64_t>(whole[0].offset);
  for (std::size_t i = 0; i < whole.size(); ++i) {
    const auto [peer, offset, datatype] = whole[i];
    key.insert(key.end(), {std::uint64_t{peer} << 32 | datatype, static_cast<std::uint64_t>(offset)});
    packed = packed && datatype == no_id && static_cast<std::uint64_t>(offset) == end;
    end += bytes_of(i);
  }
  return packed ? 0 : recorder.layout(std::as_bytes(std::span(key)), 1 << 4, [&] { return whole; });
}

template <class Count, class Offset>
struct VectorSide {
  const void* buffer = nullptr;
  const Count* counts = nullptr;
  const Offset* offsets = nullptr;
  MPI_Datatype handle{};
  KnownType* type = nullptr;

  [[nodiscard]] bool has_arrays() const { return counts != nullptr && offsets != nullptr; }
  [[nodiscard]] Bytes bytes_to(std::size_t peer) const { return bytes_in(counts[peer], handle); }
  bool find_types(std::size_t peers, const auto& find) {
    const bool empty = counts[0] == 0 && std::memcmp(counts, counts + 1, (peers - 1) * sizeof(Count)) == 0;
    return empty || (type = find(handle)) != nullptr;
  }
  [[nodiscard]] NamedMessage message(std::size_t peer) const {
    if (type == nullptr) return {};
    return {counts[peer], static_cast<std::uint64_t>(offsets[peer]) * type->extent, type};
  }
  [[nodiscard]] bool described() const { return type == nullptr || type->described; }

  std::uint32_t row(Recorder& recorder, std::size_t peers) const {
    return recorder.row(std::span(counts, peers), type == nullptr ? 0 : type->size);
  }
  std::uint32_t layout(Recorder& recorder, std::size_t peers, std::uint32_t own_row) const {
    if (type == nullptr || (!type->shape && is_packed(peers))) return 0;
    // A row is numbered by its counts and its element's size, so these fix all but the offsets.
    const std::uint64_t seed =
        (std::uint64_t{own_row} << 32 | logged_shape(recorder, *type)) * 0x9E3779B97F4A7C15;
    const auto make = [&] { return layout_of(*this, recorder, peers); };
    return recorder.layout(std::as_bytes(std::span(offsets, peers)), seed, std::cref(make));
  }

 private:
  [[nodiscard]] bool is_packed(std::size_t peers) const {
    using Unsigned = std::make_unsigned_t<Offset>;
    Unsigned gaps = 0;
    for (std::size_t peer = 1; peer < peers; ++peer)
      gaps |= static_cast<Unsigned>(offsets[peer]) - static_cast<Unsigned>(offsets[peer - 1]) -
              static_cast<Unsigned>(counts[peer - 1]);
    return gaps == 0;
  }
};

template <class Count>
struct UniformSide {
  const void* buffer = nullptr;
  Count count = 0;
  MPI_Datatype handle{};
  KnownType* type = nullptr;

  [[nodiscard]] bool has_arrays() const { return true; }
  [[nodiscard]] Bytes bytes_to(std::size_t /*peer*/) const { return bytes_in(count, handle); }
  bool find_types(std::size_t /*peers*/, const auto& find) {
    return count == 0 || (type = find(handle)) != nullptr;
  }
  [[nodiscard]] NamedMessage message(std::size_t peer) const {
    if (type == nullptr) return {};
    return {count, peer * static_cast<std::uint64_t>(count) * type->extent, type};
  }
  [[nodiscard]] bool described() const { return type == nullptr || type->described; }

  std::uint32_t row(Recorder& recorder, std::size_t peers) const {
    return recorder.uniform_row(peers, message(0).bytes());
  }
  std::uint32_t layout(Recorder& recorder, std::size_t peers, std::uint32_t own_row) const {
    if (type == nullptr || !type->shape) return 0;
    const std::array<std::uint32_t, 2> key{own_row, logged_shape(recorder, *type)};
    const auto make = [&] { return layout_of(*this, recorder, peers); };
    return recorder.layout(std::as_bytes(std::span(key)), 0, std::cref(make));
  }
};

template <class Count, class Offset>
struct TypedSide {
  const void* buffer = nullptr;
  const Count* counts = nullptr;
  const Offset* offsets = nullptr;
  const MPI_Datatype* handles = nullptr;
  std::vector<KnownType*> types{};

  [[nodiscard]] bool has_arrays() const {
    return counts != nullptr && offsets != nullptr && handles != nullptr;
  }
  [[nodiscard]] Bytes bytes_to(std::size_t peer) const { return bytes_in(counts[peer], handles[peer]); }
  bool find_types(std::size_t peers, const auto& find) {
    types.assign(peers, nullptr);
    for (std::size_t peer = 0; peer < peers; ++peer) {
      if (counts[peer] != 0 && (types[peer] = find(handles[peer])) == nullptr) return false;
    }
    return true;
  }
  [[nodiscard]] NamedMessage message(std::size_t peer) const {
    return {counts[peer], static_cast<std::uint64_t>(offsets[peer]), types[peer]};
  }
  [[nodiscard]] bool described() const {
    return std::ranges::all_of(types,
                               [](const KnownType* type) { return type == nullptr || type->described; });
  }

  std::uint32_t row(Recorder& recorder, std::size_t peers) const {
    std::vector<long> bytes(peers);
    for (std::size_t peer = 0; peer < peers; ++peer) bytes[peer] = static_cast<long>(message(peer).bytes());
    return recorder.row(std::span(bytes), 1);
  }
  std::uint32_t layout(Recorder& recorder, std::size_t peers, std::uint32_t /*own_row*/) const {
    const BufferLayout whole = layout_of(*this, recorder, peers);
    return logged_layout(recorder, whole, [&](std::size_t i) { return message(whole[i].peer).bytes(); });
  }
};

/// Its types must have been found. The footprint stays empty if the arguments name no bytes that can be told.
template <class Side>
void add_footprint(const Side& side, std::size_t peers, Footprint& footprint) {
  for (std::size_t peer = 0; peer < peers; ++peer) {
    const NamedMessage message = side.message(peer);
    if (message.count == 0) continue;
    if (message.count < 0 || !message.type->described ||
        static_cast<double>(message.count) * (static_cast<double>(message.type->size) +
                                              std::abs(static_cast<double>(message.type->extent))) >
            static_cast<double>(Datatype::max_bytes) / static_cast<double>(peers)) {
      return footprint.clear();
    }
    footprint.add(reinterpret_cast<std::uintptr_t>(side.buffer) + message.offset, message.bytes(),
                  message.type->shape);
  }
}

}  // namespace a2av::capture
