#include "analysis/launches/platform.hpp"

#include "analysis/launches/conditions.hpp"
#include "analysis/statistics/standing.hpp"
#include "core/base/files.hpp"
#include "core/base/units.hpp"
#include "core/result_format/result_folder.hpp"

namespace a2av {
namespace {

std::vector<Total> pooled_totals(std::span<const Result> launches) {
  std::vector<std::vector<Total>> lists;
  for (const Result& launch : launches) lists.push_back(totals_of(launch));
  std::vector<Total> totals = lists[0];
  for (std::size_t i = 0; i < totals.size(); ++i) {
    const auto over = [&](auto figure_of) {
      return pooled(lists, [&](const std::vector<Total>& list) { return Estimate{figure_of(list[i])}; });
    };
    totals[i].time = over([](const Total& own) { return own.time; });
    totals[i].transfer = over([](const Total& own) { return own.transfer; });
    totals[i].wait = over([](const Total& own) { return own.wait; }).value;
    totals[i].spent.time = over([](const Total& own) { return own.spent.time; });
    totals[i].spent.transfer = over([](const Total& own) { return own.spent.transfer; }).value;
  }
  return totals;
}

std::vector<RestResult> pooled_rest(std::span<const Result> launches) {
  std::vector<RestResult> rest = launches[0].rest;
  if (std::ranges::any_of(launches, [&](const Result& launch) { return launch.rest.size() != rest.size(); }))
    return {};
  for (std::size_t i = 0; i < rest.size(); ++i) {
    for (const auto field : {&RestResult::point_to_point, &RestResult::collectives})
      rest[i].*field = pooled(launches, [&](const Result& launch) { return launch.rest[i].*field; });
  }
  return rest;
}

/// Two real runs differ too, so the range is never narrower than that.
PlayedRun pooled_run(std::span<const PlayedRun> runs) {
  PlayedRun all{runs[0].exchange, runs[0].placement,
                pooled(runs, [](const PlayedRun& run) { return run.seconds; })};
  const double seconds = all.seconds.value;
  const auto count = static_cast<double>(runs.size());
  // Two launches give Student's interval a reach of 13 times their distance.
  if (runs.size() <= 2)
    std::tie(all.seconds.low, all.seconds.high) =
        std::minmax(runs.front().seconds.value, runs.back().seconds.value);
  Estimate within{0, 0, 0};
  for (const PlayedRun& run : runs) {
    within.low += (run.seconds.low - run.seconds.value) / count;
    within.high += (run.seconds.high - run.seconds.value) / count;
    for (std::size_t part = 0; part < played_parts; ++part) all.in_mpi[part] += run.in_mpi[part] / count;
  }
  const Estimate unlike = one_run(seconds);
  all.seconds = sum_of(sum_of(all.seconds, within), {0, unlike.low - seconds, unlike.high - seconds});
  all.seconds.low = std::max(all.seconds.low, 0.0);
  return all;
}

std::optional<WholeRun> pooled_whole_run(std::span<const Result> launches) {
  if (!launches[0].whole_run) return std::nullopt;
  WholeRun whole = *launches[0].whole_run;
  if (launches[0].model()) return whole;
  std::vector<std::vector<PlayedRun>> runs(whole.runs.size());
  for (const Result& launch : launches) {
    const std::optional<WholeRun>& own = launch.whole_run;
    if (own && own->runs.empty()) return *own;
    if (!own || own->runs.size() != runs.size()) return WholeRun{.withheld = "not all launches played it"};
    for (std::size_t i = 0; i < runs.size(); ++i) runs[i].push_back(own->runs[i]);
  }
  std::ranges::transform(runs, whole.runs.begin(), pooled_run);
  return whole;
}

std::string fastest_other_placement(const Platform& platform) {
  const std::vector<ConditionNames>& conditions = platform.first().conditions;
  std::string fastest;
  double least = INFINITY;
  for (Id id = 0; const Estimate& total : pooled_each(platform.launches, condition_totals)) {
    const ConditionNames& own = conditions[id++];
    if (own.placement == conditions[0].placement || own.traffic != "whole" || !(total.value < least))
      continue;
    fastest = own.placement;
    least = total.value;
  }
  return fastest;
}

}  // namespace

Platform platform_of(const std::string& name, std::vector<Result> launches) {
  Platform platform{name, name, std::move(launches)};
  const std::span<const Result> all = platform.launches;
  if (all.empty() || all[0].cases.empty()) return platform;
  for (const Result& launch : all) platform.launch_totals.push_back(condition_totals(launch)[0]);
  platform.standings = against_the_rest(platform.launch_totals, usual_threshold);
  platform.total = pooled(platform.launch_totals, std::identity());
  platform.totals = pooled_totals(all);
  platform.rest = pooled_rest(all);
  platform.whole_run = pooled_whole_run(all);
  platform.hosts = host_figures(all[0]);
  if (all[0].conditions.size() > 1) platform.fastest_other_placement = fastest_other_placement(platform);
  if (std::ranges::all_of(all, [](const Result& launch) { return launch.explanation.has_value(); })) {
    platform.outcomes = outcomes_of(all);
  } else {
    rank_conditions(platform);
    platform.slowdowns = slowdowns_of(all);
  }
  return platform;
}

std::vector<Platform> read_platforms(const std::string& path) {
  std::vector<std::string> folders = is_result_folder(path) ? std::vector{path} : list_folder(path);
  std::erase_if(folders, [](const std::string& folder) { return !is_result_folder(folder); });
  if (folders.empty()) folders = find_results(path);
  const auto parent_of = [](const Result& result) {
    return result.folder.substr(0, result.folder.rfind('/'));
  };

  std::map<Rank, std::vector<Result>> by_ranks;
  for (const std::string& folder : folders) {
    Result launch = read_result(folder);
    std::vector<Result>& alike = by_ranks[launch.ranks];
    alike.push_back(std::move(launch));
    if (!same_cases(alike[0], alike.back()))
      fail(
          "{} and {} are not launches of the same trace with the same options; keep each platform's launches "
          "in a folder of their own",
          alike[0].folder, folder);
    if (parent_of(alike[0]) != parent_of(alike.back()))
      fail("{} holds several platforms; name each, as in {} {}", path, parent_of(alike[0]),
           parent_of(alike.back()));
  }
  std::vector<Platform> platforms;
  for (auto& [ranks, launches] : by_ranks) {
    Platform& platform = platforms.emplace_back(platform_of(path, std::move(launches)));
    if (by_ranks.size() > 1) platform.name += " on " + count_of(ranks, "rank");
  }
  return platforms;
}

}  // namespace a2av
