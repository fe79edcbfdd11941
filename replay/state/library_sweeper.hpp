#pragma once

#include <array>
#include <vector>

#include "core/probes/canary.hpp"

namespace a2av::replay {

/// Knows how deep a sweep makes the MPI library as cold as a call found it, and checks that with the canary.
class LibrarySweeper {
 public:
  /// Sweeps ever deeper, until the canary reads `coldest`.
  LibrarySweeper(const probes::CacheSweeper& sweeper, std::int32_t coldest);

  /// Nothing displaces the shared cache quicker than a sweep does. So it goes no further into that cache than
  /// it can in `gap_ns`, the time that the application had.
  [[nodiscard]] double depth_for(std::int32_t coldness, std::int64_t gap_ns) const;
  /// Of the deepest sweep that was tried.
  [[nodiscard]] double ns_per_depth() const { return ns_per_depth_; }

  /// Call it when the library has just run.
  void warm() const { canary_.warm(); }
  /// Call it after a sweep. Returns the coldness that there is, and corrects the next such sweep a little.
  std::int32_t learn(std::int32_t wanted, std::int64_t gap_ns);

 private:
  struct Rung {
    double depth = 0;
    double coldness = 0;
  };

  probes::Canary canary_;
  double deepest_;
  double ns_per_depth_ = 0;
  std::vector<Rung> rungs_{{0, 0}};
  std::array<double, 32> gains_{};  ///< as logarithms, by the bit width of a coldness
};

}  // namespace a2av::replay
