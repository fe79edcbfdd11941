#pragma once

#include <cstdint>
#include <vector>

namespace a2av {

using Bytes = std::uint64_t;
/// An index into one of a trace's or a result's lists.
using Id = std::uint32_t;
inline constexpr Id no_id = UINT32_MAX;

// Three things are numbered from 0 and easily taken for each other, so none converts to another.

/// A rank of a trace, or a position among a group's ranks; also a count of them. Matrices compute with it.
using Rank = std::uint32_t;
/// A process of a launch: its rank in the replay's own MPI_COMM_WORLD. A placement says which rank it plays.
enum class ProcessId : std::uint32_t {};
/// A host, in the list of the trace, the result or the cluster at hand.
enum class HostId : std::uint32_t {};
inline constexpr HostId no_host{no_id};

constexpr std::uint32_t number_of(ProcessId process) { return static_cast<std::uint32_t>(process); }
constexpr std::uint32_t number_of(HostId host) { return static_cast<std::uint32_t>(host); }

inline constexpr Rank max_ranks = 10'000'000;

/// World ranks, in the order of a communicator's own ranks.
using Group = std::vector<Rank>;

/// A non-empty message. `src` and `dst` are positions in a group, not world ranks.
struct Cell {
  Rank src = 0;
  Rank dst = 0;
  Bytes bytes = 0;

  bool operator==(const Cell&) const = default;
};

}  // namespace a2av
