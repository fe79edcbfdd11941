#include "report/text/result_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "base/text_table.hpp"
#include "base/units.hpp"

namespace a2av {
namespace {

constexpr std::size_t max_rows = 24;

std::string form_text(const Case& entry) { return entry.form == "MPI_Alltoallv" ? "" : entry.form; }

std::string parameter_text(const Sweep& sweep, Id point, std::size_t parameter) {
  const double value = sweep.points[point][parameter];
  return sweep.names[parameter] == "bytes" ? format_bytes(value) : fmt::format("{:g}", value);
}

std::string cases_text(const Result& result) {
  const std::vector<Id> order = heaviest_cases(result);
  TextTable table({"pattern", "<form", "<condition", "weight", "ranks", "bytes", "samples", "median",
                   "95% interval", "wait", "transfer"});
  for (const Id id : std::span(order).first(std::min(order.size(), max_rows))) {
    const Case& entry = result.cases[id];
    const PatternSummary& pattern = result.patterns[entry.pattern];
    table.add({std::to_string(entry.pattern), form_text(entry), condition_name(result, entry.condition),
               format_count(entry.weight), format_count(result.groups[pattern.group].size()),
               format_bytes(static_cast<double>(pattern.bytes)), format_count(entry.samples),
               format_time(entry.time.value), interval_text(entry.time), format_time(entry.wait),
               format_time(entry.transfer.value)});
  }
  if (order.size() <= max_rows) return table.text();
  return table.text() +
         fmt::format("  and {} in summary.csv\n", count_of(order.size() - max_rows, "lighter case"));
}

std::string totals_text(const Result& result) {
  const std::vector<Total> totals = totals_of(result);
  if (totals.size() == 1 && result.sweep.names.empty()) {
    if (std::isnan(totals[0].time.value)) return "No total: some cases have no samples.\n";
    if (!result.simulation.empty())
      return fmt::format("Weighted total: {}\n", format_time(totals[0].time.value));
    return fmt::format("Weighted total: {} (95% interval: {})\n", format_time(totals[0].time.value),
                       interval_text(totals[0].time));
  }
  std::vector<std::string> headings = result.sweep.names;
  headings.insert(headings.end(), {"<condition", "total", "95% interval", "wait", "transfer"});
  TextTable table(headings);
  for (const Total& total : totals) {
    std::vector<std::string> row;
    for (std::size_t i = 0; i < result.sweep.names.size(); ++i)
      row.push_back(parameter_text(result.sweep, total.point, i));
    row.insert(row.end(),
               {condition_name(result, total.condition), format_time(total.time.value),
                interval_text(total.time), format_time(total.wait), format_time(total.transfer.value)});
    table.add(row);
  }
  return "Weighted totals:\n" + table.text();
}

struct Contender {
  std::string exchange;
  Estimate seconds;
};

/// The exchanges that ran one job under the same other conditions, the first one given first.
struct Contest {
  std::string name;
  std::vector<Contender> contenders;
};

/// Adds the contest's row, and returns the winner if it clearly beats the first exchange.
std::string judge(const Contest& contest, TextTable& table) {
  std::vector<Contender> ranking = contest.contenders;
  if (std::ranges::any_of(ranking, [](const Contender& entry) { return std::isnan(entry.seconds.value); }))
    return {};
  std::ranges::stable_sort(ranking, {}, [](const Contender& entry) { return entry.seconds.value; });
  const Contender& best = ranking[0];
  const Contender& first = contest.contenders[0];
  const bool clear = best.seconds.high < ranking[1].seconds.low;
  table.add({contest.name, best.exchange, format_time(best.seconds.value),
             fmt::format("{:.2f}", best.seconds.value / first.seconds.value),
             clear ? "" : "within noise of " + ranking[1].exchange});
  return best.seconds.high < first.seconds.low ? best.exchange : "";
}

}  // namespace

std::string distance_text(double ratio) {
  return fmt::format("within {:.0f}%", std::max(1.0, std::ceil(100 * std::abs(ratio - 1) - 1e-9)));
}

std::string interval_text(const Estimate& seconds) {
  return !(seconds.low < seconds.high) ? "-" : format_time(seconds.low) + " to " + format_time(seconds.high);
}

std::string result_text(const Result& result) {
  return (result.sweep.names.empty() ? cases_text(result) + '\n' : "") + totals_text(result);
}

std::string winners_text(const Result& result, const std::function<std::string(const std::string&)>& advice) {
  const std::string& first = result.conditions[0].exchange;
  if (std::ranges::all_of(result.conditions,
                          [&](const ConditionNames& condition) { return condition.exchange == first; }))
    return {};
  Result conditions;
  conditions.conditions = result.conditions;
  for (ConditionNames& condition : conditions.conditions) condition.exchange.clear();

  std::vector<Contest> contests;
  std::map<std::string, std::size_t> by_name;
  const auto enter = [&](std::string name, Id condition, const Estimate& seconds) {
    if (const std::string rest = condition_name(conditions, condition); !rest.empty()) name += " " + rest;
    const auto [entry, added] = by_name.try_emplace(name, contests.size());
    if (added) contests.push_back({name, {}});
    contests[entry->second].contenders.push_back({result.conditions[condition].exchange, seconds});
  };
  for (const Case& entry : result.cases) {
    if (entry.pattern >= max_rows || !result.sweep.names.empty()) continue;
    enter(fmt::format("pattern {}{}", entry.pattern, form_text(entry).empty() ? "" : " " + entry.form),
          entry.condition, entry.time);
  }
  const std::size_t first_total = contests.size();
  for (const Total& total : totals_of(result)) {
    enter(result.sweep.names.empty() ? "overall" : point_name(result.sweep, total.point), total.condition,
          total.time);
  }

  TextTable table({"<", "<fastest", "time", "/ " + first, "<"});
  std::map<std::string, std::string> tips;
  for (std::size_t i = 0; i < contests.size(); ++i) {
    const std::string winner = judge(contests[i], table);
    if (!winner.empty() && (i >= first_total || !advice(winner).empty())) tips[winner] = advice(winner);
  }
  std::string text = "\nFastest exchange:\n" + table.text();
  for (const auto& [exchange, tip] : tips) {
    if (!tip.empty()) text += fmt::format("An application gets {} with: {}\n", exchange, tip);
  }
  return text;
}

}  // namespace a2av
