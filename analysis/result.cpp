#include "analysis/result.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "base/units.hpp"
#include "trace/kinds.hpp"

namespace a2av {
namespace {

Estimate estimate_field(const Rounds& rounds, double CallTimes::*field) {
  std::vector<std::vector<double>> values;
  for (const auto& round : rounds) {
    auto& own = values.emplace_back();
    for (const CallTimes& sample : round) own.push_back(sample.*field);
  }
  return estimate_median(values);
}

/// An application's run is a fact, not a sample: where its calls are too few for an interval, their range
/// stands.
void bound_by_range(Estimate& estimate, const std::vector<CallTimes>& samples, double CallTimes::*field) {
  if (samples.size() >= 6) return;
  estimate.low = estimate.high = estimate.value;
  for (const CallTimes& sample : samples) {
    estimate.low = std::fmin(estimate.low, sample.*field);
    estimate.high = std::fmax(estimate.high, sample.*field);
  }
}

}  // namespace

Result result_for(const Trace& trace, const std::string& trace_name) {
  Result result;
  result.ranks = trace.ranks;
  result.trace_name = trace_name;
  result.trace_identity = trace_identity(trace);
  result.groups = trace.groups;
  result.sweep = trace.sweep;
  const auto identities = pattern_identities(trace);
  for (Id id = 0; id < trace.patterns.size(); ++id) {
    const Pattern& pattern = trace.patterns[id];
    result.patterns.push_back({pattern.group, bytes_of(pattern.cells), pattern.cells.size(), identities[id],
                               pattern.origin ? pattern.origin->identity : identities[id], pattern.point});
  }
  return result;
}

Result application_result(const Trace& trace, const std::string& trace_name) {
  Result result = result_for(trace, trace_name);
  result.label = trace_name;
  result.application = true;
  result.complete = trace.complete;
  if (trace.provenance.contains("mpi")) result.mpi = trace.provenance.at("mpi");
  result.hosts = trace.hosts;
  result.processes = trace.processes;
  result.variants = {{"alltoallv", "launched", "recorded", "recorded"}};
  const TraceTimes times(trace);
  for (const CallKind& kind : kinds_of(trace)) {
    Case entry{kind.pattern, kind_name(kind), kind.calls.size()};
    const std::vector<CallTimes> samples = times.samples(kind.calls);
    summarise(entry, {samples}, 0);
    bound_by_range(entry.time, samples, &CallTimes::time);
    bound_by_range(entry.transfer, samples, &CallTimes::transfer);
    result.cases.push_back(std::move(entry));
  }
  return result;
}

void summarise(Case& entry, Rounds rounds, double clock_error) {
  std::vector<CallTimes> all;
  for (const auto& round : rounds) all.insert(all.end(), round.begin(), round.end());
  withhold_uncertain(all, clock_error);
  const CallTimes medians = median_times(all);
  entry.samples = all.size();
  entry.time = estimate_field(rounds, &CallTimes::time);
  entry.transfer = std::isnan(medians.transfer) ? Estimate{} : estimate_field(rounds, &CallTimes::transfer);
  entry.wait = medians.wait;
  entry.mean = all.empty() ? unknown : 0;
  for (const CallTimes& sample : all) entry.mean += sample.mean / static_cast<double>(all.size());
}

Estimate total_of(std::span<const Group> groups, std::span<const WeightedTime> parts) {
  Estimate total;
  for (const auto field : {&Estimate::value, &Estimate::low, &Estimate::high}) {
    std::vector<double> seconds(groups.size());
    for (const WeightedTime& part : parts)
      seconds[part.group] += static_cast<double>(part.weight) * part.seconds.*field;
    total.*field = largest_rank_total(groups, seconds);
  }
  return total;
}

std::vector<Total> totals_of(const Result& result) {
  std::map<std::pair<Id, Id>, std::array<std::vector<WeightedTime>, 3>> parts;
  for (const Case& entry : result.cases) {
    const PatternSummary& pattern = result.patterns[entry.pattern];
    auto& [time, transfer, wait] = parts[{pattern.point, entry.variant}];
    time.push_back({pattern.group, entry.weight, entry.time});
    transfer.push_back({pattern.group, entry.weight, entry.transfer});
    wait.push_back({pattern.group, entry.weight, {entry.wait}});
  }
  std::vector<Total> totals;
  for (const auto& [key, part] : parts) {
    totals.push_back({key.second, key.first, total_of(result.groups, part[0]),
                      total_of(result.groups, part[1]), total_of(result.groups, part[2]).value});
  }
  return totals;
}

std::vector<Rank> ranks_by_host(const Result& result) {
  std::vector<Rank> ranks(result.hosts.size());
  for (const Process& process : result.processes) {
    if (process.host != no_id) ++ranks[process.host];
  }
  return ranks;
}

std::vector<Estimate> variant_totals(const Result& result) {
  std::vector<std::vector<WeightedTime>> parts(result.variants.size());
  for (const Case& entry : result.cases)
    parts[entry.variant].push_back({result.patterns[entry.pattern].group, entry.weight, entry.time});
  std::vector<Estimate> totals;
  for (const auto& part : parts) totals.push_back(total_of(result.groups, part));
  return totals;
}

std::vector<Id> heaviest_cases(const Result& result) {
  std::vector<Id> order = whole_group(static_cast<Id>(result.cases.size()));
  std::ranges::stable_sort(order, std::greater(), [&](Id id) {
    return static_cast<double>(result.cases[id].weight) *
           static_cast<double>(result.patterns[result.cases[id].pattern].bytes);
  });
  return order;
}

std::string case_title(const Result& result, Id id) {
  const Case& entry = result.cases[id];
  std::vector<std::string> parts{
      result.sweep.names.empty() || result.patterns.size() > result.sweep.points.size()
          ? fmt::format("pattern {}", entry.pattern)
          : "",
      point_name(result.sweep, result.patterns[entry.pattern].point), variant_name(result, entry.variant),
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

std::string variant_name(const Result& result, Id variant) {
  std::vector<std::string> parts;
  for (const auto field :
       {&Variant::exchange, &Variant::placement, &Variant::arrival, &Variant::buffers, &Variant::traffic}) {
    const std::string& own = result.variants[variant].*field;
    // An experiment is named by the one thing that it changes.
    if (result.explanation
            ? own != result.variants[0].*field
            : std::ranges::any_of(result.variants, [&](const Variant& other) { return other.*field != own; }))
      parts.push_back(field == &Variant::traffic ? "traffic " + own : own);
  }
  return join(parts, " ");
}

std::string empty_message_handling(std::string_view mpi) {
  if (mpi.starts_with("MPICH")) return "skipped";
  constexpr std::string_view open_mpi = "Open MPI v";
  if (!mpi.starts_with(open_mpi)) return "unknown";
  std::vector<double> version;
  for (const std::string_view part : words(mpi.substr(open_mpi.size()), ".,abr "))
    version.push_back(as_number(part).value_or(0));
  version.resize(3);
  if (version <= std::vector<double>{4, 1, 5}) return "sent";
  return version >= std::vector<double>{5, 0, 3} ? "skipped" : "unknown";
}

}  // namespace a2av
