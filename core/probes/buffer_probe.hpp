#pragma once

#include <array>
#include <optional>

#include "core/base/footprint.hpp"
#include "core/probes/caches.hpp"
#include "core/trace/state.hpp"

namespace a2av::probes {

/// What a probe saw of a buffer before a call.
struct ProbedBuffer {
  FoundBuffer found{};
  std::array<const std::byte*, FoundBuffer::max_parts> bytes{};  ///< one of each part

  /// Call it once the call is over. A page that is still not mapped then is no host memory.
  void finish();
};

/// Finds where a buffer's lines are, by timing a load from a few of them. It loads only from pages that the
/// kernel has just shown to be mapped and readable, and only bytes of the footprint.
class BufferProbe {
 public:
  /// Times lines of its own in each location. Locations that the counter cannot tell apart are then unknown.
  explicit BufferProbe(const CacheSweeper& sweeper);

  [[nodiscard]] ProbedBuffer look(const Footprint& footprint) const;

 private:
  void calibrate(const CacheSweeper& sweeper);
  [[nodiscard]] Location location_of(std::int64_t load_ticks) const;

  bool can_check_pages_;
  std::optional<std::int64_t> least_shared_;
  std::optional<std::int64_t> least_memory_;
};

/// Nothing where the address has no mapping at all.
std::optional<bool> is_resident(const std::byte* byte);

/// The first byte of a part, among `bytes`. The end of the last part is `part == parts`.
inline Bytes start_of_part(Bytes bytes, std::size_t part, std::size_t parts) {
  return bytes / parts * part + bytes % parts * part / parts;
}

}  // namespace a2av::probes
