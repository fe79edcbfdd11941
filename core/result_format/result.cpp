#include "core/result_format/result.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/base/text.hpp"
#include "core/base/units.hpp"

namespace a2av {

Result result_for(const Trace& trace, const std::string& trace_name) {
  Result result;
  result.ranks = trace.ranks;
  result.trace_name = trace_name;
  result.trace_identity = trace_identity(trace);
  result.rest_identity = rest_identity(trace);
  if (trace.rest) result.rest_bytes = trace.rest->bytes();
  result.memory = memory_of(trace);
  result.groups = trace.groups;
  result.sweep = trace.sweep;
  const auto identities = pattern_identities(trace);
  for (Id id = 0; id < trace.patterns.size(); ++id) {
    const Pattern& pattern = trace.patterns[id];
    result.patterns.push_back({pattern.group, pattern.cells.bytes(), pattern.cells.size(), identities[id],
                               pattern.origin ? pattern.origin->identity : identities[id], pattern.point});
  }
  return result;
}

bool is_vague(const Estimate& seconds) {
  return !(seconds.low >= seconds.value / vague_reach && seconds.high <= seconds.value * vague_reach);
}

Estimate total_of(std::span<const Group> groups, std::span<const WeightedTime> parts) {
  constexpr double minor_share = 0.2;
  double all = 0;
  double vague = 0;
  for (const WeightedTime& part : parts) {
    const double seconds = static_cast<double>(part.weight) * part.seconds.value;
    all += seconds;
    vague += is_vague(part.seconds) ? seconds : 0;
  }
  Estimate total;
  for (const auto field : {&Estimate::value, &Estimate::low, &Estimate::high}) {
    std::vector<double> seconds(groups.size());
    for (const auto& [group, weight, own] : parts) {
      const Estimate bounded{own.value, std::fmax(own.low, own.value / vague_reach),
                             std::fmin(own.high, own.value * vague_reach)};
      seconds[group] += static_cast<double>(weight) * (vague <= minor_share * all ? bounded : own).*field;
    }
    total.*field = largest_rank_total(groups, seconds);
  }
  return total;
}

std::vector<Total> totals_of(const Result& result) {
  std::map<std::pair<Id, Id>, std::array<std::vector<WeightedTime>, 3>> parts;
  for (const Case& entry : result.cases) {
    const PatternSummary& pattern = result.patterns[entry.pattern];
    auto& [time, transfer, wait] = parts[{pattern.point, entry.condition}];
    time.push_back({pattern.group, entry.weight, entry.time});
    transfer.push_back({pattern.group, entry.weight, entry.transfer});
    wait.push_back({pattern.group, entry.weight, {entry.wait}});
  }
  std::vector<Total> totals;
  for (const auto& [key, part] : parts) {
    totals.push_back({key.second, key.first, total_of(result.groups, part[0]),
                      total_of(result.groups, part[1]), total_of(result.groups, part[2]).value});
    if (const std::size_t index = key.first * result.conditions.size() + key.second;
        index < result.spent.size())
      totals.back().spent = result.spent[index];
  }
  return totals;
}

bool has_total(const Result& result) {
  return std::ranges::none_of(totals_of(result),
                              [](const Total& total) { return std::isnan(total.time.value); });
}

std::vector<Estimate> condition_totals(const Result& result) {
  std::vector<std::vector<WeightedTime>> parts(result.conditions.size());
  for (const Case& entry : result.cases)
    parts[entry.condition].push_back({result.patterns[entry.pattern].group, entry.weight, entry.time});
  std::vector<Estimate> totals;
  for (const auto& part : parts) totals.push_back(total_of(result.groups, part));
  return totals;
}

double bytes_moved(const Result& result) {
  double bytes = 0;
  for (const Case& entry : result.cases) {
    if (entry.condition == 0)
      bytes += static_cast<double>(entry.weight) * static_cast<double>(result.patterns[entry.pattern].bytes);
  }
  return bytes;
}

Spent spent_under(const Result& result, Id condition) {
  if (result.spent.empty()) return {};
  Spent all{{0, 0, 0}, 0};
  for (std::size_t index = condition; index < result.spent.size(); index += result.conditions.size()) {
    const auto& [time, transfer] = result.spent[index];
    all = {{all.time.value + time.value, all.time.low + time.low, all.time.high + time.high},
           all.transfer + transfer};
  }
  return all;
}

std::vector<Id> heaviest_cases(const Result& result) {
  std::vector<Id> order = whole_group(static_cast<Id>(result.cases.size()));
  std::ranges::stable_sort(order, std::greater(), [&](Id id) {
    return static_cast<double>(result.cases[id].weight) *
           static_cast<double>(result.patterns[result.cases[id].pattern].bytes);
  });
  return order;
}

std::vector<Id> costliest_cases(const Result& result) {
  std::vector<double> seconds(result.patterns.size());
  for (const Case& entry : result.cases)
    seconds[entry.pattern] += static_cast<double>(entry.weight) * std::fmax(entry.time.value, 0);
  std::vector<Id> order = heaviest_cases(result);
  std::ranges::stable_sort(order, std::greater(), [&](Id id) { return seconds[result.cases[id].pattern]; });
  return order;
}

std::string case_title(const Result& result, Id id) {
  const Case& entry = result.cases[id];
  std::vector<std::string> parts{
      result.sweep.names.empty() || result.patterns.size() > result.sweep.points.size()
          ? fmt::format("pattern {}", entry.pattern)
          : "",
      point_name(result.sweep, result.patterns[entry.pattern].point), condition_name(result, entry.condition),
      entry.form == "MPI_Alltoallv" ? "" : entry.form};
  std::erase(parts, "");
  return join(parts, " ");
}

std::string point_name(const Sweep& sweep, Id point) {
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < sweep.names.size(); ++i) {
    parts.push_back(fmt::format("{}={:.12g}", sweep.names[i], sweep.points[point][i]));
  }
  return join(parts, " ");
}

std::string condition_name(const Result& result, Id condition) {
  std::vector<std::string> parts;
  for (const auto& entry : condition_fields) {
    const auto field = entry.second;
    const std::string& own = result.conditions[condition].*field;
    // An experiment is named by the one thing that it changes.
    if (result.explanation ? own != result.conditions[0].*field
                           : std::ranges::any_of(result.conditions, [&](const ConditionNames& other) {
                               return other.*field != own;
                             }))
      parts.push_back(field == &ConditionNames::traffic ? "traffic " + own : own);
  }
  return join(parts, " ");
}

bool same_trace(const Result& a, const Result& b) {
  return a.trace_identity == b.trace_identity && same_rest(a.rest_identity, b.rest_identity);
}

std::string method_difference(const Result& a, const Result& b) {
  const ByReplay* ours = a.replay();
  const ByReplay* theirs = b.replay();
  if (ours != nullptr && theirs != nullptr && ours->state && theirs->state &&
      std::isnan(ours->state->replayed.branch_coldness) !=
          std::isnan(theirs->state->replayed.branch_coldness))
    return "left the caches in another state";
  if (ours != nullptr && theirs != nullptr && ours->staged.has_value() != theirs->staged.has_value() &&
      ours->staged.value_or(true) && theirs->staged.value_or(true))
    return "left the caches in another state";
  return (ours != nullptr && ours->times_flights) == (theirs != nullptr && theirs->times_flights)
             ? ""
             : "counted the computing behind a nonblocking call as its time";
}

}  // namespace a2av
