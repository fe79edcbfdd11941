#include "replay/output/closing_text.hpp"

#include <algorithm>

#include "base/text_table.hpp"
#include "base/units.hpp"
#include "report/text/links_text.hpp"
#include "report/text/result_text.hpp"

namespace a2av::replay {
namespace {

std::string advice_for(const std::string& name) {
  return open_mpi_flags(row_named(exchange::catalogue(), name));
}

std::string state_text(const StateCheck& check) {
  const auto number = [](double value) { return std::isnan(value) ? "-" : fmt::format("{:.2f}", value); };
  TextTable table(
      {"<", "core's cache", "shared cache", "memory", "unmapped", "coldness: caches", "branches"});
  for (const auto& [name, side] :
       {std::pair("application", check.recorded), std::pair("replay", check.replayed)}) {
    table.add({name, format_percent(side.core), format_percent(side.shared), format_percent(side.memory),
               format_percent(side.unmapped), number(side.cache_coldness), number(side.branch_coldness)});
  }
  return fmt::format("\nWhere the buffers were, by {}:\n{}\n", count_of(check.probes, "probe"), table.text());
}

/// Over the cases of the first condition for which both sides know the figure.
std::string against_application(const Result& result, const Result& application) {
  std::string text;
  using Figure = std::pair<const char*, double (*)(const Case&)>;
  for (const auto& [name, figure] :
       {Figure{"transfer", [](const Case& entry) { return entry.transfer.value; }},
        Figure{"wait", [](const Case& entry) { return entry.wait; }}}) {
    std::vector<WeightedTime> ours;
    std::vector<WeightedTime> theirs;
    for (Id kind = 0; kind < application.cases.size(); ++kind) {
      const Case& original = application.cases[kind];
      const double replayed = figure(result.cases[kind * result.conditions.size()]);
      if (std::isnan(replayed) || std::isnan(figure(original))) continue;
      ours.push_back({result.patterns[original.pattern].group, original.weight, {replayed}});
      theirs.push_back({ours.back().group, original.weight, {figure(original)}});
    }
    const double replay = total_of(result.groups, ours).value;
    const double original = total_of(result.groups, theirs).value;
    if (original <= 0) continue;
    if (std::string_view(name) == "transfer")
      text = fmt::format("The replay is {} of the application.\n", distance_text(replay / original));
    text += fmt::format("Replay / application, {}: {:.2f} ({} / {}{})\n", name, replay / original,
                        format_time(replay), format_time(original),
                        ours.size() == application.cases.size()
                            ? ""
                            : fmt::format(", {} of {} cases", ours.size(), application.cases.size()));
  }
  const double replay = spent_under(result, 0).time.value;
  if (const double original = spent_under(application, 0).time.value; replay > 0 && original > 0) {
    text += fmt::format("Replay / application, spent: {:.2f} ({} / {})\n", replay / original,
                        format_time(replay), format_time(original));
  }
  return text;
}

}  // namespace

std::vector<std::string> measurement_warnings(const Sampler& sampler, const Result& result) {
  std::uint64_t kept = 0;
  std::uint64_t dropped = 0;
  std::uint64_t empty = 0;
  for (const Case& entry : result.cases) {
    kept += entry.samples;
    dropped += entry.dropped;
    empty += entry.samples == 0 ? 1 : 0;
  }
  std::vector<std::string> warnings;
  if (!sampler.complete()) {
    warnings.push_back(
        fmt::format("the result is incomplete: {}{}",
                    empty > 0 && !result.drawn
                        ? fmt::format("{} of {} have no sample", empty, count_of(result.cases.size(), "case"))
                        : "it has fewer samples than it should",
                    sampler.ran_out_of_time() ? "; raise --max-time" : ""));
  }
  if (sampler.starts().fell_back()) {
    warnings.emplace_back(
        "some rank was late for too many deadlines, so the replay went on with --sync barrier. The machine "
        "is busy, or the ranks are very many. Each interval reaches down by as much as the ranks started "
        "apart");
  } else if (dropped * 4 > kept) {
    warnings.push_back(
        fmt::format("{} of {} were missed and dropped: the machine is busy. --sync barrier drops none",
                    format_count(dropped), count_of(kept + dropped, "start")));
  }
  double widest = 0;
  for (const Total& total : totals_of(result)) {
    // An experiment's own noise is in its verdict.
    if (!result.explanation || total.condition == 0)
      widest = std::fmax(widest, result.drawn ? reach_of(total.spent.time) / total.spent.time.value
                                              : reach_of(total.time) / total.time.value);
  }
  if (std::isfinite(widest) && widest > 5 * tight_reach) {
    warnings.push_back(fmt::format("the times are noisy: a total is uncertain by {}",
                                   widest > 1 ? "more than its own size" : format_percent(widest)));
  }
  return warnings;
}

std::string closing_text(const Result& result, const std::optional<Result>& application) {
  const ConditionNames& first = result.conditions[0];
  std::string text = fmt::format("Replay of {} on {}, {}: mode {}, sync {}", printable(result.trace_name),
                                 count_of(result.ranks, "rank"), count_of(result.hosts.size(), "host"),
                                 result.mode, result.sync);
  if (result.conditions.size() == 1 || result.explanation)
    text += fmt::format(", {}, arrival {}, buffers {}", first.exchange, first.arrival, first.buffers);
  if (first.placement != "launched" && (result.conditions.size() == 1 || result.explanation))
    text += ", placement " + printable(first.placement);
  text += "\n\n" + (result.explanation ? explanation_text(result)
                                       : result_text(result) + winners_text(result, advice_for));
  if (application) text += against_application(result, *application);
  if (result.state) text += state_text(*result.state);
  return text + (result.payload_checked
                     ? "Payload checked: every received byte of every pattern was right.\n"
                     : "Payload checked only for the patterns that ran, and right in those.\n");
}

std::string links_text(const Design& design) {
  if (design.links.empty()) return {};
  const Loads& loads = design.placements[0].loads;
  return hottest_links_text(design.links[0]) +
         (loads.most_hops == 0 ? ""
                               : fmt::format("An off-node byte takes {:.2f} hops, and at most {}.\n",
                                             loads.mean_hops, loads.most_hops));
}

}  // namespace a2av::replay
