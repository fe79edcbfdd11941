#pragma once

#include <string>
#include <vector>

#include "analysis/explain/outcomes.hpp"
#include "analysis/hosts/rates.hpp"
#include "analysis/launches/slowdowns.hpp"
#include "analysis/statistics/ranking.hpp"
#include "core/result_format/result.hpp"

namespace a2av {

/// The exchanges that carried one pattern, one sweep point or everything, under the same other conditions.
struct Contest {
  std::string name;
  std::vector<Ranked> ranking;
  double seconds = unknown;  ///< of the fastest
  std::string flags{};       ///< that give an application the fastest, if it clearly beats the first
};

/// A sweep's last point against the first that differs from it in one parameter alone.
struct SweepEffect {
  std::size_t parameter = 0;
  Id first = 0;
  Id last = 0;
  Estimate ratio;
};

/// Launches of the same cases, and every figure that any output gives of them together.
struct Platform {
  std::string name;
  std::string path;  ///< that it was read from
  std::vector<Result> launches;
  std::vector<Estimate> launch_totals{};  ///< each one's typical total, under the first condition
  std::vector<Ratio> standings{};         ///< each of those beside the usual one
  Estimate total{};                       ///< the headline: those together
  std::vector<Total> totals{};            ///< per sweep point and condition
  std::vector<Ranked> ranking{};          ///< of several conditions
  std::vector<Contest> contests{};
  std::vector<SweepEffect> effects{};
  std::optional<Slowdowns> slowdowns{};
  std::vector<RestResult> rest{};
  std::optional<WholeRun> whole_run{};
  std::optional<Outcomes> outcomes{};
  HostFigures hosts{};
  std::string fastest_other_placement{};  ///< of all but the first condition's, if there are any

  [[nodiscard]] const Result& first() const { return launches.front(); }
  /// Whether it has a figure for the whole run.
  [[nodiscard]] bool has_run() const { return whole_run && !whole_run->runs.empty(); }
  [[nodiscard]] bool complete() const { return std::ranges::all_of(launches, &Result::complete); }
};

/// Without launches it has no figures.
Platform platform_of(const std::string& name, std::vector<Result> launches);

/// A result, or a folder of them: one platform for each rank count, the smallest first.
std::vector<Platform> read_platforms(const std::string& path);

}  // namespace a2av
