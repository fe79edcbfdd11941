#pragma once

#include <optional>

#include "core/result_format/result.hpp"
#include "core/trace/state.hpp"

namespace a2av::replay {

/// What the application's probes saw, and the replay's in the same calls. Ranks add theirs up as plain
/// doubles.
struct StateSums {
  struct Side {
    std::array<double, known_locations.size()> bytes{};
    /// The sum of log(1 + coldness), so that one interrupted probe counts for little.
    double coldness = 0;
  };

  void add_buffer(const FoundBuffer& wanted, const FoundBuffer& found, Bytes bytes);
  void add_coldness(std::int32_t wanted, std::int32_t found);
  /// Nothing without a probe.
  [[nodiscard]] std::optional<StateCheck> summary() const;

  double probes = 0;
  double readings = 0;
  Side recorded;
  Side replayed;
};

}  // namespace a2av::replay
