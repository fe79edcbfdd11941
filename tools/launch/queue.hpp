#pragma once

#include <functional>
#include <optional>
#include <set>

#include "core/base/clock.hpp"
#include "core/base/options.hpp"
#include "core/base/progress.hpp"
#include "core/result_format/result.hpp"
#include "tools/launch/child.hpp"

namespace a2av::launch {

struct Replayed {
  enum class Ending {
    measured,
    no_total,   ///< the replay ran out of its own time
    stopped,    ///< it overran the launch's limit
    failed,     ///< the launcher or the replay gave an error
    no_result,  ///< all seemed well, but this host sees no result
  };
  Ending ending = Ending::failed;
  Outcome outcome;
  std::optional<Result> result{};    ///< for `measured` and `no_total`
  std::optional<LinkCheck> check{};  ///< in its place, of --links
};

/// Launches of one trace with the same flags, numbered from 1.
struct Series {
  std::string title;
  Launch launcher;
  std::set<std::uint64_t> missing;  ///< those that are still to be made
  std::function<std::vector<std::string>(std::uint64_t number)> arguments;
  /// Takes a launch, which lies at `name` in the work folder `draft`. An Error ends the series.
  std::function<void(Result, const std::string& draft, const std::string& name)> keep;
  std::string prefix{};  ///< of those names, before the number
  /// A launch that does not is made again, with more time.
  std::function<bool(const Result&)> suffices = &Result::complete;
  std::string failure{};  ///< why it was given up
  double least_s = 0;     ///< that its replay has been found to need
};

std::set<std::uint64_t> numbers_between(std::uint64_t first, std::uint64_t last);

struct TimeLimit {
  double seconds = 0;
  bool is_default = false;  ///< so that it may grow, where launches are slow to start
};
/// --max-time.
TimeLimit time_limit(const Arguments& arguments, double default_s);

/// All the launches of a2av-replay that one command makes, within one time limit. It throws Interrupted.
class Queue {
 public:
  /// A default limit grows by the start-up of that many `launches`, once the first has shown it.
  explicit Queue(TimeLimit limit, double launches = 1) : limit_(limit), launches_(launches) {}

  [[nodiscard]] double max_time() const { return limit_.seconds; }
  [[nodiscard]] double elapsed() const { return static_cast<double>(monotonic_ns() - began_ns_) / 1e9; }
  [[nodiscard]] double time_left() const { return max_time() - elapsed(); }
  /// What a launch takes beside its replay, if that is more than a moment. Otherwise 0.
  [[nodiscard]] double slow_start_up() const;
  /// For a launch whose replay needs that long.
  [[nodiscard]] bool has_time(double replay_s = 0) const;
  /// The most that a replay may take, if its launch is to end within `limit_s`.
  [[nodiscard]] double replay_time_within(double limit_s) const;
  void show(std::string_view status);

  /// One launch, which is over within `limit_s`. If it fails, it is tried once more. `folder` is emptied
  /// first, so it must lie in a work folder.
  Replayed run(const Launch& launcher, const std::vector<std::string>& arguments, const std::string& folder,
               double limit_s);

  /// Makes what the series are missing, as far as the time goes. A round has one launch of each, in a
  /// shuffled order, so that a slow hour falls on all alike. Series with one launch line share a launch. The
  /// drafts go into `folder`.
  void make(std::span<Series> all, const std::string& folder, double most_replay_s = INFINITY);

 private:
  /// Each one's arguments and folder.
  using Replays = std::vector<std::pair<std::vector<std::string>, std::string>>;
  Outcome launch(Launch launcher, const Replays& replays, double limit_s);
  void learn_start_up(double seconds);
  void make_round(std::span<Series*> alike, std::uint64_t number, const std::string& folder,
                  const std::function<double()>& share);
  void make_together(std::span<Series*> alike, std::uint64_t number, const std::string& folder,
                     double seconds);
  [[nodiscard]] double overhead_s() const;
  [[nodiscard]] double fair_share(std::span<const Series> all) const;
  void make_one(Series& series, std::uint64_t number, const std::string& folder,
                const std::function<double()>& share);

  std::int64_t began_ns_ = monotonic_ns();
  TimeLimit limit_;
  double launches_;
  std::optional<double> start_up_s_;
  std::vector<double> overheads_s_;  ///< what launches took beyond their replays' own limits
  double longest_s_ = INFINITY;      ///< of the first launch that ended, which bounds the start-up
  Progress progress_;
};

}  // namespace a2av::launch
