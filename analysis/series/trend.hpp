#pragma once

#include <span>
#include <string>
#include <vector>

#include "analysis/launches/platform.hpp"

namespace a2av {

/// One result's figure: a replay's typical total in seconds, or a link's rate in bytes per second.
struct TrendPoint {
  std::string name;
  std::string date;
  std::string job;
  Estimate figure;
  double usual = unknown;  ///< of the baseline, or of the early points
  /// Its time over the usual time. So above 1 is slower for a rate too.
  Estimate ratio{};
  Verdict verdict = Verdict::inconclusive;

  [[nodiscard]] bool stands_out() const { return verdict == Verdict::slower || verdict == Verdict::faster; }
};

struct HostTrend {
  std::string host;
  std::vector<TrendPoint> points;  ///< of the results that it had a part in
};

/// Results that measured the same thing, the oldest first.
struct Trend {
  std::string trace;  ///< empty for checks of links
  Rank ranks = 0;
  bool of_links = false;
  std::vector<TrendPoint> points{};  ///< for links, of the median host
  /// In a replay, the time of a host's slowest rank. In a check of links, its rate in the worse direction.
  std::vector<HostTrend> hosts{};
  bool has_baseline = false;

  /// As a whole, or for links on one of its hosts.
  [[nodiscard]] bool newest_is_slower() const;
};

/// Each platform is one point. It reads the hosts' times from their folders. A trend is judged
/// against those of the `baseline` that measured the same, if any did.
std::vector<Trend> trends_of(std::vector<Platform> platforms, double threshold,
                             std::span<const Platform> baseline = {});
std::vector<Trend> trends_of(std::vector<LinkCheck> checks, double threshold,
                             std::span<const LinkCheck> baseline = {});

}  // namespace a2av
