#include "report/text/findings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/units.hpp"

namespace a2av {
namespace {

using Findings = std::vector<std::string>;

/// Patterns below this share of the bytes are too small to be worth a finding.
constexpr double notable_share = 0.02;
constexpr double notable_imbalance = 1.25;

double share(Bytes part, Bytes whole) { return static_cast<double>(part) / static_cast<double>(whole); }

/// The notable pattern for which `figure` is largest.
template <class Figure>
const PatternProfile& most(const Profile& profile, Figure figure) {
  return *std::ranges::max_element(profile.patterns, {}, [&](const PatternProfile& pattern) {
    return pattern.byte_share >= notable_share || &pattern == profile.patterns.data()
               ? figure(pattern.metrics)
               : 0.0;
  });
}

void find_imbalance(const Profile& profile, Findings& findings) {
  const PatternProfile& sends =
      most(profile, [](const PatternMetrics& metrics) { return metrics.send_imbalance; });
  const PatternProfile& receives =
      most(profile, [](const PatternMetrics& metrics) { return metrics.recv_imbalance; });
  const auto report = [&](const PatternProfile& pattern, std::string_view verb, double imbalance) {
    if (imbalance < notable_imbalance) return;
    findings.push_back(fmt::format(
        "In pattern {}, {} {} to {}, and the busiest rank {} {:.1f} times the mean.", pattern.id,
        count_of(pattern.metrics.senders, "rank"), pattern.metrics.senders == 1 ? "sends" : "send",
        format_count(pattern.metrics.receivers), verb, imbalance));
  };
  report(sends, "sends", sends.metrics.send_imbalance);
  report(receives, "receives", receives.metrics.recv_imbalance);
  if (findings.empty()) {
    findings.push_back(fmt::format(
        "The ranks are balanced: in the heavy patterns none moves more than {:.2f} times the mean.",
        std::max(sends.metrics.send_imbalance, receives.metrics.recv_imbalance)));
  }
  const PatternProfile& nodes = most(
      profile, [](const PatternMetrics& metrics) { return metrics.nodes ? metrics.nodes->imbalance : 0.0; });
  if (nodes.metrics.nodes && nodes.metrics.nodes->imbalance >= notable_imbalance) {
    findings.push_back(
        fmt::format("In pattern {}, the busiest node carries {:.1f} times the mean of off-node bytes.",
                    nodes.id, nodes.metrics.nodes->imbalance));
  }
}

void find_traffic(const Profile& profile, Findings& findings) {
  if (const double sparsity = profile.patterns[0].metrics.sparsity; sparsity >= 0.8) {
    findings.push_back(fmt::format(
        "{} of the heaviest pattern's cells are empty, and MPI libraries differ in what those cost.",
        format_percent(sparsity)));
  }
  if (share(profile.to_self, profile.total_bytes) > 0.5) {
    findings.push_back(fmt::format("{} of the bytes go from a rank to itself.",
                                   format_percent(share(profile.to_self, profile.total_bytes))));
  }
}

void find_waiting(const Trace& trace, const Profile& profile, Findings& findings) {
  if (profile.total.wait > profile.total.transfer) {
    findings.push_back(fmt::format(
        "Ranks wait {} for the last to arrive, against {} of transfer: the network is not the main cost.",
        format_time(profile.total.wait), format_time(profile.total.transfer)));
  }
  const auto report = [&](const std::vector<Lateness>& entries, auto name_of) {
    const std::vector<Id> order = most_often_last(entries);
    if (order.empty() || entries.size() < 2) return;
    const Lateness& worst = entries[order[0]];
    const double often = share(worst.last, worst.ordered_calls);
    if (often < std::max(0.1, std::min(0.75, 2.0 / static_cast<double>(entries.size()))) || worst.last < 3)
      return;
    findings.push_back(fmt::format("{} comes last in {} of its calls, on average {} after the first.",
                                   name_of(order[0]), format_percent(often),
                                   format_time(worst.late / static_cast<double>(worst.last))));
  };
  report(profile.ranks, [](Id rank) { return fmt::format("Rank {}", rank); });
  report(profile.hosts, [&](Id host) { return "Host " + trace.hosts[host]; });
}

void find_other_collectives(const Trace& trace, const Profile& profile, Findings& findings) {
  double recorded = 0;
  for (const Lateness& rank : profile.ranks) recorded = std::fmax(recorded, rank.time);
  for (const Tally& tally : trace.tallies) {
    const double seconds = static_cast<double>(tally.time_ns) / 1e9;
    if (seconds <= recorded) continue;
    if (const double wait = static_cast<double>(tally.wait_ns.value_or(0)) / 1e9; wait > seconds / 2) {
      findings.push_back(
          fmt::format("Ranks arrive apart at {}: {} of its {} is waiting for the last, not transfer. Even "
                      "out the work before it.",
                      tally.function, format_time(wait), format_time(seconds)));
    } else {
      findings.push_back(fmt::format(
          "The time is really in {}: {} against {} in the recorded calls. Capture with --collectives.",
          tally.function, format_time(seconds), format_time(recorded)));
    }
  }
}

}  // namespace

std::vector<std::string> findings_of(const Trace& trace, const Profile& profile) {
  Findings findings;
  if (profile.total_bytes == 0) {
    findings.push_back(fmt::format("No bytes move in its {}.", count_of(trace.calls.size(), "call")));
  } else {
    find_imbalance(profile, findings);
    find_traffic(profile, findings);
  }
  find_waiting(trace, profile, findings);
  find_other_collectives(trace, profile, findings);
  return findings;
}

}  // namespace a2av
