#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "core/base/quantile.hpp"
#include "tools/tuning/candidates.hpp"

namespace a2av::tuning {

/// A change matters if it saves this share.
inline constexpr double least_gain = 0.05;

/// Candidates that are set together. None is the launch as it is.
using Choice = std::vector<Id>;

struct Attempt {
  enum class Ending { ran, failed, stopped };

  double seconds = unknown;  ///< of transfer
  std::string failure{};
  Ending ending = Ending::ran;
  std::string output{};  ///< of a launch that failed, on lines of its own
};

/// How the search reaches the launcher and the time. None of it needs MPI in a test.
struct SearchHooks {
  /// The seed decides which calls are drawn. The launch must be over within `limit_s`, and has
  /// failed only if it did so twice.
  std::function<Attempt(const Choice&, std::uint64_t seed, double limit_s)> launch;
  std::function<double()> time_left;
  std::function<void(const std::string&)> show;
  /// Per candidate, its ratio from one launch in which it took turns with the calls as they are. Unknown for
  /// one that cannot be switched within a launch.
  std::function<std::vector<double>(double limit_s)> pair{};
};

/// A choice with its measurements.
struct Contender {
  Choice choice;
  std::vector<double> seconds{};
  std::string failure{};
  /// Of its median to that of the launch as it is. The least of many is partly luck.
  double ratio = unknown;
  double paired_ratio = unknown;  ///< within a launch, which stands for it if it got none of its own
  bool never_ran = false;

  [[nodiscard]] std::size_t launches() const { return seconds.size() + (std::isnan(paired_ratio) ? 0 : 1); }
};

struct Search {
  std::vector<Contender> contenders;  ///< the best first
  /// The one that went into fresh launches, if any did, and what those alone gave.
  Choice finalist;
  Estimate ratio;
  std::size_t pairs = 0;

  [[nodiscard]] bool helps() const { return ratio.high < 1 - least_gain; }
  /// As under a launcher that takes no setting at all.
  [[nodiscard]] bool none_ran() const {
    return contenders.size() > 1 && std::ranges::all_of(contenders, &Contender::never_ran);
  }
  /// False if the time ran out before it could tell, or if no contender could be launched.
  [[nodiscard]] bool concludes() const {
    const auto is_judged = [](const Contender& each) { return each.ratio > 0 || !each.failure.empty(); };
    return helps() || (!none_ran() && std::ranges::all_of(contenders, is_judged) &&
                       (finalist.empty() || !std::isnan(ratio.high)));
  }
};

/// Drops the poorer candidates round by round, tries the survivors together, and confirms the best.
/// `launch_s` is what a launch is expected to take.
Search search(std::span<const Candidate> candidates, double launch_s, const SearchHooks& hooks);

}  // namespace a2av::tuning
