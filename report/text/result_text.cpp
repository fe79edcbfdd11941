#include "report/text/result_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "core/base/text_table.hpp"
#include "core/base/units.hpp"
#include "core/trace/cohorts.hpp"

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
  TextTable table({"pattern", "<form", "<condition", "weight", "ranks", "bytes", "samples",
                   result.simulation.empty() ? "median" : "predicted", interval_name(result), "wait",
                   "transfer"});
  for (const Id id : std::span(order).first(std::min(order.size(), max_rows))) {
    const Case& entry = result.cases[id];
    const PatternSummary& pattern = result.patterns[entry.pattern];
    table.add({std::to_string(entry.pattern), form_text(entry), condition_name(result, entry.condition),
               format_count(entry.weight), format_count(result.groups[pattern.group].size()),
               format_bytes(static_cast<double>(pattern.bytes)),
               result.simulation.empty() ? format_count(entry.samples) : "", format_time(entry.time.value),
               entry.has_own_interval() ? interval_text(entry.time) : "-", format_time(entry.wait),
               format_time(entry.transfer.value)});
  }
  if (order.size() <= max_rows) return table.text();
  return table.text() +
         fmt::format("  and {} in summary.csv\n", count_of(order.size() - max_rows, "lighter case"));
}

std::string cohorts_text(const Result& result) {
  struct Row {
    std::uint64_t calls = 0;
    std::uint64_t samples = 0;
    Bytes least = UINT64_MAX;
    Bytes most = 0;
    double seconds = 0;
  };
  std::map<Id, Row> cohorts;
  for (const Case& entry : result.cases) {
    if (entry.condition != 0) continue;
    const Bytes bytes = result.patterns[entry.pattern].bytes;
    Row& row = cohorts[entry.cohort];
    row = {row.calls + entry.weight, row.samples + entry.samples, std::min(row.least, bytes),
           std::max(row.most, bytes), row.seconds + static_cast<double>(entry.weight) * entry.time.value};
  }
  if (!is_varied(result.patterns.size(), cohorts.size())) return cases_text(result);
  std::vector<std::pair<Id, Row>> rows(cohorts.begin(), cohorts.end());
  std::ranges::stable_sort(rows, std::greater(),
                           [](const auto& row) { return std::fmax(row.second.seconds, 0); });
  TextTable table({"cohort", "calls", "bytes per call", "samples", "time per call", "in all"});
  for (const auto& [id, row] : std::span(rows).first(std::min(rows.size(), max_rows))) {
    table.add(
        {std::to_string(id), format_count(row.calls),
         format_bytes(static_cast<double>(row.least)) + " to " + format_bytes(static_cast<double>(row.most)),
         format_count(row.samples), format_time(row.seconds / static_cast<double>(row.calls)),
         format_time(row.seconds)});
  }
  return table.text() +
         (rows.size() > max_rows
              ? fmt::format("  and {} in summary.csv\n", count_of(rows.size() - max_rows, "lighter cohort"))
              : "");
}

std::string state_text(const StateCheck& check) {
  const auto number = [](double value) { return std::isnan(value) ? "-" : fmt::format("{:.2f}", value); };
  TextTable table({"<", "core's cache", "shared cache", "memory", "unmapped", "coldness"});
  for (const auto& [name, side] :
       {std::pair("application", check.recorded), std::pair("replay", check.replayed)}) {
    table.add({name, format_percent(side.core), format_percent(side.shared), format_percent(side.memory),
               format_percent(side.unmapped), number(side.cache_coldness)});
  }
  return fmt::format(
      "\nWhere the buffers were, by {}:\n{}"
      "Coldness is of MPI's own code and data: 0 is in the core's cache, 1 just out of it, and more is "
      "further out.\n\n",
      count_of(check.probes, "probe"), table.text());
}

std::string totals_table(const Result& result) {
  const std::vector<Total> totals = totals_of(result);
  const bool spent = result.simulation.empty() && std::ranges::any_of(totals, [](const Total& total) {
                       return total.spent.time.value >= 0;
                     });
  if (totals.size() == 1 && result.sweep.names.empty()) {
    const Total& total = totals[0];
    if (std::isnan(total.time.value)) return "No total: some cases have no samples.\n";
    if (!result.simulation.empty())
      return fmt::format("Predicted total: {} (range: {})\n", format_time(total.time.value),
                         interval_text(total.time));
    return headline_text(total.time, total.spent.time);
  }
  std::vector<std::string> headings = result.sweep.names;
  headings.insert(headings.end(), {"<condition", result.simulation.empty() ? "typical total" : "predicted",
                                   interval_name(result), "spent", "95% interval", "wait", "transfer"});
  TextTable table(headings);
  for (const Total& total : totals) {
    std::vector<std::string> row;
    for (std::size_t i = 0; i < result.sweep.names.size(); ++i)
      row.push_back(parameter_text(result.sweep, total.point, i));
    row.insert(row.end(), {condition_name(result, total.condition), format_time(total.time.value),
                           interval_text(total.time), spent ? format_time(total.spent.time.value) : "",
                           spent ? interval_text(total.spent.time) : "", format_time(total.wait),
                           format_time(total.transfer.value)});
    table.add(row);
  }
  return "Totals:\n" + table.text();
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
  if (ranking.size() < 2 ||
      std::ranges::any_of(ranking, [](const Contender& entry) { return std::isnan(entry.seconds.value); }))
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

std::string interval_text(const Estimate& seconds) {
  if (seconds.high > 10 * seconds.value && says_nothing(seconds)) return "unknown";
  return !(seconds.low < seconds.high) ? "-" : format_time(seconds.low) + " to " + format_time(seconds.high);
}

std::string ratio_interval_text(const Estimate& ratio) {
  if (says_nothing(ratio)) return "unknown";
  return std::isnan(ratio.low) ? "-" : fmt::format("{:.3f} to {:.3f}", ratio.low, ratio.high);
}

std::string ratio_text(double ratio) { return std::isnan(ratio) ? "-" : fmt::format("{:.3f}", ratio); }

std::string headline_text(const Estimate& typical, const Estimate& spent) {
  const auto line = [](std::string_view name, const Estimate& time) {
    return fmt::format("{}: {} (95% interval: {})\n", name, format_time(time.value), interval_text(time));
  };
  return line("Typical total", typical) + (spent.value >= 0 ? line("Spent", spent) : "");
}

std::string totals_text(const Result& result) { return totals_table(result) + drawn_text(result); }

std::string result_text(const Result& result) {
  const std::string cases =
      !result.sweep.names.empty() ? "" : (result.drawn ? cohorts_text(result) : cases_text(result)) + '\n';
  return cases + totals_text(result) + (result.state ? state_text(*result.state) : "");
}

std::string drawn_text(const Result& result) {
  if (!result.drawn || result.drawn->share_of_calls >= 1) return {};
  return fmt::format(
      "Estimated from {} across the whole run: {} of all were measured, with {} of the bytes.\n",
      count_of(result.drawn->calls, "call"), format_percent(result.drawn->share_of_calls),
      format_percent(result.drawn->share_of_bytes));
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
    if (entry.pattern >= max_rows || entry.samples == 0 || !result.sweep.names.empty()) continue;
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

std::string memory_words(const Result& result) {
  if (result.memory == MemoryKind::host) return {};
  return fmt::format(", memory {} ({})", name_in(memory_names, result.memory), printable(result.gpu));
}

}  // namespace a2av
