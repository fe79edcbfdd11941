#include "analysis/profile/findings.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/explain/causes.hpp"

namespace a2av {
namespace {

constexpr double notable_saving = 0.05;
/// Of the time, or of the bytes.
constexpr double notable_part = 0.1;
/// Where the busiest rank moves less, the number of messages decides the time, and not their bytes.
constexpr double least_bytes_for_imbalance = 16 << 10;

double imbalance_in(const PatternProfile& pattern) {
  return std::max(pattern.metrics.send_imbalance, pattern.metrics.recv_imbalance);
}
double imbalance_in(const CohortProfile& cohort) { return cohort.imbalance; }
double bytes_per_rank(const PatternProfile& pattern) {
  return static_cast<double>(pattern.metrics.bytes) / pattern.metrics.ranks;
}
double bytes_per_rank(const CohortProfile& cohort) {
  return static_cast<double>(cohort.most_bytes) / cohort.ranks;
}

/// The one whose imbalance may cost most, if any is notable.
template <class Part>
Id most_uneven(const std::vector<Part>& parts) {
  Id found = no_id;
  double most = notable_saving;
  for (Id id = 0; id < parts.size(); ++id) {
    const Part& part = parts[id];
    const double imbalance = imbalance_in(part);
    const double loss =
        (std::isnan(part.time_share) ? part.byte_share : part.time_share) * (1 - 1 / imbalance);
    if (imbalance < notable_imbalance || imbalance * bytes_per_rank(part) < least_bytes_for_imbalance ||
        loss < most)
      continue;
    found = id;
    most = loss;
  }
  return found;
}

void find_elsewhere(const Trace& trace, const Cost& cost, std::vector<Finding>& findings) {
  for (Id id = 0; id < trace.tallies.size(); ++id) {
    const Tally& tally = trace.tallies[id];
    const double seconds = static_cast<double>(tally.time_ns) / 1e9;
    if (seconds <= cost.spent || seconds < least_share_of_run * cost.run) continue;
    findings.push_back(
        {tally.wait_ns.value_or(0) > tally.time_ns / 2 ? Cause::waiting_elsewhere : Cause::time_elsewhere,
         seconds / std::fmax(cost.spent, 0),
         {},
         id});
  }
}

void find_in_traffic(const Trace& trace, const Profile& profile,
                     const std::optional<PredictedSavings>& savings, std::vector<Finding>& findings) {
  const auto share = [&](Bytes part) {
    return static_cast<double>(part) / static_cast<double>(profile.total_bytes);
  };
  // The model has the last word. Without it, what the traffic suggests stands, with no figure.
  const auto add = [&](Cause cause, Estimate PredictedSavings::*field, Id subject = no_id) {
    const Estimate predicted = savings ? *savings.*field : Estimate();
    const bool matters = !(predicted.value * profile.cost.share_of_run() < least_saving_of_run);
    if (!savings || (predicted.value >= notable_saving && predicted.low > 0 && matters))
      findings.push_back({cause, predicted.value, predicted, subject});
  };
  // Page faults were counted, so they stand even where the fit cannot tell their cost from that of copying.
  if (maps_buffers_anew(trace, profile.page_faults)) {
    const Estimate predicted = savings ? savings->page_faults : Estimate();
    findings.push_back({Cause::page_faults, predicted.value, predicted});
  }
  if (savings) add(Cause::algorithm, &PredictedSavings::all_at_once);
  if (const Id uneven = profile.varied ? most_uneven(profile.cohorts) : most_uneven(profile.patterns);
      uneven != no_id)
    add(Cause::imbalance, &PredictedSavings::balance, uneven);
  if (share(profile.off_node.value_or(0)) >= notable_part) add(Cause::off_node, &PredictedSavings::network);
  // A rank's fair part of an even exchange is no finding.
  if (share(profile.to_self) > 0.6) findings.push_back({Cause::to_self});
  // A phase or a neighbourhood collective leaves out the other ranks already.
  const auto heaviest = std::ranges::find(trace.calls, profile.patterns[0].id, &Call::pattern);
  if (!savings && profile.patterns[0].metrics.sparsity >= 0.8 && !heaviest->form.neighbor)
    findings.push_back({Cause::empty_cells});
}

/// `spent` is what the all-to-all calls took, or 0 where these come before all that is said of them.
void find_delays_that_cost(const Waits& waits, double spent, std::vector<Finding>& findings) {
  std::array costs{std::pair(waits.lasting, Cause::late_rank), std::pair(waits.noise, Cause::noise),
                   std::pair(waits.turns, Cause::turns)};
  std::ranges::sort(costs, std::greater());
  for (const auto& [seconds, cause] : costs) {
    // Ranks that a slow link has put out of step take turns a little, too.
    if (seconds >= (cause == Cause::turns ? 2 * notable_part : notable_saving) * waits.run)
      findings.push_back({cause, seconds / std::fmax(spent, 0)});
  }
}

/// The experiment of --explain that has the same remedy.
std::string_view remedy_for(const Finding& finding) {
  switch (finding.cause) {
    case Cause::algorithm: return "exchange";
    case Cause::page_faults: return "buffers";
    case Cause::off_node: return "links";
    case Cause::late_ranks: return "arrival";
    default: return "imbalance";
  }
}

}  // namespace

Findings findings_of(const Trace& trace, const Profile& profile, std::optional<PredictedSavings> savings,
                     const Waits& waits) {
  if (profile.cost.shared_cores) return {{{Cause::shared_cores}}, std::nullopt, 1};
  std::vector<Finding> findings;
  const bool matter = !trace.calls.empty() && !is_sliver(profile.cost);
  find_delays_that_cost(waits, matter ? profile.cost.spent : 0, findings);
  const bool has_late_rank = std::ranges::count(findings, Cause::late_rank, &Finding::cause) > 0;
  if (!trace.calls.empty()) {
    if (!matter) findings.push_back({Cause::sliver, INFINITY});
    find_elsewhere(trace, profile.cost, findings);
  }
  if (matter) {
    if (profile.waiting_share >= notable_part && !has_late_rank)
      findings.push_back({Cause::late_ranks, profile.waiting_share});
    if (profile.total_bytes == 0) findings.push_back({Cause::no_bytes});
    if (profile.total_bytes > 0) find_in_traffic(trace, profile, savings, findings);
  }
  std::ranges::stable_sort(findings, std::greater(),
                           [](const Finding& finding) { return std::fmax(finding.saving, 0); });
  const auto saving_of = [](const Finding& finding) {
    return finding.cause == Cause::late_ranks ? Estimate{finding.saving, finding.saving, finding.saving}
                                              : finding.predicted;
  };
  const std::size_t tied = bring_ties_forward(findings, saving_of, remedy_for);
  return {std::move(findings), std::move(savings), tied};
}

}  // namespace a2av
