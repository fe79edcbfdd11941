#include <algorithm>

#include "analysis/series/standing.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "report/page/sections/sections.hpp"
#include "report/text/findings.hpp"
#include "report/text/result_text.hpp"
#include "report/text/series_text.hpp"

namespace a2av::page {
namespace {

std::string dotted(std::vector<std::string> parts) {
  std::erase(parts, "");
  return join(parts, " · ");
}

std::string library_name(const std::string& mpi) { return mpi.substr(0, mpi.find(',')); }

void explain_findings(const Result& result, Block& block) {
  std::vector<std::string> causes;
  const Outcomes outcomes = outcomes_of(result);
  for (const Outcome& outcome : outcomes.changes) {
    if (outcome.verdict != "saves" || std::ranges::count(causes, outcome.experiment.cause) > 0) continue;
    block.findings.push_back(fmt::format(
        "{} ({}): {} saves {}.", causes.empty() ? "The main cause" : "Another cause",
        outcome.experiment.cause, outcome.experiment.change, format_percent(outcome.saving.value)));
    if (causes.empty())
      block.headlines.push_back(
          {"Largest saving", format_percent(outcome.saving.value), outcome.experiment.change});
    causes.push_back(outcome.experiment.cause);
  }
  if (causes.empty()) block.findings.push_back(no_saving_text(outcomes));
  for (const std::string& finding : rate_findings(result)) block.findings.push_back(finding);
}

/// For each parameter: the last point against the first that differs from it in nothing else.
void sweep_findings(const Result& result, Block& block) {
  const Sweep& sweep = result.sweep;
  std::vector<Total> totals = totals_of(result);
  std::erase_if(totals,
                [](const Total& total) { return total.condition != 0 || std::isnan(total.time.value); });
  for (std::size_t i = 0; i < sweep.names.size() && !totals.empty(); ++i) {
    const Total& last = totals.back();
    const Total& first = *std::ranges::find_if(totals, [&](const Total& total) {
      std::vector<double> point = sweep.points[total.point];
      point[i] = sweep.points[last.point][i];
      return point == sweep.points[last.point];
    });
    if (&first == &last) continue;
    const Estimate ratio = estimate_ratio({&first.time, 1}, {&last.time, 1});
    block.findings.push_back(fmt::format(
        "At {} it takes {:.2f} times as long as at {}={:.12g}{}.", point_name(sweep, last.point), ratio.value,
        sweep.names[i], sweep.points[first.point][i],
        ratio.low < ratio.high ? fmt::format(" (95%: {:.2f} to {:.2f})", ratio.low, ratio.high) : ""));
  }
}

void totals_findings(const Result& result, Block& block) {
  std::vector<Total> totals = totals_of(result);
  std::erase_if(totals, [](const Total& total) { return std::isnan(total.time.value); });
  if (totals.size() < 2) return;
  const auto name = [&](const Total& total) { return condition_name(result, total.condition); };
  const auto [fastest, slowest] =
      std::ranges::minmax(totals, {}, [](const Total& total) { return total.time.value; });
  block.findings.push_back(
      fmt::format("The fastest is {}, with {}. The slowest is {}, with {}{}.", name(fastest),
                  format_time(fastest.time.value), name(slowest), format_time(slowest.time.value),
                  fastest.time.high < slowest.time.low ? "" : ", which is within the noise"));
}

}  // namespace

std::string platform_title(const Platform& platform) {
  const Result& first = platform.first();
  return first.label + (first.simulation.empty() ? "" : " (simulated)");
}

void summarise_trace(Page& page, const TraceInput& input) {
  const Trace& trace = input.trace;
  const Profile& profile = input.profile;
  std::vector<std::string> origin{"Trace"};
  for (const auto& [key, value] : trace.provenance)
    origin.push_back(key == "mpi" ? library_name(value) : fmt::format("{}: {}", key, value));
  Block block{input.name, dotted(origin)};
  const auto bytes = static_cast<double>(profile.total_bytes);
  const PatternMetrics& heaviest = profile.patterns[0].metrics;
  block.headlines = {
      {"Ranks", format_count(trace.ranks),
       trace.hosts.empty() ? "" : "on " + count_of(trace.hosts.size(), "host")},
      {"Calls", format_count(trace.calls.size()), "of " + count_of(trace.patterns.size(), "pattern")},
      {"Bytes", format_bytes(bytes),
       profile.off_node && bytes > 0
           ? format_percent(static_cast<double>(*profile.off_node) / bytes) + " off-node"
           : "in all calls"},
      {"Imbalance", fmt::format("{:.2f}", std::max(heaviest.send_imbalance, heaviest.recv_imbalance)),
       "of the heaviest pattern"}};
  const Cost& cost = profile.cost;
  if (!std::isnan(cost.spent)) {
    block.headlines.insert(
        block.headlines.begin(),
        {"Spent", format_time(cost.spent),
         std::isnan(cost.share_of_run()) ? "by one rank"
                                         : format_percent(cost.share_of_run()) + " of the run"});
  }
  block.findings = cost_sentences(cost);
  for (const std::string& finding : findings_of(input.path, trace, profile))
    block.findings.push_back(finding);
  block.warnings = trace.notes;
  if (!trace.complete)
    block.warnings.insert(block.warnings.begin(),
                          "the trace is incomplete: its capture did not run to the end");
  page.summary.push_back(std::move(block));
}

void summarise_result(Page& page, const Platform& platform) {
  const Result& result = platform.first();
  Block block{
      platform_title(platform),
      dotted({fmt::format("{} of {}", result.simulation.empty() ? "Replay" : "Simulation", result.trace_name),
              result.simulation.empty() ? result.library() : result.simulation, result.cpu, result.date})};
  std::vector<Estimate> totals;
  std::uint64_t samples = 0;
  const bool spent = std::ranges::all_of(
      platform.launches, [](const Result& launch) { return spent_under(launch, 0).time.value > 0; });
  for (const Result& launch : platform.launches) {
    totals.push_back(spent ? spent_under(launch, 0).time : condition_totals(launch)[0]);
    for (const Case& entry : launch.cases) samples += entry.samples;
    for (const std::string& warning : launch.warnings) {
      if (std::ranges::count(block.warnings, warning) == 0) block.warnings.push_back(warning);
    }
  }
  const std::vector<Ratio> standings = against_the_rest(platform.totals(), usual_threshold);
  std::vector<Estimate> usual;
  for (std::size_t i = 0; i < totals.size(); ++i) {
    if (!stands_out(standings[i])) usual.push_back(totals[i]);
  }
  if (usual.empty()) usual = totals;
  const std::string spread = usual.size() < totals.size() ? fmt::format("in the usual {} of {}", usual.size(),
                                                                        count_of(totals.size(), "launch"))
                             : totals.size() > 1 ? "geometric mean of " + count_of(totals.size(), "launch")
                             : totals[0].low < totals[0].high ? "95%: " + interval_text(totals[0])
                                                              : "";
  block.findings = standing_findings(platform, usual_threshold);
  block.headlines = {{std::string(!result.sweep.names.empty() ? "All points"
                                  : spent                     ? "Spent"
                                                              : "Typical total") +
                          (condition_name(result, 0).empty() ? "" : ", " + condition_name(result, 0)),
                      format_time(geometric_mean(usual)), spread},
                     {"Ranks", format_count(result.ranks), "on " + count_of(result.hosts.size(), "host")},
                     {"Cases", format_count(result.cases.size()), count_of(samples, "sample")}};
  if (!std::ranges::all_of(platform.launches, &Result::complete))
    block.warnings.insert(block.warnings.begin(), "it is incomplete");
  if (!result.simulation.empty())
    block.warnings.insert(block.warnings.begin(), "these times are simulated, not measured");
  if (const std::string drawn = drawn_text(result); !drawn.empty()) block.findings.emplace_back(trim(drawn));
  if (result.explanation) {
    explain_findings(result, block);
  } else if (!result.sweep.names.empty()) {
    sweep_findings(result, block);
  } else {
    totals_findings(result, block);
  }
  page.summary.push_back(std::move(block));
}

}  // namespace a2av::page
