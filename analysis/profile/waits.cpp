#include "analysis/profile/waits.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_map>

#include "analysis/profile/waiting.hpp"

namespace a2av {
namespace {

struct SiteSums : SiteTimes {
  double kept_calls = 0;
  double squares = 0;   ///< of each call's computing
  bool linked = false;  ///< some call met another rank's, or waited for one that did
  double critical_calls = 0;
  double critical = 0;  ///< of the computing
  double idle = 0;      ///< the others' waiting meanwhile
};

using RankSums = std::unordered_map<Id, SiteSums>;

void add_excerpt(const Trace& trace, const Excerpt& excerpt, std::span<RankSums> ranks) {
  const Timeline& timeline = *trace.timings.timeline;
  const LinkedExcerpt linked = link_steps(trace, excerpt);
  const double weight = timeline.weight_of(excerpt);
  const auto seconds_in = [&](std::int64_t from_ns, std::int64_t to_ns) {
    const std::int64_t inside_ns = std::min(to_ns, excerpt.end_ns) - std::max(from_ns, excerpt.begin_ns);
    return weight * static_cast<double>(std::max<std::int64_t>(inside_ns, 0)) / 1e9;
  };
  const auto sums_at = [&](StepPlace place) -> SiteSums& {
    return ranks[place.rank][linked.step(place).site];
  };
  for (Rank rank = 0; rank < trace.ranks; ++rank) {
    for (Id index = 0; const Step& step : linked.ranks[rank].steps) {
      const StepPlace place{rank, index++};
      if (step.kind.continues) continue;
      SiteSums& sums = sums_at(place);
      const std::int64_t enter_ns = linked.enter_ns(place);
      const double computing = seconds_in(enter_ns - step.computing_ns, enter_ns);
      sums.computing += computing;
      sums.squares += computing * computing / weight;
      sums.spent += seconds_in(enter_ns, step.exit_ns);
      sums.linked = sums.linked || step.kind.action != Action::pause;
      if (!timeline.holds(excerpt, enter_ns)) continue;
      sums.calls += weight;
      ++sums.kept_calls;
    }
  }
  const Waiting waiting = waiting_in(linked, excerpt.end_ns == timeline.run_ns);
  for (const auto& [call, from_ns, to_ns] : waiting.waits) sums_at(call).wait += seconds_in(from_ns, to_ns);
  for (const auto& [stretch, idle_ns] : waiting.path) {
    SiteSums& sums = sums_at(stretch.call);
    const double seconds = seconds_in(stretch.from_ns, stretch.to_ns);
    sums.critical += seconds;
    sums.critical_calls += timeline.holds(excerpt, stretch.to_ns) ? weight : 0;
    sums.idle += seconds * idle_ns / static_cast<double>(stretch.to_ns - stretch.from_ns);
  }
}

/// A delay is computing on the critical path that others waited for, as far as it was longer than theirs
/// before the same site. Where no other rank has that site, it is set against all their computing.
void find_delays(std::span<RankSums> ranks, Waits& waits) {
  std::unordered_map<Id, SiteTimes> all;
  std::vector<double> computing(ranks.size());
  double all_computing = 0;
  for (Rank rank = 0; rank < ranks.size(); ++rank) {
    for (const auto& [site, sums] : ranks[rank]) {
      all[site].calls += sums.calls;
      all[site].computing += sums.computing;
      computing[rank] += sums.computing;
      all_computing += sums.computing;
    }
  }
  for (Rank rank = 0; rank < ranks.size() && ranks.size() > 1; ++rank) {
    const double others = (all_computing - computing[rank]) / static_cast<double>(ranks.size() - 1);
    double noise = 0;
    double idle = 0;
    LateRank own{{}, 0, computing[rank] / others};
    for (auto& [site, sums] : ranks[rank]) {
      const double their_calls = all[site].calls - sums.calls;
      const double mean = sums.computing / std::max(sums.calls, 1.0);
      const double usual = their_calls >= 0.5
                               ? (all[site].computing - sums.computing) / their_calls
                               : std::max(0.0, mean - (computing[rank] - others) / std::max(sums.calls, 1.0));
      sums.caused = std::clamp(sums.critical - sums.critical_calls * usual, 0.0, std::max(sums.idle, 0.0));
      sums.ratio = their_calls >= 0.5 ? mean / usual : unknown;
      const double variance = std::max(0.0, sums.squares / std::max(sums.calls, 1.0) - mean * mean);
      sums.lasting = mean - usual > 2 * std::sqrt(variance / std::max(sums.kept_calls, 1.0)) &&
                     (mean - usual) * sums.calls > sums.caused / 2;
      noise += sums.lasting ? 0 : sums.caused;
      idle += sums.idle;
      own.caused += sums.lasting ? sums.caused : 0;
      if (sums.lasting && sums.caused > own.worst.caused) own.worst = sums;
    }
    // The others often wait at a later site than the one before which a rank fell behind.
    if (const double excess = std::min(idle, computing[rank] - others); 2 * own.caused > excess)
      own.caused = std::max(own.caused, excess);
    noise = std::min(noise, idle - own.caused);
    waits.lasting += own.caused;
    waits.noise += noise;
    waits.turns += idle - own.caused - noise;
    if (own.caused > (waits.late_rank ? waits.late_rank->caused : 0)) waits.late_rank = own;
  }
}

void keep_longest(CallsCost& cost, const CallsCost& own, Rank ranks) {
  const double mean = cost.mean + own.spent / ranks;
  if (std::pair(own.spent, own.calls) > std::pair(cost.spent, cost.calls)) cost = own;
  cost.mean = mean;
}

void sort_by_cost(std::vector<CallsCost>& costs) {
  std::erase_if(costs, [](const CallsCost& cost) { return cost.calls == 0; });
  std::ranges::stable_sort(costs, std::greater(), &CallsCost::spent);
}

/// Their calls and times are exact. The timeline gives the share that was waiting.
std::vector<CallsCost> functions_of(const Trace& trace, std::span<const SiteTimes> times) {
  std::map<std::pair<Rank, std::string_view>, SiteTimes> kept;
  for (const SiteTimes& each : times) {
    SiteTimes& sums = kept[{each.rank, trace.timings.timeline->sites[each.site].function}];
    sums.spent += each.spent;
    sums.wait += each.wait;
  }
  std::vector<CallsCost> functions(trace.rest->functions.size());
  for (Rank rank = 0; rank < trace.rest->times.size(); ++rank) {
    for (Id id = 0; const RestTime& time : trace.rest->times[rank].functions) {
      CallsCost own{trace.rest->functions[id], no_id, rank, static_cast<double>(time.calls),
                    static_cast<double>(time.time_ns) / 1e9};
      if (const auto found = kept.find({rank, own.function}); found != kept.end())
        own.wait = found->second.spent > 0 ? own.spent * found->second.wait / found->second.spent : 0;
      keep_longest(functions[id++], own, trace.ranks);
    }
  }
  sort_by_cost(functions);
  return functions;
}

}  // namespace

Waits waits_of(const Trace& trace) {
  Waits waits;
  if (!trace.rest || trace.rest->stands_in) return waits;
  if (const auto& timeline = trace.timings.timeline) {
    std::vector<RankSums> ranks(trace.ranks);
    for (const Excerpt& excerpt : timeline->excerpts) add_excerpt(trace, excerpt, ranks);
    const bool on_one_clock =
        std::ranges::count(trace.processes, unknown_clock_error, &Process::clock_error_ns) == 0;
    for (Rank rank = 0; rank < trace.ranks; ++rank) {
      for (auto& [site, sums] : ranks[rank]) {
        sums.rank = rank;
        sums.site = site;
        if (!sums.linked || !on_one_clock) sums.wait = unknown;
      }
    }
    if (on_one_clock) find_delays(ranks, waits);
    waits.run = static_cast<double>(timeline->run_ns) / 1e9;
    waits.sites.resize(timeline->sites.size());
    for (const RankSums& own : ranks) {
      for (const auto& [site, sums] : own) {
        if (sums.caused > 0) waits.delays.push_back(sums);
        if (site == no_id) continue;
        waits.times.push_back(sums);
        keep_longest(
            waits.sites[site],
            {timeline->sites[site].function, site, sums.rank, std::round(sums.calls), sums.spent, sums.wait},
            trace.ranks);
      }
    }
    sort_by_cost(waits.sites);
    std::ranges::sort(waits.times, {}, [](const SiteTimes& each) { return std::pair(each.rank, each.site); });
    std::ranges::sort(waits.delays, {},
                      [](const SiteTimes& each) { return std::tuple(-each.caused, each.rank, each.site); });
  }
  waits.functions = functions_of(trace, waits.times);
  return waits;
}

}  // namespace a2av
