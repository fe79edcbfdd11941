#pragma once

#include <array>
#include <functional>
#include <vector>

#include "probes/canary.hpp"

namespace a2av::replay {

/// Knows how deep a sweep of one sort gives a coldness.
class SweepLadder {
 public:
  /// `coldness_after(depth)` sweeps and reads the canary. It is tried ever deeper, until it gives `coldest`.
  SweepLadder(double deepest, std::int32_t coldest,
              const std::function<std::int32_t(double)>& coldness_after);

  [[nodiscard]] double depth_for(std::int32_t coldness) const;
  /// Makes the next sweep for such a coldness a little deeper or shallower.
  void learn(std::int32_t wanted, std::int32_t found);

 private:
  struct Rung {
    double depth = 0;
    double coldness = 0;
  };

  double deepest_;
  std::vector<Rung> rungs_{{0, 0}};
  std::array<double, 32> gains_{};  ///< as logarithms, by the bit width of a coldness
};

/// Makes the MPI library as cold as a call found it, and checks that with the canary each time.
class LibrarySweeper {
 public:
  LibrarySweeper(const probes::CacheSweeper& sweeper, std::int32_t coldest);

  [[nodiscard]] double data_depth(Coldness wanted) const { return data_.depth_for(wanted.caches); }
  [[nodiscard]] double code_depth(Coldness wanted) const { return code_.depth_for(wanted.branches); }

  /// Call it when the library has just run.
  void warm() const { canary_.warm(); }
  /// Call it after the sweeps. Returns the coldness that there is.
  Coldness learn(Coldness wanted);

 private:
  probes::Canary canary_;
  SweepLadder data_;
  SweepLadder code_;
};

}  // namespace a2av::replay
