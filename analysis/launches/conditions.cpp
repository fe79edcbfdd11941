#include "analysis/launches/conditions.hpp"

#include <algorithm>

#include "analysis/statistics/estimates.hpp"
#include "analysis/statistics/ranges.hpp"
#include "core/base/text.hpp"
#include "exchange/catalogue.hpp"

namespace a2av {
namespace {

constexpr Id most_contested_patterns = 24;

/// A condition's time in something, per launch.
struct Entrant {
  Id condition = 0;
  std::vector<Estimate> times;
};

/// The two are of the same launches, so what a launch does to both cancels.
Estimate paired_ratio(const Entrant& baseline, const Entrant& other) {
  return pooled(whole_group(static_cast<Id>(baseline.times.size())),
                [&](Id launch) { return ratio_of_estimates(baseline.times[launch], other.times[launch]); });
}

void add_contests(Platform& platform, std::span<const Entrant> totals) {
  const Result& first = platform.first();
  Result others;
  others.conditions = first.conditions;
  for (ConditionNames& condition : others.conditions) condition.exchange.clear();
  std::map<std::string, std::size_t> places;
  std::vector<std::pair<std::string, std::vector<Entrant>>> fields;
  const auto enter = [&](const std::string& what, const Entrant& entrant) {
    const std::string name(trim(what + " " + condition_name(others, entrant.condition)));
    const auto [place, added] = places.try_emplace(name, fields.size());
    if (added) fields.push_back({name, {}});
    fields[place->second].second.push_back(entrant);
  };
  for (Id id = 0; id < first.cases.size() && first.sweep.names.empty(); ++id) {
    const Case& entry = first.cases[id];
    if (entry.pattern >= most_contested_patterns || entry.samples == 0) continue;
    Entrant entrant{entry.condition, {}};
    for (const Result& launch : platform.launches) entrant.times.push_back(launch.cases[id].time);
    enter(fmt::format("pattern {}{}", entry.pattern, entry.form == "MPI_Alltoallv" ? "" : " " + entry.form),
          entrant);
  }
  for (std::size_t i = 0; i < totals.size(); ++i)
    enter(first.sweep.names.empty() ? "overall" : point_name(first.sweep, platform.totals[i].point),
          totals[i]);

  for (const auto& field : fields) {
    const std::vector<Entrant>& entrants = field.second;
    std::vector<std::string> names;
    for (const Entrant& each : entrants) names.push_back(first.conditions[each.condition].exchange);
    std::vector<Ranked> ranking = ranking_of(
        names, [&](std::size_t a, std::size_t b) { return paired_ratio(entrants[a], entrants[b]); }, 2);
    if (ranking.empty()) continue;
    const Ranked best = ranking[0];
    const auto listing = std::ranges::find(exchange::catalogue(), best.name, &exchange::Listing::name);
    const bool has_tip = best.verdict == Verdict::faster && listing != exchange::catalogue().end();
    platform.contests.push_back({field.first, std::move(ranking),
                                 pooled(entrants[best.index].times, std::identity()).value,
                                 has_tip ? open_mpi_flags(*listing) : ""});
  }
}

void add_effects(Platform& platform, std::span<const Entrant> entrants) {
  const Sweep& sweep = platform.first().sweep;
  std::vector<Id> timed = whole_group(static_cast<Id>(entrants.size()));
  std::erase_if(timed, [&](Id id) {
    return entrants[id].condition != 0 || std::isnan(platform.totals[id].time.value);
  });
  // The size comes first among the names, and is the least news.
  for (std::size_t i = sweep.names.size(); i-- > 0 && !timed.empty();) {
    const Id last = platform.totals[timed.back()].point;
    const Id from = *std::ranges::find_if(timed, [&](Id id) {
      std::vector<double> point = sweep.points[platform.totals[id].point];
      point[i] = sweep.points[last][i];
      return point == sweep.points[last];
    });
    if (from != timed.back())
      platform.effects.push_back(
          {i, platform.totals[from].point, last, paired_ratio(entrants[from], entrants[timed.back()])});
  }
}

}  // namespace

void rank_conditions(Platform& platform) {
  const Result& first = platform.first();
  std::vector<Entrant> totals;
  for (const Total& total : platform.totals) totals.push_back({total.condition, {}});
  for (const Result& launch : platform.launches) {
    for (std::size_t i = 0; const Total& total : totals_of(launch)) totals[i++].times.push_back(total.time);
  }
  add_effects(platform, totals);
  if (first.conditions.size() == 1) return;
  if (!first.model()) add_contests(platform, totals);
  if (totals.size() != first.conditions.size()) return;
  std::vector<std::string> names;
  for (const Entrant& each : totals) names.push_back(condition_name(first, each.condition));
  const auto ratio_of = [&](std::size_t a, std::size_t b) {
    return ratio_of_predictions(first, totals[a].condition, first, totals[b].condition)
        .value_or(paired_ratio(totals[a], totals[b]));
  };
  platform.ranking = ranking_of(names, ratio_of, 2);
}

}  // namespace a2av
