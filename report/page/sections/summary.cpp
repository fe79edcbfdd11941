#include <algorithm>

#include "analysis/statistics/standing.hpp"
#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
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

void summarise_explanation(const Result& result, Block& block) {
  const std::vector<Outcome> changes = outcomes_of(result).changes;
  if (!changes.empty() && changes[0].verdict == "saves")
    block.headlines.push_back(
        {"Largest saving", format_percent(changes[0].saving.value), changes[0].experiment.change});
  for (const std::string& finding : rate_findings(result)) block.findings.push_back(finding);
}

}  // namespace

std::string platform_title(const Platform& platform) {
  const Result& first = platform.first();
  return first.label + (first.simulation.empty() ? "" : " (simulated)");
}

ConditionTimes condition_times(const Platform& platform) {
  const std::vector<const Result*> usual = usual_launches(platform);
  const auto conditions = static_cast<Id>(platform.first().conditions.size());
  // A sweep's curves are of typical totals, and its points must add up to its whole.
  ConditionTimes all{platform.first().sweep.names.empty()};
  for (const Result* launch : usual)
    all.spent &= launch->simulation.empty() && spent_under(*launch, 0).time.value > 0;
  std::vector<std::vector<Estimate>> times(conditions);
  for (const Result* launch : usual) {
    for (Id id = 0; const Estimate& typical : condition_totals(*launch)) {
      const Estimate time = all.spent ? spent_under(*launch, id).time : typical;
      if (!std::isnan(time.value)) times[id].push_back(time);
      ++id;
    }
  }
  for (const std::vector<Estimate>& each : times) all.times.push_back(estimate_over_launches(each));
  const std::string launches = count_of(platform.launches.size(), "launch");
  all.launches = usual.size() < platform.launches.size()
                     ? fmt::format("in the usual {} of {}", usual.size(), launches)
                 : usual.size() > 1 ? "geometric mean of " + launches
                                    : "";
  return all;
}

void summarise_trace(Page& page, const TraceInput& input) {
  const Trace& trace = input.trace;
  const Profile& profile = input.profile;
  std::vector<std::string> origin{"Trace"};
  for (const auto& [key, value] : trace.provenance)
    origin.push_back(key == "mpi" ? library_name(value) : fmt::format("{}: {}", key, value));
  Block block{input.name, dotted(origin)};
  const auto bytes = static_cast<double>(profile.total_bytes);
  const PatternProfile& costliest = *costliest_first(profile.patterns)[0];
  block.headlines = {
      {"Ranks", format_count(trace.ranks),
       trace.hosts.empty() ? "" : "on " + count_of(trace.hosts.size(), "host")},
      {"Calls", format_count(trace.calls.size()), "of " + count_of(trace.patterns.size(), "pattern")},
      {"Bytes", format_bytes(bytes),
       profile.off_node && bytes > 0
           ? format_percent(static_cast<double>(*profile.off_node) / bytes) + " off-node"
           : "in all calls"},
      {"Imbalance",
       fmt::format("{:.2f}", std::max(costliest.metrics.send_imbalance, costliest.metrics.recv_imbalance)),
       fmt::format("of pattern {}, the {}", costliest.id, first_word(profile))}};
  const Cost& cost = profile.cost;
  if (!std::isnan(cost.spent)) {
    block.headlines.insert(
        block.headlines.begin(),
        {"Spent", format_time(cost.spent),
         std::isnan(cost.share_of_run()) ? "by one rank"
                                         : format_percent(cost.share_of_run()) + " of the run"});
  }
  block.findings = cost_sentences(cost);
  if (profile.total_bytes > 0 && profile.patterns.size() > 1)
    block.findings.push_back(costliest_sentence(profile));
  for (const FindingText& finding : findings_text(input.path, trace, profile, input.findings))
    block.findings.push_back(finding.line());
  block.warnings = trace.notes;
  if (!trace.complete)
    block.warnings.insert(block.warnings.begin(),
                          "the trace is incomplete: its capture did not run to the end");
  page.summary.push_back(std::move(block));
  page.answers.push_back(trace_answer(input));
}

void summarise_result(Page& page, const Platform& platform) {
  const Result& result = platform.first();
  Block block{
      platform_title(platform),
      dotted({fmt::format("{} of {}", result.simulation.empty() ? "Replay" : "Simulation", result.trace_name),
              result.simulation.empty() ? result.library() : result.simulation, result.cpu, result.gpu,
              result.date})};
  std::uint64_t samples = 0;
  for (const Result& launch : platform.launches) {
    for (const Case& entry : launch.cases) samples += entry.samples;
    for (const std::string& warning : launch.warnings) {
      if (std::ranges::count(block.warnings, warning) == 0) block.warnings.push_back(warning);
    }
  }
  const auto [spent, times, launches] = condition_times(platform);
  const std::string spread = launches.empty() && times[0].low < times[0].high
                                 ? bounds_of(result).word() + ": " + interval_text(times[0])
                                 : launches;
  block.findings = standing_findings(platform, usual_threshold);
  block.headlines = {{std::string(!result.sweep.names.empty() ? "Sum of the points"
                                  : spent                     ? "Spent"
                                                              : "Typical total") +
                          (condition_name(result, 0).empty() ? "" : ", " + condition_name(result, 0)),
                      format_time(times[0].value), spread},
                     {"Ranks", format_count(result.ranks), "on " + count_of(result.hosts.size(), "host")},
                     {"Cases", format_count(result.cases.size()), count_of(samples, "sample")}};
  if (!std::ranges::all_of(platform.launches, &Result::complete))
    block.warnings.insert(block.warnings.begin(), "it is incomplete");
  if (!result.simulation.empty())
    block.warnings.insert(block.warnings.begin(), "these times are simulated, not measured");
  if (const std::string drawn = drawn_text(result); !drawn.empty()) block.findings.emplace_back(trim(drawn));
  if (result.explanation) summarise_explanation(result, block);
  Answer& answer = page.answers.emplace_back(result_answer(platform));
  // The top of the page has room for only a few answers.
  if (answer.topic != Topic::result)
    block.findings.insert(block.findings.begin(), answer.sentences.begin(), answer.sentences.end());
  add_caveats(answer, platform);
  page.summary.push_back(std::move(block));
}

}  // namespace a2av::page
