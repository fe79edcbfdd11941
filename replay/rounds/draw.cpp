#include "replay/rounds/draw.hpp"

#include <algorithm>
#include <numeric>

#include "core/base/quantile.hpp"
#include "core/trace/stand_ins.hpp"

namespace a2av::replay {
namespace {

constexpr std::size_t stretches_per_round = 8;
constexpr std::size_t usual_stretch = 4;
/// A stretch's first call follows the replay's own bookkeeping, and is slower for it. Calls that came close
/// together feel that most, so their stretches go on for this long in the application's time.
constexpr std::int64_t close_together_ns = 1'000'000;
constexpr std::size_t longest_stretch = 128;
/// A trace with fewer stretches than this gets shorter ones.
constexpr std::size_t least_stretches = 256;
/// Times its cohort's median.
constexpr double outlying = 16;

/// What is known of a cohort's calls before any is replayed.
struct Likely {
  std::vector<Id> calls;  ///< without the outliers, once those are known
  double seconds = 0;     ///< the root mean square, which grows with the spread too
};

double recorded_seconds(const Trace& trace, Id call) {
  std::int64_t longest_ns = 0;
  for (const Span& span : trace.spans_of(call))
    longest_ns = std::max(longest_ns, span.exit_ns - span.enter_ns);
  return static_cast<double>(longest_ns) / 1e9;
}

/// Marks the cohort's outliers, and takes them out of it.
void judge_cohort(const std::vector<double>& seconds, Likely& cohort, std::vector<bool>& outliers) {
  std::ranges::sort(cohort.calls);
  std::vector<double> own;
  for (const Id call : cohort.calls) own.push_back(seconds[call]);
  const double limit = outlying * median(std::move(own));
  for (const Id call : cohort.calls) outliers[call] = seconds[call] > limit;
  std::erase_if(cohort.calls, [&](Id call) { return outliers[call]; });
  for (const Id call : cohort.calls) cohort.seconds += seconds[call] * seconds[call];
  cohort.seconds = std::sqrt(cohort.seconds / static_cast<double>(cohort.calls.size()));
}

/// Per call. On another platform, neither the recorded time nor the bytes need tell the cost. So each has a
/// part in the size, and a fifth is shared out evenly, which bounds the weight of any call.
std::vector<double> sizes_of(const Trace& trace, std::span<const double> seconds) {
  std::vector<double> bytes;
  for (const Pattern& pattern : trace.patterns) bytes.push_back(static_cast<double>(pattern.cells.bytes()));
  struct Sums {
    double seconds = 0;
    double bytes = 0;
    double calls = 0;
  };
  std::vector<Sums> points(trace.sweep.points.size());
  for (Id call = 0; call < trace.calls.size(); ++call) {
    const Id pattern = trace.calls[call].pattern;
    Sums& sums = points[trace.patterns[pattern].point];
    sums = {sums.seconds + seconds[call], sums.bytes + bytes[pattern], sums.calls + 1};
  }
  std::vector<double> sizes;
  for (Id call = 0; call < trace.calls.size(); ++call) {
    const Id pattern = trace.calls[call].pattern;
    const Sums& sums = points[trace.patterns[pattern].point];
    const double by_bytes = sums.bytes > 0 ? bytes[pattern] / sums.bytes : 0;
    sizes.push_back(0.5 * (sums.seconds > 0 ? seconds[call] / sums.seconds : by_bytes) + 0.3 * by_bytes +
                    0.2 / sums.calls);
  }
  return sizes;
}

bool came_close_together(const Trace& trace, Id first, Id last) {
  return trace.timings.timestamps && !trace.spans_of(first).empty() && !trace.spans_of(last).empty() &&
         trace.spans_of(last)[0].enter_ns - trace.spans_of(first)[0].enter_ns < close_together_ns;
}

Stretch epoch_of(std::span<const Id> epochs, Id call) {
  const auto [first, end] = std::equal_range(epochs.begin(), epochs.end(), epochs[call]);
  return {static_cast<Id>(first - epochs.begin()), static_cast<Id>(end - first)};
}

}  // namespace

Draw::Draw(const Trace& trace, std::span<const CallKind> kinds, std::span<const Id> epochs)
    : cohorts_(cohorts_of(trace, kinds)), of_points_(trace.sweep.points.size()) {
  const auto calls = static_cast<Id>(trace.calls.size());
  std::vector<Likely> likely(cohorts_.count);
  std::vector<Id> cohort_of_call(calls);
  std::vector<double> seconds(calls);
  const StandIns stand_ins(trace);
  for (Id kind = 0; kind < kinds.size(); ++kind) {
    for (const Id call : kinds[kind].calls) {
      likely[cohort_of_call[call] = cohorts_.of_kind[kind]].calls.push_back(call);
      seconds[call] = recorded_seconds(trace, stand_ins[call]);
    }
  }
  std::vector<bool> outliers(calls);
  for (Likely& cohort : likely) {
    judge_cohort(seconds, cohort, outliers);
    for (const Id call : cohort.calls) seconds[call] = cohort.seconds;
    std::vector<Stretch>& own = examples_.emplace_back();
    for (std::size_t i = 0; i < examples; ++i)
      own.push_back(epoch_of(epochs, cohort.calls[(2 * i + 1) * cohort.calls.size() / (2 * examples)]));
  }
  const std::vector<double> sizes = sizes_of(trace, seconds);

  // At least one call per group, so that those that ran side by side do so again.
  const auto length_up_to = [&](std::size_t most) {
    return std::max(std::clamp<std::size_t>(calls / least_stretches, 1, most), trace.groups.size());
  };
  const auto is_full = [&](const Stretch& stretch, Id next) {
    return stretch.count >=
           length_up_to(came_close_together(trace, stretch.first, next) ? longest_stretch : usual_stretch);
  };
  const auto point_of = [&](Id call) { return trace.patterns[trace.calls[call].pattern].point; };
  for (Id call = 0; call < calls;) {
    Stretch epoch = epoch_of(epochs, call);
    epoch.outlier = epoch.count == 1 && outliers[call];
    epoch.weight = std::accumulate(sizes.begin() + call, sizes.begin() + call + epoch.count, 0.0);
    PointStretches& urn = of_points_[point_of(call)];
    if (urn.empty() || epoch.outlier || urn.back().outlier || is_full(urn.back(), call) ||
        urn.back().first + urn.back().count != call) {
      urn.push_back(epoch);
    } else {
      urn.back().count += epoch.count;
      urn.back().weight += epoch.weight;
    }
    call += epoch.count;
  }
  for (PointStretches& urn : of_points_) {
    std::ranges::stable_sort(urn, {}, [&](const Stretch& stretch) {
      return std::pair(stretch.outlier, cohort_of_call[stretch.first]);
    });
    for (std::size_t i = 1; i < urn.size(); ++i) urn[i].weight += urn[i - 1].weight;
  }
}

/// Evenly spaced hits from one random start, so that each round has its share of every cohort and of every
/// part of the run.
std::vector<Stretch> Draw::next_round(Random& random) const {
  std::vector<Stretch> round;
  for (const PointStretches& urn : of_points_) {
    if (urn.size() <= stretches_per_round) {
      for (const Stretch& stretch : urn) round.push_back({stretch.first, stretch.count, 1});
      continue;
    }
    const double step = urn.back().weight / stretches_per_round;
    const double start = random.uniform();
    for (std::size_t hit = 0; hit < stretches_per_round; ++hit) {
      const auto found = std::ranges::upper_bound(
          urn.begin(), urn.end() - 1, (start + static_cast<double>(hit)) * step, {}, &Stretch::weight);
      if (round.empty() || round.back().first != found->first)
        round.push_back({found->first, found->count, 0, found->outlier});
      round.back().weight += step / (found->weight - (found == urn.begin() ? 0 : (found - 1)->weight));
    }
  }
  std::ranges::sort(round, {}, &Stretch::first);
  return round;
}

}  // namespace a2av::replay
