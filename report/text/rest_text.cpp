#include "report/text/rest_text.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/statistics/estimates.hpp"
#include "core/base/text.hpp"
#include "core/base/text_table.hpp"
#include "core/base/units.hpp"
#include "report/text/findings.hpp"
#include "report/text/result_text.hpp"

namespace a2av {
namespace {

constexpr std::size_t most_rest_cases = 8;

std::string traffic_words(const ClassCost& cost, std::string_view noun) {
  const std::string bytes = format_bytes(static_cast<double>(cost.bytes.value_or(0)));
  return cost.calls == 0 ? (cost.bytes > 0 ? bytes : "")
         : cost.bytes    ? bytes + " in " + count_of(cost.calls, noun)
                         : "";
}

}  // namespace

std::string_view part_name(JobPart part) {
  constexpr std::array<std::string_view, job_parts> names{"computing",         "all-to-all", "point-to-point",
                                                          "other collectives", "one-sided",  "file I/O"};
  return names[static_cast<std::size_t>(part)];
}

std::vector<std::pair<JobPart, double>> parts_of(const Breakdown& breakdown) {
  std::vector<std::pair<JobPart, double>> parts{
      {JobPart::computing, breakdown.computing},
      {JobPart::all_to_all, breakdown.all_to_all},
      {JobPart::point_to_point, breakdown.of(RestClass::point_to_point).mean},
      {JobPart::collectives, breakdown.of(RestClass::collectives).mean}};
  for (const auto& [part, rest_class] :
       {std::pair(JobPart::one_sided, RestClass::one_sided), std::pair(JobPart::io, RestClass::io)}) {
    if (breakdown.of(rest_class).calls > 0) parts.emplace_back(part, breakdown.of(rest_class).mean);
  }
  return parts;
}

std::string breakdown_text(const Trace& trace, const Breakdown& breakdown) {
  const std::string sends = traffic_words(breakdown.of(RestClass::point_to_point), "message");
  const std::string collectives = traffic_words(breakdown.of(RestClass::collectives), "call");
  if (std::isnan(breakdown.run)) {
    return (sends.empty() ? "" : fmt::format("The rest has {} point to point.\n", sends)) +
           (collectives.empty() ? "" : fmt::format("The rest has {} of other collectives.\n", collectives));
  }
  TextTable table({"<", "time", "share", "<"});
  const std::array<std::string, job_parts> more{
      breakdown.whole ? "" : "with the calls that were left out",
      traffic_words({trace.calls.size(), total_bytes(trace)}, "call"), sends, collectives};
  for (const auto& [part, seconds] : parts_of(breakdown))
    table.add({std::string(part_name(part)), format_time(seconds), run_percent(seconds / breakdown.run),
               more[static_cast<std::size_t>(part)]});
  return fmt::format("Where the run of {} went, on average over the ranks, waiting included:\n{}",
                     format_time(breakdown.run), table.text());
}

std::string rest_result_text(std::span<const Result> launches) {
  const Result& first = launches[0];
  const auto is_alike = [&](const Result& launch) { return launch.rest.size() == first.rest.size(); };
  if (first.rest.empty() || !std::ranges::all_of(launches, is_alike)) return {};
  TextTable table({"<", "<", "time", interval_name(first)});
  for (std::size_t placement = 0; placement < first.rest.size(); ++placement) {
    for (const auto& [part, field] : {std::pair(JobPart::point_to_point, &RestResult::point_to_point),
                                      std::pair(JobPart::collectives, &RestResult::collectives)}) {
      std::vector<Estimate> each;
      for (const Result& launch : launches) each.push_back(launch.rest[placement].*field);
      if (each[0].value == 0) continue;
      const Estimate seconds = estimate_over_launches(each);
      table.add({first.rest.size() > 1 ? printable(first.rest[placement].placement) : "",
                 std::string(part_name(part)), format_time(seconds.value), interval_text(seconds)});
    }
  }
  return "The rest of the application's MPI calls, without waiting:\n" + table.text();
}

std::string rest_cases_text(const Result& result) {
  if (result.rest.empty()) return {};
  const std::vector<RestCase>& cases = result.rest[0].cases;
  TextTable table({"<costliest of the rest", "ranks", "size", "weight", "each"});
  for (const RestCase& each : std::span(cases).first(std::min(cases.size(), most_rest_cases)))
    table.add({printable(each.function), format_count(each.ranks),
               format_bytes(static_cast<double>(each.bytes)), format_count(each.weight),
               format_time(each.seconds)});
  return table.text();
}

}  // namespace a2av
