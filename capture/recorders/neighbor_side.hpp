#pragma once

#include "capture/recorders/sides.hpp"
#include "capture/recorders/topology.hpp"

namespace a2av::capture {

/// One direction of a neighbourhood collective. Its arrays have an entry for each neighbour, and its row and
/// layout go by rank, as those of any other call do.
template <class Inner>
struct NeighborSide : Inner {
  const NeighborList* list = nullptr;

  bool find_types(std::size_t entries, const auto& find) {
    return entries == 0 || Inner::find_types(entries, find);
  }
  [[nodiscard]] NamedMessage message(std::size_t entry) const {
    return list->ranks[entry] == MPI_PROC_NULL ? NamedMessage{} : Inner::message(entry);
  }

  std::uint32_t row(Recorder& recorder, std::size_t /*entries*/) const {
    std::vector<Recorder::PeerBytes> sizes;
    for (const std::uint32_t entry : list->by_rank) {
      const Bytes bytes = message(entry).bytes();
      const auto peer = static_cast<std::uint64_t>(list->ranks[entry]);
      if (bytes == 0) continue;
      if (sizes.empty() || sizes.back().peer != peer) sizes.push_back({peer});
      sizes.back().bytes += bytes;
    }
    return recorder.sparse_row(sizes);
  }

  std::uint32_t layout(Recorder& recorder, std::size_t /*entries*/, std::uint32_t /*own_row*/) const {
    BufferLayout whole;
    std::vector<Bytes> sizes;
    for (const std::uint32_t entry : list->by_rank) {
      NamedMessage named = message(entry);
      const auto peer = static_cast<Rank>(list->ranks[entry]);
      if (named.bytes() == 0) continue;
      if (!whole.empty() && whole.back().peer == peer) {
        rank_capture->leave_out_repeats();
        return 0;
      }
      // Without displacements, messages lie in the order of the neighbours, and a replay has those by rank.
      if constexpr (requires { this->count; }) named = Inner::message(whole.size());
      whole.push_back({peer, static_cast<std::int64_t>(named.offset), logged_shape(recorder, *named.type)});
      sizes.push_back(named.bytes());
    }
    return logged_layout(recorder, whole, [&](std::size_t i) { return sizes[i]; });
  }
};

}  // namespace a2av::capture
