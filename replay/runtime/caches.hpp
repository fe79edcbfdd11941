#pragma once

#include <cstdint>

#include "replay/runtime/buffers.hpp"

namespace a2av::replay {

/// Stands in for an application's computing between two calls, as far as caches can tell: it walks through
/// data and code in proportion to the gap, and stops when all that the last call left has been displaced.
class CacheSweeper {
 public:
  /// A gap after which nothing is left.
  static constexpr std::int64_t endless_ns = INT64_MAX / 1024;

  /// Allocates nothing yet. The `processes` of a machine share its largest cache.
  explicit CacheSweeper(Id processes);

  [[nodiscard]] Bytes bytes_needed() const { return all_bytes_; }
  void allocate() { data_ = touched_mapping(all_bytes_); }

  /// The slow part, which reaches the shared cache.
  void sweep_shared(std::int64_t gap_ns) const;
  /// The quick part: the core's own caches and its branch predictor. Lining the ranks up runs MPI's code and
  /// so warms it, which is why this comes after.
  void sweep_core(std::int64_t gap_ns);
  /// How long to allow for `sweep_core`.
  [[nodiscard]] std::int64_t core_time_ns(std::int64_t gap_ns) const;

 private:
  [[nodiscard]] double core_share(std::int64_t gap_ns) const;
  void touch(Bytes begin, Bytes end) const;

  Bytes core_bytes_;
  Bytes all_bytes_;
  Mapping data_;
  double whole_core_ns_ = 500'000;
};

}  // namespace a2av::replay
