#pragma once

#include <optional>

#include "core/base/quantile.hpp"
#include "core/trace/trace.hpp"

namespace a2av {

struct ClassCost {
  /// Point to point, the messages. A collective counts once, and any other call on each rank.
  std::uint64_t calls = 0;
  std::optional<Bytes> bytes;  ///< of a collective, the blocks of all its ranks
  double spent = unknown;      ///< by the rank that spent longest
  double mean = unknown;
};

/// Where one rank's run went, in seconds.
struct RankBreakdown {
  double run = 0;
  double computing = 0;
  double all_to_all = 0;
  std::array<double, rest_classes> classes{};
};

/// Where a run went, in seconds. The parts are means over the ranks, and add up to the run.
struct Breakdown {
  double run = unknown;  ///< of the rank that ran longest
  double computing = unknown;
  double most_computing = unknown;  ///< of any rank
  double all_to_all = unknown;
  std::array<ClassCost, rest_classes> classes{};
  bool whole = true;  ///< otherwise `computing` includes calls that were left out
  std::vector<RankBreakdown> ranks;

  /// In the order of `JobPart`.
  [[nodiscard]] double mean_of(std::size_t part) const {
    return part == 0 ? computing : part == 1 ? all_to_all : classes[part - 2].mean;
  }
  [[nodiscard]] const ClassCost& of(RestClass rest_class) const {
    return classes[static_cast<std::size_t>(rest_class)];
  }
};

/// None without a rest. A variant has only its calls and bytes, and so has a capture whose times would
/// mislead.
std::optional<Breakdown> breakdown_of(const Trace& trace);

}  // namespace a2av
