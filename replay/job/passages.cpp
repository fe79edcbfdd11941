// The start-up is played once. The rest of a run that does not fit is cut into strata, and one passage is
// played from each. The figure is that of the rank that took longest over all passages.
#include "replay/job/passages.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "analysis/statistics/estimates.hpp"
#include "core/base/random.hpp"

namespace a2av::replay {
namespace {

constexpr std::size_t usual_strata = 24;
constexpr std::size_t least_passages = 5;
constexpr std::size_t checked_passages = 8;
constexpr std::uint64_t usual_passes = 3;
/// Of a passage, what leads in and what leads out.
constexpr std::int64_t margin_parts = 8;
/// Of the time.
constexpr double share_for_checking = 0.1;
constexpr double share_for_start_up = 0.1;

double seconds_of(std::int64_t time_ns) { return static_cast<double>(time_ns) / 1e9; }

/// A part of an excerpt, in which one passage is played.
struct Stratum {
  Id excerpt = 0;
  ExcerptBounds bounds;
  double stands_for_s = 0;
};

struct Sample {
  double stands_for_s = 0;
  double length_s = 0;
  std::vector<Played> played{};  ///< per condition; empty if there was no time for it
};

/// Of the whole run, without its computing. It errs on the slow side.
double expected_traffic_s(const JobFacts& facts) {
  return facts.totals.bytes * facts.prices.byte / facts.ranks + facts.totals.steps * facts.prices.message;
}

class JobPlay {
 public:
  JobPlay(const JobFacts& facts, const JobOptions& options, const JobHooks& hooks)
      : facts_(facts),
        options_(options),
        hooks_(hooks),
        run_s_(seconds_of(facts.totals.run_ns)),
        byte_s_(facts.prices.byte / facts.ranks),
        random_(options.seed),
        traffic_s_(expected_traffic_s(facts)) {}

  WholeRun run() {
    check();
    const double whole_s = (options_.compute_ratio * run_s_ + traffic_s_) * facts_.conditions;
    if (facts_.excerpts.size() == 1 && whole_s <= hooks_.time_left()) {
      play_whole();
    } else {
      play_passages(whole_s / run_s_);
    }
    return made_;
  }

 private:
  std::vector<Played> play(const Passage& passage, bool timed) {
    std::vector<Played> played(facts_.conditions);
    std::vector<Id> order(played.size());
    std::iota(order.begin(), order.end(), 0);
    random_.shuffle(order);
    for (const Id condition : order) played[condition] = hooks_.play(condition, passage, timed);
    return played;
  }

  /// Cuts the run after `from_ns` into about that many.
  [[nodiscard]] std::vector<Stratum> strata_from(std::int64_t from_ns, std::size_t count) const {
    const std::span<const ExcerptBounds> excerpts = facts_.excerpts;
    std::vector<Stratum> strata;
    const std::int64_t first_ns = excerpts[0].end_ns - from_ns;
    const auto parts = static_cast<std::int64_t>(
        std::ceil(static_cast<double>(count) * seconds_of(first_ns) / (run_s_ - seconds_of(from_ns))));
    for (std::int64_t part = 0; part < parts && first_ns >= parts; ++part) {
      const std::int64_t begin_ns = from_ns + first_ns / parts * part;
      strata.push_back({0, {begin_ns, begin_ns + first_ns / parts}, seconds_of(first_ns / parts)});
    }
    for (Id id = 1; id < excerpts.size(); ++id)
      strata.push_back(
          {id, excerpts[id],
           (run_s_ - seconds_of(excerpts[0].end_ns)) / static_cast<double>(excerpts.size() - 1)});
    return strata;
  }

  Passage passage_in(const Stratum& stratum, double seconds) {
    const std::int64_t room_ns = stratum.bounds.end_ns - stratum.bounds.begin_ns;
    const auto length_ns =
        static_cast<std::int64_t>(std::clamp(1e9 * seconds, 1.0, static_cast<double>(room_ns)));
    const std::int64_t from_ns =
        stratum.bounds.begin_ns +
        static_cast<std::int64_t>(random_.uniform() * static_cast<double>(room_ns - length_ns));
    const std::int64_t margin_ns = length_ns / margin_parts;
    return {stratum.excerpt, from_ns, from_ns + margin_ns, from_ns + length_ns - margin_ns,
            from_ns + length_ns};
  }

  /// It also makes the connections, which the application paid for once.
  void check() {
    const double left_s = hooks_.time_left();
    const double share = share_for_checking * left_s / (traffic_s_ * facts_.conditions);
    if (facts_.excerpts.size() == 1 && !(share < 0.5)) {
      play({}, false);
      traffic_s_ = (left_s - hooks_.time_left()) / facts_.conditions;
      return;
    }
    const std::vector<Stratum> strata = strata_from(0, checked_passages);
    for (const Stratum& stratum : strata) {
      if (hooks_.time_left() < (1 - 2 * share_for_checking) * left_s) break;
      play(passage_in(stratum, std::fmin(share, 1) * run_s_ / static_cast<double>(strata.size())), false);
    }
  }

  void play_whole() {
    std::vector<std::vector<Played>> passes;
    for (double left_s = hooks_.time_left(), pass_s = 0;
         passes.empty() || (passes.size() < std::min(options_.passes.value_or(usual_passes), usual_passes) &&
                            pass_s < left_s);) {
      passes.push_back(play({}, true));
      pass_s = left_s - hooks_.time_left();
      left_s -= pass_s;
    }
    made_.share_of_run = 1;
    for (Id condition = 0; condition < facts_.conditions; ++condition) {
      const auto seconds = [&](const std::vector<Played>& pass) { return pass[condition].own_s; };
      std::ranges::sort(passes, {}, seconds);
      // A disturbance can only lengthen a pass.
      const Played& typical = passes[(passes.size() - 1) / 2][condition];
      made_.runs.push_back(
          {{}, {}, {typical.own_s, seconds(passes.front()), seconds(passes.back())}, typical.in_mpi});
    }
  }

  /// `pace` is what a second of the run is expected to take, under all conditions.
  void play_passages(double pace) {
    const auto start_up_ns = static_cast<std::int64_t>(
        std::clamp(1e9 * share_for_start_up * hooks_.time_left() / pace, 1.0,
                   std::max(1.0, std::min(0.8 * static_cast<double>(facts_.excerpts[0].end_ns),
                                          1e9 * run_s_ / usual_strata))));
    const Sample start_up{seconds_of(start_up_ns), seconds_of(start_up_ns),
                          play({0, 0, 0, start_up_ns, start_up_ns + start_up_ns / margin_parts}, true)};
    const std::vector<Stratum> strata = strata_from(start_up_ns, usual_strata);
    std::vector<Sample> samples(strata.size());
    std::vector<Id> order(strata.size());
    std::iota(order.begin(), order.end(), 0);
    random_.shuffle(order);
    const double first_left_s = hooks_.time_left();
    // The expectation counts as much as a few passages.
    const double prior_s = first_left_s / least_passages;
    double played_s = prior_s / pace;
    for (std::size_t done = 0; done < order.size(); ++done) {
      const double left_s = hooks_.time_left();
      if (left_s <= 0) break;
      const double each_s = left_s / static_cast<double>(order.size() - done + 1);
      const Stratum& stratum = strata[order[done]];
      const Passage passage = passage_in(stratum, each_s * played_s / (prior_s + first_left_s - left_s));
      played_s += seconds_of(passage.to_ns - passage.from_ns);
      samples[order[done]] = {stratum.stands_for_s, seconds_of(passage.timed_to_ns - passage.timed_from_ns),
                              play(passage, true)};
    }
    std::erase_if(samples, [](const Sample& sample) { return sample.played.empty(); });
    if (samples.size() < std::min(least_passages, std::max<std::size_t>(strata.size(), 2))) return;
    made_.share_of_run = start_up.length_s / run_s_;
    for (const Sample& sample : samples) made_.share_of_run += sample.length_s / run_s_;
    for (Id condition = 0; condition < facts_.conditions; ++condition)
      made_.runs.push_back(estimate(condition, start_up, samples));
  }

  /// The passages may have too many of the run's bytes, or miss a rare heavy step. The summary knows all
  /// bytes, so the difference is added at the price of a byte. It is also a doubt, since those bytes may
  /// hide.
  [[nodiscard]] PlayedRun estimate(Id condition, const Sample& start_up,
                                   std::span<const Sample> samples) const {
    const double later_s = run_s_ - start_up.length_s;
    double covered_s = 0;
    for (const Sample& sample : samples) covered_s += sample.stands_for_s;
    std::vector<double> weights;
    std::vector<double> paces;
    PlayedRun run{{}, {}, {}, start_up.played[condition].in_mpi};
    double bytes = start_up.played[condition].bytes;
    for (const Sample& sample : samples) {
      const Played& played = sample.played[condition];
      const double times = weights.emplace_back(sample.stands_for_s * later_s / covered_s) / sample.length_s;
      paces.push_back(played.own_s / sample.length_s);
      bytes += times * played.bytes;
      for (std::size_t part = 0; part < played_parts; ++part) run.in_mpi[part] += times * played.in_mpi[part];
    }
    const double total =
        std::inner_product(weights.begin(), weights.end(), paces.begin(), start_up.played[condition].own_s);
    paces.push_back(start_up.played[condition].own_s);
    paces = hooks_.of_slowest(total, std::move(paces));
    const double start_up_s = paces.back();
    paces.pop_back();
    const Estimate plain = estimate_total_in_order(paces, weights);
    for (std::size_t each = 0; each < paces.size(); ++each)
      paces[each] -= byte_s_ * samples[each].played[condition].bytes / samples[each].length_s;
    const Estimate beside_bytes = estimate_total_in_order(paces, weights);
    const double missed_s = std::max(byte_s_ * (facts_.totals.bytes - bytes), -plain.value / 2);
    const double seconds = start_up_s + plain.value + missed_s;
    const double reach = std::hypot(std::min(reach_of(plain), reach_of(beside_bytes)), missed_s);
    run.seconds = {seconds, std::max(0.0, seconds - reach), seconds + reach};
    return run;
  }

  const JobFacts& facts_;
  const JobOptions& options_;
  const JobHooks& hooks_;
  double run_s_;
  double byte_s_;  ///< what a byte adds to the run, if all ranks send alike
  Random random_;
  double traffic_s_;
  WholeRun made_;
};

}  // namespace

Bytes most_bytes_played(const JobFacts& facts, const JobOptions& options, double left_s) {
  constexpr double preparing_byte_s = 1e-9;
  const double whole_s =
      (options.compute_ratio * seconds_of(facts.totals.run_ns) + expected_traffic_s(facts)) *
      facts.conditions;
  // Checking may find that the traffic takes less.
  if (facts.excerpts.size() == 1 && whole_s <= (1 + 2 * share_for_checking) * left_s) return UINT64_MAX;
  const double bytes =
      left_s / usual_strata / std::max(facts.prices.byte * facts.conditions, preparing_byte_s);
  return std::bit_floor(static_cast<Bytes>(std::clamp<double>(bytes, priced_bytes, 0x1p60)));
}

WholeRun play_job(const JobFacts& facts, const JobOptions& options, const JobHooks& hooks) {
  return JobPlay(facts, options, hooks).run();
}

}  // namespace a2av::replay
