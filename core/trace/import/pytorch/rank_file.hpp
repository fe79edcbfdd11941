#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/ids.hpp"

// What one rank's execution trace or profiler trace says about its all-to-all calls.

namespace a2av::pytorch {

/// One direction of a call.
struct Parts {
  std::uint64_t elements = 0;
  /// In proportion to the messages. Empty for equal parts.
  std::vector<std::uint64_t> splits{};
  std::optional<std::uint64_t> rows{};  ///< of the tensor, if that is what the splits count
};

struct Sizes {
  Parts send;
  Parts receive;
};

/// Whatever a call says of its process group. Gloo's say nothing.
struct GroupHints {
  Group ranks{};
  std::string name{};
  std::optional<Rank> position{};
  std::optional<Rank> size{};
  std::optional<Rank> start{};
  std::optional<Rank> stride{};
};

struct RankCall {
  std::optional<Sizes> sizes{};
  bool cut = false;  ///< there are no sizes because a list was too long for the profiler
  /// For lists that are blank, which is how the profiler writes both empty and long ones.
  std::optional<Sizes> sizes_if_even{};
  Bytes element_bytes = 0;
  std::string datatype{};
  GroupHints group{};
  std::optional<std::int64_t> duration_ns{};
};

struct ProcessGroup {
  std::string name;
  Group ranks;  ///< empty for all
  Rank size = 0;
};

struct RankFile {
  std::string path;
  bool of_profiler = false;
  bool has_annotation = false;  ///< of a backend, for an all-to-all call
  std::optional<Rank> rank{};
  Rank ranks = 0;  ///< of the job; 0 if unknown
  std::string host{};
  std::vector<ProcessGroup> groups{};  ///< those that the rank is in
  std::vector<RankCall> calls{};       ///< in the order in which it started them
};

RankFile read_rank_file(const std::string& path);

}  // namespace a2av::pytorch
