#include "analysis/score/score.hpp"

#include <algorithm>
#include <set>

#include "analysis/hosts/rates.hpp"
#include "core/base/files.hpp"
#include "core/base/units.hpp"

namespace a2av::suite {
namespace {

using Causes = std::vector<std::string>;

Speed speed_of(std::span<const Estimate> baseline, std::span<const Estimate> other, double threshold) {
  const Estimate ratio = estimate_ratio(baseline, other);
  return {inverse(ratio), verdict_of(ratio, threshold)};
}

void add_once(Causes& causes, std::string cause) {
  if (std::ranges::count(causes, cause) == 0) causes.push_back(std::move(cause));
}

/// What is wrong with one launch's trace, or nothing.
std::string traffic_problem(const Result& launch, Rank ranks, std::uint64_t traffic) {
  if (launch.ranks != ranks) return fmt::format("ran on {}", count_of(launch.ranks, "rank"));
  const TraceSource& source = launch.source;
  if (source.identity == 0) return "was not launched by `a2av suite run`";
  if (source.scale_bytes != 1) return fmt::format("ran with --scale-bytes {:g}", source.scale_bytes);
  if (source.rescaled) return fmt::format("was rescaled from {}", count_of(source.ranks, "rank"));
  return source.identity == traffic ? "" : "replayed another trace";
}

void check_options(const Result& launch, const Member& member, Causes& causes) {
  if (launch.model()) add_once(causes, "was simulated");
  if (launch.replay() && !launch.replay()->payload_checked)
    add_once(causes, "did not check every pattern's payload");
  if (launch.mode != "patterns") add_once(causes, "ran with --mode " + launch.mode);
  if (launch.explanation) return add_once(causes, "ran with --explain");
  for (const ConditionNames& condition : launch.conditions) {
    if (condition.exchange != "alltoallv") add_once(causes, "ran with --exchange " + condition.exchange);
    if (condition.placement != placement_of(member))
      add_once(causes, "ran with --placement " + condition.placement);
    if (condition.arrival != "together") add_once(causes, "ran with --arrival " + condition.arrival);
    if (condition.buffers != "rewritten") add_once(causes, "ran with --buffers " + condition.buffers);
  }
}

/// Checks one side against the suite, and against the baseline where the suite leaves things open.
class Audit {
 public:
  Audit(const Manifest& sent, const SuiteResults& baseline, const SuiteResults& side)
      : sent_(sent), baseline_(baseline), side_(side) {}

  /// The entry, if nothing is wrong with it.
  const Entry* checked(const Member& member, Rank ranks) {
    const Entry* entry = side_.find(member.name, ranks);
    const Causes causes = causes_of(member, ranks, entry);
    for (const std::string& cause : causes) members_by_cause_[{ranks, cause}].push_back(member.name);
    return causes.empty() ? entry : nullptr;
  }

  /// Members with the same problem share a line.
  void add_problems(std::vector<std::string>& problems) const {
    for (const auto& [key, members] : members_by_cause_) {
      const bool all = members.size() == sent_.members.size() && members.size() > 1;
      add_once(problems,
               fmt::format("{}: {} on {}: {}", side_.path, all ? "every member" : join(members, ", "),
                           count_of(key.first, "rank"), key.second));
    }
  }

 private:
  [[nodiscard]] Causes causes_of(const Member& member, Rank ranks, const Entry* entry) const {
    if (entry == nullptr || (entry->platform.launches.empty() && entry->unreadable.empty()))
      return {"missing"};
    if (!side_.record.manifest.find(member.name)->has_traffic_of(member))
      return {"its kit had another trace"};
    Causes causes = entry->unreadable;
    const std::vector<Result>& launches = entry->platform.launches;
    if (launches.size() < *sent_.requirements.launches && causes.empty())
      causes.push_back(
          fmt::format("only {} of {}", launches.size(), count_of(*sent_.requirements.launches, "launch")));
    const std::uint64_t traffic = traffic_of(side_, *entry);
    std::set<std::pair<std::string, double>> seen;
    for (const Result& launch : launches) {
      if (std::string cause = traffic_problem(launch, ranks, traffic); !cause.empty())
        add_once(causes, cause);
      check_options(launch, member, causes);
      if (const Entry* model = baseline_.find(member.name, ranks);
          model != nullptr && !model->platform.launches.empty() &&
          launch.memory != model->platform.first().memory)
        add_once(causes, fmt::format("ran with --memory {}, and the baseline did not",
                                     name_in(memory_names, launch.memory)));
      if (launch.ranks == ranks) check_layout(launch, *entry, causes);
      if (!path_exists(launch.folder + "/samples.csv")) add_once(causes, "a launch lacks its samples.csv");
      if (!seen.emplace(launch.date, condition_totals(launch)[0].value).second)
        add_once(causes, "a launch is a copy of another");
    }
    if (const std::uint64_t theirs = traffic_of(baseline_, *entry);
        causes.empty() && theirs != 0 && theirs != traffic &&
        baseline_.record.manifest.find(member.name) != nullptr &&
        baseline_.record.manifest.find(member.name)->has_traffic_of(member))
      causes.emplace_back("its traffic is not the baseline's");
    return causes;
  }

  void check_layout(const Result& launch, const Entry& entry, Causes& causes) const {
    const std::optional<Rank>& per_node = sent_.requirements.ranks_per_node;
    const Entry* model = baseline_.find(entry.member, entry.ranks);
    if (per_node && std::ranges::max(ranks_by_host(launch)) != std::min(*per_node, entry.ranks)) {
      add_once(causes, fmt::format("ran on {}, not with {} per node", layout_text(launch),
                                   count_of(*per_node, "rank")));
    } else if (model != nullptr && !model->platform.launches.empty() &&
               model->platform.first().ranks == entry.ranks &&
               layout_text(launch) != layout_text(model->platform.first())) {
      add_once(causes, fmt::format("other ranks per node: {}, and the baseline has {}", layout_text(launch),
                                   layout_text(model->platform.first())));
    }
  }

  static std::uint64_t traffic_of(const SuiteResults& side, const Entry& entry) {
    const auto found = side.record.traffic.find(entry_name(entry.member, entry.ranks));
    return found == side.record.traffic.end() ? 0 : found->second;
  }

  const Manifest& sent_;
  const SuiteResults& baseline_;
  const SuiteResults& side_;
  std::map<std::pair<Rank, std::string>, std::vector<std::string>> members_by_cause_;
};

/// Each round's weighted geometric mean. Entries of one round share the machine's moods, so the interval
/// comes from how whole rounds differ.
class RoundMeans {
 public:
  void add(std::span<const Estimate> launches, double weight) {
    means_.resize(means_.empty() ? launches.size() : std::min(means_.size(), launches.size()), {1, 1, 1});
    for (std::size_t round = 0; round < means_.size(); ++round) {
      for (const auto field : {&Estimate::value, &Estimate::low, &Estimate::high})
        means_[round].*field *= std::pow(launches[round].*field, weight);
    }
  }
  [[nodiscard]] std::span<const Estimate> means() const { return means_; }

 private:
  std::vector<Estimate> means_;
};

void note_side(const SuiteResults& side, std::size_t rounds, std::vector<std::string>& warnings) {
  if (rounds == 1)
    add_once(warnings, side.path + " has one launch of each, so its spread between launches is unknown");
  for (const LinkCheck& check : side.link_checks) {
    if (check.oversubscribed)
      add_once(warnings, side.path + " ran more ranks than cores, so its times are mostly the scheduler's");
    for (const SlowHost& slow : host_figures(check).slow)
      add_once(warnings, fmt::format("{} ran with a slow host, {}; `a2av info {}` shows it", side.path,
                                     check.hosts[slow.host], check.folder));
  }
}

Manifest suite_as_sent(const SuiteResults& baseline, const Manifest* kit) {
  Manifest sent = kit == nullptr ? baseline.record.manifest : *kit;
  if (sent.requirements.ranks.empty()) sent.requirements.ranks = baseline.record.manifest.requirements.ranks;
  if (sent.requirements.ranks.empty()) fail("{} names no rank counts", baseline.path);
  if (!sent.requirements.launches) sent.requirements.launches = baseline.launches();
  return sent;
}

Score score_of(const Manifest& sent, const SuiteResults& baseline, const SuiteResults& other,
               double threshold) {
  const std::set<std::string>& uncounted = baseline.record.uncounted;
  const auto weight_of = [&](const Member& member, Rank ranks) {
    // On one rank, say, none would be left.
    const bool counts = !uncounted.contains(entry_name(member.name, ranks)) ||
                        uncounted.size() >= sent.members.size() * sent.requirements.ranks.size();
    return counts ? member.weight : 0;
  };
  double weights = 0;
  for (const Member& member : sent.members) {
    for (const Rank ranks : sent.requirements.ranks) weights += weight_of(member, ranks);
  }
  Score score;
  score.path = other.path;
  Audit our_audit(sent, baseline, baseline);
  Audit their_audit(sent, baseline, other);
  RoundMeans our_rounds;
  RoundMeans their_rounds;
  for (const Member& member : sent.members) {
    for (const Rank ranks : sent.requirements.ranks) {
      EntryScore& entry =
          score.entries.emplace_back(EntryScore{member.name, ranks, weight_of(member, ranks) / weights});
      const Entry* ours = our_audit.checked(member, ranks);
      const Entry* theirs = their_audit.checked(member, ranks);
      if (ours == nullptr || theirs == nullptr) continue;
      const std::vector<Estimate> our_totals = ours->platform.launch_totals;
      const std::vector<Estimate> their_totals = theirs->platform.launch_totals;
      entry.baseline_s = ours->platform.total.value;
      entry.other_s = theirs->platform.total.value;
      entry.speed = speed_of(our_totals, their_totals, threshold);
      our_rounds.add(our_totals, entry.weight);
      their_rounds.add(their_totals, entry.weight);
      for (const Difference& difference :
           differences_between(ours->platform.first(), theirs->platform.first())) {
        if (std::ranges::count(score.differences, difference.what, &Difference::what) == 0)
          score.differences.push_back(difference);
      }
    }
  }
  if (!baseline.link_checks.empty() && !other.link_checks.empty()) {
    score.links = link_difference(baseline.link_checks.back(), other.link_checks.back());
    if (score.links) score.differences.insert(score.differences.begin(), *score.links);
  }
  our_audit.add_problems(score.problems);
  their_audit.add_problems(score.problems);
  if (score.valid()) score.speed = speed_of(our_rounds.means(), their_rounds.means(), threshold);
  note_side(baseline, our_rounds.means().size(), score.warnings);
  note_side(other, their_rounds.means().size(), score.warnings);
  return score;
}

}  // namespace

int Score::gate_status(double limit) const {
  return valid() ? a2av::gate_status(inverse(speed.value), limit) : 4;
}

Scores scores_of(std::span<const SuiteResults> all, const Manifest* kit, double threshold) {
  Scores scores{suite_as_sent(all[0], kit), all[0].path, threshold};
  std::vector<std::string> names;
  for (const SuiteResults& results : all) names.push_back(results.path);
  for (const SuiteResults& other : all.subspan(1))
    scores.sides.push_back(score_of(scores.sent, all[0], other, threshold));
  const auto ratio_of = [&](std::size_t first, std::size_t second) {
    const Score score = score_of(scores.sent, all[first], all[second], threshold);
    return score.valid() ? std::optional(inverse(score.speed.value)) : std::nullopt;
  };
  scores.ranking = ranking_of(names, ratio_of, 3, threshold);
  return scores;
}

}  // namespace a2av::suite
