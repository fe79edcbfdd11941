#include "analysis/profile/application.hpp"
#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/units.hpp"
#include "core/trace/traffic.hpp"
#include "report/page/sections/sections.hpp"
#include "report/text/comparison_text.hpp"

namespace a2av::page {
namespace {

/// Whether the same ranks share a host, whatever it is called.
bool are_placed_alike(const std::vector<HostId>& ours, const std::vector<HostId>& theirs) {
  std::map<HostId, HostId> to;
  std::map<HostId, HostId> from;
  return ours.empty() || theirs.empty() || std::ranges::equal(ours, theirs, [&](HostId a, HostId b) {
           return to.try_emplace(a, b).first->second == b && from.try_emplace(b, a).first->second == a;
         });
}

std::string certainty_sentence(const Ratio& ratio, double threshold) {
  switch (ratio.verdict) {
    case Verdict::inconclusive:
      return "That is not sure: two runs can differ by more than this with nothing changed.";
    case Verdict::same:
      return fmt::format("So they are as fast as each other, to within {}.", format_percent(threshold));
    default: return "That is more than two runs are known to differ by with nothing changed.";
  }
}

/// What the two captures and the model can tell of the reason.
void add_reasons(Answer& answer, const Capture& slower, const Capture& faster, bool placed_alike) {
  const std::string& name = slower.platform.first().label;
  const double waiting = slower.waiting_share * slower.spent - faster.waiting_share * faster.spent;
  if (const double gap = slower.spent - faster.spent; waiting > gap / 2 && gap > 0)
    answer.sentences.push_back(
        fmt::format("The gap is mostly waiting for late ranks, which is {} of the time in {}, and {} in {}.",
                    format_percent(slower.waiting_share), name, format_percent(faster.waiting_share),
                    faster.platform.first().label));
  const Capture& spread = slower.off_node_share > faster.off_node_share ? slower : faster;
  if (!placed_alike && !std::isnan(spread.network.value))
    answer.sentences.push_back(
        fmt::format("A placement can save only what the network costs. In {} that is predicted to be {} of "
                    "the time (range: {} to {}).",
                    spread.platform.first().label, format_percent(spread.network.value),
                    format_percent(spread.network.low), format_percent(spread.network.high)));
}

}  // namespace

Capture capture_of(const TraceInput& input) {
  const Profile& profile = input.profile;
  Capture capture{{input.path, {application_result(input.trace, input.name)}}, {}};
  for (const Process& process : input.trace.processes) capture.host_of_rank.push_back(process.host);
  if (profile.off_node)
    capture.off_node_share =
        static_cast<double>(*profile.off_node) / static_cast<double>(profile.total_bytes);
  capture.spent = profile.cost.spent;
  capture.waiting_share = profile.waiting_share;
  if (input.findings.savings) capture.network = input.findings.savings->network;
  capture.cause = likely_cause(input);
  return capture;
}

void add_captures(Page& page, const Capture& baseline, const Capture& other, const Comparison& comparison,
                  double threshold) {
  add_comparison(page, baseline.platform, other.platform, comparison, threshold);
  const std::string& first = baseline.platform.first().label;
  const std::string& second = other.platform.first().label;
  const bool placed_alike = are_placed_alike(baseline.host_of_rank, other.host_of_rank);
  const bool other_wins = other.spent < baseline.spent;
  const Capture& faster = other_wins ? other : baseline;
  const Capture& slower = other_wins ? baseline : other;
  Answer answer{Topic::platforms, page.answers.back().about};
  answer.trace = file_name(baseline.platform.name);
  answer.sentences = {
      placed_alike
          ? fmt::format("{} and {} have the same traffic.", first, second)
          : fmt::format("{0} and {1} have the same traffic, and another placement: {2} of the bytes leave "
                        "their node in {0}, and {3} in {1}.",
                        first, second, format_percent(baseline.off_node_share),
                        format_percent(other.off_node_share)),
      fmt::format("{} was the faster: it spent {} in the calls, against {}.", faster.platform.first().label,
                  format_time(faster.spent), format_time(slower.spent)),
      certainty_sentence(comparison.spent, threshold)};
  if (!comparison.differences.empty())
    answer.sentences.push_back(differences_sentence(comparison.differences));
  add_reasons(answer, slower, faster, placed_alike);
  const Capture& to_mend = comparison.spent.verdict == Verdict::slower ? other : baseline;
  answer.sentences.push_back(
      fmt::format("In {}: {}", to_mend.platform.first().label, to_mend.cause.sentence));
  answer.advice = to_mend.cause.advice;
  page.answers.back() = std::move(answer);
  std::erase_if(page.answers, [&](const Answer& each) {
    return each.topic == Topic::trace && (each.about == first || each.about == second);
  });

  for (std::vector<Block>* section : {&page.patterns, &page.time, &page.fabric}) {
    for (Block& block : *section) {
      if (block.title != first && block.title != second) continue;
      for (Figure& figure : block.figures) {
        const std::string what = figure.kind == "lanes" ? figure.kind : figure.title;
        figure.shares_axis = fmt::format("{} beside {}", what, first);
      }
    }
  }
}

}  // namespace a2av::page
