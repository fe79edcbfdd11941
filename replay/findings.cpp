#include "replay/findings.hpp"

#include <algorithm>

#include "analysis/result_text.hpp"
#include "base/units.hpp"
#include "replay/exchanges/table.hpp"

namespace a2av::replay {
namespace {

std::string advice_for(const std::string& exchange) {
  const int algorithm = row_named(exchange_table(), exchange).open_mpi_algorithm;
  return algorithm == 0 ? "" : open_mpi_flags(algorithm);
}

/// Over the cases of the first variant for which both sides know the figure.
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
      const double replayed = figure(result.cases[kind * result.variants.size()]);
      if (std::isnan(replayed) || std::isnan(figure(original))) continue;
      ours.push_back({result.patterns[original.pattern].group, original.weight, {replayed}});
      theirs.push_back({ours.back().group, original.weight, {figure(original)}});
    }
    const double replay = total_of(result.groups, ours).value;
    const double original = total_of(result.groups, theirs).value;
    if (original <= 0) continue;
    text += fmt::format("Replay / application, {}: {:.2f} ({} / {}{})\n", name, replay / original,
                        format_time(replay), format_time(original),
                        ours.size() == application.cases.size()
                            ? ""
                            : fmt::format(", {} of {} cases", ours.size(), application.cases.size()));
  }
  return text;
}

}  // namespace

std::vector<Rounds> fill_cases(const Conductor& conductor, const Programme& programme,
                               const std::vector<bool>& blocking, Result& result) {
  std::vector<Rounds> samples;
  for (Id id = 0; id < result.cases.size(); ++id) {
    const CaseSamples& measured = conductor.cases()[id];
    Case& entry = result.cases[id];
    Rounds& rounds = samples.emplace_back(measured.rounds());
    for (auto& round : rounds) {
      for (CallTimes& sample : round)
        sample.transfer = blocking[id / result.variants.size()] ? sample.transfer : unknown;
    }
    const Group& ranks = result.groups[result.patterns[entry.pattern].group];
    const std::vector<Id>& hosts =
        programme.placements[programme.stagings[programme.settings[entry.variant].staging].placement].hosts;
    const bool one_host =
        std::ranges::all_of(ranks, [&](Rank rank) { return hosts[rank] == hosts[ranks[0]]; });
    summarise(entry, rounds, one_host ? 0 : result.clock_error);
    entry.dropped = measured.dropped();
    entry.first = measured.first();
  }
  return samples;
}

void withhold_waits(const Result& result, std::vector<RankFigures>& ranks) {
  std::vector<bool> withheld(result.variants.size());
  for (const Case& entry : result.cases)
    withheld[entry.variant] = withheld[entry.variant] || std::isnan(entry.wait);
  for (std::size_t row = 0; row < ranks.size(); ++row) {
    if (withheld[row % withheld.size()]) ranks[row].wait = unknown;
  }
}

std::vector<std::string> measurement_warnings(const Conductor& conductor, const Result& result) {
  std::uint64_t kept = 0;
  std::uint64_t dropped = 0;
  std::uint64_t empty = 0;
  for (const Case& entry : result.cases) {
    kept += entry.samples;
    dropped += entry.dropped;
    empty += entry.samples == 0 ? 1 : 0;
  }
  std::vector<std::string> warnings;
  if (!conductor.complete()) {
    warnings.push_back(fmt::format(
        "the result is incomplete: {}{}",
        empty > 0 ? fmt::format("{} of {} have no sample", empty, count_of(result.cases.size(), "case"))
                  : "it has fewer samples than it should",
        conductor.ran_out_of_time() ? "; raise --max-time" : ""));
  }
  if (dropped * 4 > kept) {
    warnings.push_back(
        fmt::format("{} of {} were missed and dropped: the machine is busy. --sync barrier drops none",
                    format_count(dropped), count_of(kept + dropped, "start")));
  }
  double widest = 0;
  for (const Total& total : totals_of(result)) {
    // An experiment's own noise is in its verdict.
    if (!result.explanation || total.variant == 0)
      widest = std::fmax(widest, reach_of(total.time) / total.time.value);
  }
  if (std::isfinite(widest) && widest > 5 * tight_reach) {
    warnings.push_back(
        fmt::format("the times are noisy: a total is uncertain by {}", format_percent(widest)));
  }
  return warnings;
}

std::string closing_text(const Result& result, const std::optional<Result>& application, bool all_checked) {
  const Variant& first = result.variants[0];
  std::string text = fmt::format("Replay of {} on {}, {}: mode {}, sync {}", printable(result.trace_name),
                                 count_of(result.ranks, "rank"), count_of(result.hosts.size(), "host"),
                                 result.mode, result.sync);
  if (result.variants.size() == 1 || result.explanation)
    text += fmt::format(", {}, arrival {}, buffers {}", first.exchange, first.arrival, first.buffers);
  if (first.placement != "launched" && (result.variants.size() == 1 || result.explanation))
    text += ", placement " + printable(first.placement);
  text += "\n\n" + (result.explanation ? explanation_text(result)
                                       : result_text(result) + winners_text(result, advice_for));
  if (application) text += against_application(result, *application);
  return text + (all_checked ? "Payload checked: every received byte of every pattern was right.\n"
                             : "Payload checked only for the patterns that ran, and right in those.\n");
}

}  // namespace a2av::replay
