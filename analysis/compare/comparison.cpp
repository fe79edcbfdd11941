#include "analysis/compare/comparison.hpp"

#include <algorithm>
#include <set>

#include "analysis/statistics/ranges.hpp"
#include "core/base/units.hpp"

namespace a2av {
namespace {

using Figure = Estimate (*)(const Case&);
Estimate time_of(const Case& entry) { return entry.time; }
Estimate transfer_of(const Case& entry) { return entry.transfer; }
Estimate wait_of(const Case& entry) { return {entry.wait}; }

bool measured(const Platform& platform, Id id, Figure figure) {
  return std::ranges::all_of(
      platform.launches, [&](const Result& launch) { return !std::isnan(figure(launch.cases[id]).value); });
}

/// The share of a condition's bytes in the cases that `side` picks from `pairs`; of its calls, if it moves
/// none.
double share_of(const Result& result, Id condition, std::span<const CasePair> pairs, Id CasePair::*side) {
  const bool moves_bytes =
      std::ranges::any_of(result.patterns, [](const PatternSummary& pattern) { return pattern.bytes > 0; });
  const auto traffic = [&](const Case& entry) {
    return static_cast<double>(entry.weight) *
           (moves_bytes ? static_cast<double>(result.patterns[entry.pattern].bytes) : 1);
  };
  double all = 0;
  double matched = 0;
  for (const Case& entry : result.cases) all += entry.condition == condition ? traffic(entry) : 0;
  for (const CasePair& pair : pairs) matched += traffic(result.cases[pair.*side]);
  return matched / all;
}

std::set<std::uint64_t> identities_in(const Result& result) {
  std::set<std::uint64_t> identities;
  for (const PatternSummary& pattern : result.patterns) identities.insert(pattern.identity);
  return identities;
}

bool on_one_platform(const Result& a, const Result& b) {
  return !a.model() && !b.model() && a.library() == b.library() && !a.hosts.empty() &&
         std::ranges::is_permutation(a.hosts, b.hosts);
}

class Comparer {
 public:
  Comparer(const Platform& baseline, const Platform& other, double threshold)
      : baseline_(baseline),
        other_(other),
        a_(baseline.first()),
        b_(other.first()),
        threshold_(threshold),
        conditions_(pair_conditions(a_, b_)) {
    result_.threshold = threshold;
    result_.predicted = a_.model() || b_.model();
    if (is_of_application()) probe_error_ = error_of_probes((a_.capture() ? a_ : b_).capture()->coldness);
  }

  Comparison run(std::optional<Match> match) {
    const auto pairs_by = [&](Match by) { return pair_cases(a_, b_, conditions_[0], by); };
    const bool origin_covers_more =
        !match && pairs_by(Match::origin).size() > pairs_by(Match::content).size();
    result_.match = match.value_or(origin_covers_more ? Match::origin : Match::content);
    const std::vector<CasePair> matched = pairs_by(result_.match);
    if (matched.empty()) {
      fail("{} and {} have no pattern in common by {}; --match position pairs them in order", baseline_.name,
           other_.name, match ? name_in(match_names, *match) : "content or origin");
    }
    result_.of_transfer = (a_.capture() || b_.capture()) && !usable(matched, transfer_of).empty();
    figure_ = result_.of_transfer ? transfer_of : time_of;
    const std::vector<CasePair> pairs = usable(matched, figure_);
    if (pairs.empty())
      fail("{} and {} have no case in common that both measured", baseline_.name, other_.name);

    note_coverage(pairs);
    shared_ = result_.complete && ratio_of_predictions(a_, conditions_[0].baseline, b_, conditions_[0].other);
    result_.total = with_range(total_ratio(pairs, figure_), conditions_[0]);
    if (is_of_application()) {
      const Estimate& ratio = result_.total.ratio;
      const Estimate replayed = a_.capture() ? ratio : inverse(ratio);
      result_.agreement = {replayed, on_one_platform(a_, b_), verdict_of(replayed, agreement_threshold),
                           std::sqrt(2) * std::log(probe_error_.high) > std::log(ratio.high / ratio.value)};
    }
    result_.wait = total_ratio(pairs, wait_of);
    if (a_.trace_identity == b_.trace_identity) {
      const Ratio spent = ratio_of([&](const Result& launch, Id CasePair::*side) {
        return spent_under(launch, launch.cases[pairs[0].*side].condition).time;
      });
      result_.spent = with_range(spent, conditions_[0]);
    }
    for (const ConditionPair condition : conditions_) add_condition(condition);
    if (result_.totals.size() == 1) result_.totals.clear();
    result_.differences = differences_between(a_, b_);
    note_likeness(matched);
    if (result_.unlike.empty()) add_sweep_and_job();
    note_options();
    note_method(pairs, origin_covers_more);
    for (const Platform* platform : {&baseline_, &other_}) note_launches(*platform);
    return std::move(result_);
  }

 private:
  [[nodiscard]] bool is_of_application() const {
    return !a_.capture() != !b_.capture() && a_.trace_identity == b_.trace_identity;
  }

  /// What two predictions have in common cancels. A result holds what that takes only for whole conditions.
  [[nodiscard]] Ratio with_range(Ratio total, ConditionPair conditions) const {
    const auto range = ratio_of_predictions(a_, conditions.baseline, b_, conditions.other);
    if (!shared_ || !range) return total;
    const double scale = total.ratio.value / range->value;
    total.ratio = {total.ratio.value, scale * range->low, scale * range->high};
    total.verdict = verdict_of(total.ratio, threshold_);
    return total;
  }

  [[nodiscard]] std::vector<CasePair> usable(std::vector<CasePair> pairs, Figure figure) const {
    std::erase_if(pairs, [&](CasePair pair) {
      return !measured(baseline_, pair.baseline, figure) || !measured(other_, pair.other, figure);
    });
    return pairs;
  }

  template <class OfLaunch>
  [[nodiscard]] Ratio ratio_of(OfLaunch of_launch) const {
    std::vector<Estimate> ours;
    std::vector<Estimate> theirs;
    for (const Result& launch : baseline_.launches) ours.push_back(of_launch(launch, &CasePair::baseline));
    for (const Result& launch : other_.launches) theirs.push_back(of_launch(launch, &CasePair::other));
    // A prediction has its range, and no launches to differ.
    const auto side = [&](const Result& result, std::span<const Estimate> figures) {
      return shared_ ? Estimate{figures[0].value} : result.model() ? figures[0] : across_launches(figures);
    };
    const Estimate ratio = result_.predicted ? ratio_of_estimates(side(a_, ours), side(b_, theirs))
                                             : ratio_of_estimates(probe_error_, estimate_ratio(ours, theirs));
    return {geometric_mean(ours), geometric_mean(theirs), ratio, verdict_of(ratio, threshold_)};
  }

  /// Both sides take the baseline's weights, so that a longer run is not a slower one.
  [[nodiscard]] Ratio total_ratio(std::span<const CasePair> pairs, Figure figure) const {
    return ratio_of([&](const Result& launch, Id CasePair::*side) {
      std::vector<WeightedTime> parts;
      for (const CasePair& pair : pairs) {
        const Case& entry = launch.cases[pair.*side];
        parts.push_back(
            {launch.patterns[entry.pattern].group, a_.cases[pair.baseline].weight, figure(entry)});
      }
      return total_of(launch.groups, parts);
    });
  }

  void add_condition(ConditionPair condition) {
    std::map<Id, std::vector<CasePair>> by_point;
    for (const CasePair pair : usable(pair_cases(a_, b_, condition, result_.match), figure_)) {
      by_point[a_.patterns[a_.cases[pair.baseline].pattern].point].push_back(pair);
      // A cohort's figure counts in the totals, but is no measurement of this case.
      if (a_.cases[pair.baseline].samples == 0 || b_.cases[pair.other].samples == 0) continue;
      const Ratio ratio = ratio_of([&](const Result& launch, Id CasePair::*side) {
        const Case& entry = launch.cases[pair.*side];
        const bool has_interval = entry.has_own_interval() && (entry.samples > 1 || launch.model());
        return has_interval ? figure_(entry) : Estimate{figure_(entry).value};
      });
      result_.cases.push_back({pair.baseline, pair.other, ratio});
    }
    for (const auto& [point, pairs] : by_point) {
      const std::string name = condition_name(a_, condition.baseline) + " " + point_name(a_.sweep, point);
      const Ratio total = total_ratio(pairs, figure_);
      result_.totals.push_back(
          {std::string(trim(name)), by_point.size() == 1 ? with_range(total, condition) : total});
    }
  }

  void add_sweep_and_job() {
    if (baseline_.slowdowns && other_.slowdowns && a_.sweep == b_.sweep)
      result_.slowdowns = compare_slowdowns(*baseline_.slowdowns, *other_.slowdowns, threshold_);
    if (!baseline_.has_run() || !other_.has_run() || !same_trace(a_, b_)) return;
    const Estimate& ours = baseline_.whole_run->runs[0].seconds;
    const Estimate& theirs = other_.whole_run->runs[0].seconds;
    const Estimate ratio = ratio_of_estimates(ours, theirs);
    result_.whole_runs = {ours.value, theirs.value, ratio, verdict_of(ratio, threshold_)};
  }

  void note_likeness(std::span<const CasePair> matched) {
    if (a_.ranks != b_.ranks)
      result_.unlike.push_back(
          fmt::format("it ran on {}, and the baseline on {}", count_of(b_.ranks, "rank"), a_.ranks));
    double ours = 0;
    double theirs = 0;
    bool same_patterns = identities_in(a_) == identities_in(b_);
    for (const CasePair pair : matched) {
      const PatternSummary& own = a_.patterns[a_.cases[pair.baseline].pattern];
      const PatternSummary& partner = b_.patterns[b_.cases[pair.other].pattern];
      const auto weight = static_cast<double>(a_.cases[pair.baseline].weight);
      ours += weight * static_cast<double>(own.bytes);
      theirs += weight * static_cast<double>(partner.bytes);
      same_patterns = same_patterns && own.identity == partner.identity;
    }
    if (ours > 0 && std::abs(theirs / ours - 1) >= 0.001) {
      const std::string share = format_percent(theirs / ours);
      result_.unlike.push_back(fmt::format("it moved {} of the baseline's bytes", share));
      result_.differences.push_back({"share of bytes", fmt::format("100% ({})", format_bytes(ours)),
                                     fmt::format("{} ({})", share, format_bytes(theirs))});
    }
    if (!same_patterns && result_.unlike.empty())
      result_.unlike.emplace_back("its patterns are not the baseline's");
    // Two runs of one job may differ in a few messages.
    if (a_.trace_identity == b_.trace_identity && !same_trace(a_, b_) &&
        !(std::abs(b_.rest_bytes - a_.rest_bytes) <= 0.01 * a_.rest_bytes))
      result_.unlike.emplace_back(
          "it is of another capture, which has the same calls and other traffic beside them");
    if (const std::string difference = method_difference(a_, b_); !difference.empty())
      result_.unlike.push_back("one side is of an earlier release, which " + difference);
  }

  void note_options() {
    const ConditionNames& ours = a_.conditions[conditions_[0].baseline];
    const ConditionNames& theirs = b_.conditions[conditions_[0].other];
    for (const auto& [platform, id] :
         {std::pair(&baseline_, conditions_[0].baseline), std::pair(&other_, conditions_[0].other)}) {
      const Result& result = platform->first();
      if (conditions_.size() == 1 && result.conditions.size() > 1)
        result_.chosen.push_back({platform->name, condition_name(result, id)});
    }
    using Option = std::pair<const char*, std::string ConditionNames::*>;
    for (const auto& [flag, field] :
         {Option{"--exchange", &ConditionNames::exchange}, Option{"--placement", &ConditionNames::placement},
          Option{"--arrival", &ConditionNames::arrival}, Option{"--buffers", &ConditionNames::buffers}}) {
      if (ours.*field != theirs.*field) result_.differences.push_back({flag, ours.*field, theirs.*field});
    }
  }

  void note_coverage(std::span<const CasePair> pairs) {
    result_.baseline_share = share_of(a_, conditions_[0].baseline, pairs, &CasePair::baseline);
    result_.other_share = share_of(b_, conditions_[0].other, pairs, &CasePair::other);
    result_.complete = pairs.size() * a_.conditions.size() == a_.cases.size() &&
                       pairs.size() * b_.conditions.size() == b_.cases.size();
    if (!result_.complete) {
      warn("the match is partial: it covers {} of the traffic of {} and {} of that of {}",
           format_percent(result_.baseline_share), baseline_.name, format_percent(result_.other_share),
           other_.name);
    }
  }

  void note_method(std::span<const CasePair> pairs, bool by_origin_unasked) {
    const auto any_differ = [&](auto field) {
      return std::ranges::any_of(pairs, [&](CasePair pair) {
        return a_.cases[pair.baseline].*field != b_.cases[pair.other].*field;
      });
    };
    if (by_origin_unasked)
      warn("the patterns differ in content, and are matched by the pattern that they come from");
    if (any_differ(&Case::weight)) warn("the weights differ, and the baseline's are used for both");
    if (any_differ(&Case::form)) warn("some patterns were called in different forms");
    if ((a_.capture() || b_.capture()) && !result_.of_transfer) {
      warn(
          "transfer times are unknown or withheld, so whole times are compared, and the application's "
          "include its waiting");
    }
    std::vector<std::string> single;
    for (const Platform* platform : {&baseline_, &other_}) {
      if (platform->launches.size() == 1 && !platform->first().model()) single.push_back(platform->name);
    }
    result_.of_single_launches = single.size() == 2 || (single.size() == 1 && result_.predicted);
    if (result_.of_single_launches) {
      warn(
          "{} one launch, and launches are known to differ by a factor of {}, so the interval reaches that "
          "far",
          single.size() == 2 ? "each side is" : single[0] + " is", launch_spread);
    } else if (single.size() == 1) {
      warn("{} is one launch, and is taken to vary between launches as the other side does", single[0]);
    }
  }

  void note_launches(const Platform& platform) {
    if (const ByModel* model = platform.first().model())
      warn("{} is simulated, not measured ({})", platform.name, model->description);
    if (const Drawn* drawn = platform.first().drawn(); drawn && drawn->share_of_calls < 1)
      warn("{} is estimated from {} of the calls, which its interval allows for", platform.name,
           format_percent(drawn->share_of_calls));
    if (!platform.complete()) {
      result_.complete = false;
      warn("{} is incomplete", platform.name);
    }
    if (std::ranges::any_of(platform.launches, &Result::oversubscribed)) {
      warn("{} ran more ranks than cores, so its times are mostly the scheduler's", platform.name);
    }
    for (std::size_t i = 0; const Ratio& standing : platform.standings) {
      const Result& launch = platform.launches[i++];
      if (standing.stands_out())
        warn("{} stands out among the launches of {}: {}, where {} is usual", launch.folder, platform.name,
             format_time(standing.other), format_time(standing.baseline));
    }
    for (const Result& launch : platform.launches) {
      const auto differences = differences_between(platform.first(), launch);
      if (differences.empty()) continue;
      warn("the launches of {} differ among themselves in {}", platform.name, differences[0].what);
      break;
    }
  }

  template <class... Args>
  void warn(fmt::format_string<Args...> format, Args&&... args) {
    result_.warnings.push_back(fmt::format(format, std::forward<Args>(args)...));
  }

  const Platform& baseline_;
  const Platform& other_;
  const Result& a_;
  const Result& b_;
  double threshold_;
  std::vector<ConditionPair> conditions_;
  Estimate probe_error_{1, 1, 1};
  bool shared_ = false;  ///< both were simulated whole, with the same parameter sets
  Figure figure_ = time_of;
  Comparison result_;
};

}  // namespace

Comparison compare(const Platform& baseline, const Platform& other, std::optional<Match> match,
                   double threshold) {
  return Comparer(baseline, other, threshold).run(match);
}

std::optional<Comparison> try_compare(const Platform& baseline, const Platform& other,
                                      std::optional<Match> match, double threshold) try {
  return compare(baseline, other, match, threshold);
} catch (const Error&) {
  return std::nullopt;
}

std::vector<Ranked> platform_ranking(std::span<const Platform> platforms, double threshold) {
  std::vector<std::string> names;
  for (const Platform& platform : platforms) names.push_back(platform.name);
  const auto ratio_of = [&](std::size_t first, std::size_t second) -> std::optional<Estimate> {
    const Platform& ours = platforms[first];
    const Platform& theirs = platforms[second];
    if (!ours.first().capture() != !theirs.first().capture() || !ours.outcomes != !theirs.outcomes)
      return std::nullopt;
    const auto comparison = try_compare(ours, theirs, std::nullopt, threshold);
    return comparison && comparison->unlike.empty() ? std::optional(comparison->total.ratio) : std::nullopt;
  };
  return ranking_of(names, ratio_of, 3, threshold);
}

int gate_status(std::span<const Comparison> comparisons, double limit) {
  int status = 0;
  for (const Comparison& each : comparisons) {
    status = worse_status(status, each.unlike.empty() ? gate_status(each.total.ratio, limit) : 4);
    if (!each.complete) status = worse_status(status, 4);
  }
  return status;
}

}  // namespace a2av
