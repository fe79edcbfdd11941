#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/outputs.hpp"
#include "core/base/table.hpp"
#include "core/base/units.hpp"
#include "core/result_format/result_folder.hpp"
#include "core/result_format/run_json.hpp"

namespace a2av {
namespace {

double seconds_in(const TableRow& row, std::size_t column) {
  if (row.text(column).empty()) return unknown;
  const double seconds = row.number(column);
  if (seconds < 0) fail("a time is negative");
  return seconds;
}

Id index_in(const TableRow& row, std::size_t column, std::size_t size) {
  const std::uint64_t index = row.count(column);
  if (index >= size) fail("{} is not in run.json", index);
  return static_cast<Id>(index);
}

std::vector<Column> required(std::initializer_list<std::string_view> names) {
  std::vector<Column> columns;
  for (const std::string_view name : names) columns.push_back({{name}});
  return columns;
}

void read_summary(const std::string& path, Result& result) {
  enum : std::size_t {
    id,
    pattern,
    form,
    weight,
    samples,
    dropped,
    exchange,
    placement,
    arrival,
    buffers,
    time,
    time_low,
    time_high,
    transfer,
    transfer_low,
    transfer_high,
    wait,
    mean,
    first,
    traffic,
    cohort
  };
  auto columns =
      required({"case", "pattern", "form", "weight", "samples", "dropped", "exchange", "placement", "arrival",
                "buffers", "median_s", "ci_low_s", "ci_high_s", "transfer_s", "transfer_ci_low_s",
                "transfer_ci_high_s", "wait_s", "rank_mean_s", "first_call_s"});
  columns.push_back({{"traffic"}, result.explanation.has_value()});
  columns.push_back({{"cohort"}, result.drawn.has_value()});
  std::vector<ConditionNames> conditions(result.cases.size());
  read_table(read_text(path), path, columns, [&](const TableRow& row) {
    const Id index = index_in(row, id, result.cases.size());
    if (!result.cases[index].form.empty()) fail("case {} is there twice", index);
    const auto text = [&](std::size_t column) { return std::string(row.text(column)); };
    const auto seconds = [&](std::size_t column) { return seconds_in(row, column); };
    conditions[index] = {text(exchange), text(placement), text(arrival), text(buffers),
                         row.has(traffic) ? text(traffic) : "whole"};
    result.cases[index] = {index_in(row, pattern, result.patterns.size()),
                           text(form),
                           row.count(weight),
                           0,
                           row.count(samples),
                           row.count(dropped),
                           {seconds(time), seconds(time_low), seconds(time_high)},
                           {seconds(transfer), seconds(transfer_low), seconds(transfer_high)},
                           seconds(wait),
                           seconds(mean),
                           seconds(first),
                           row.has(cohort) ? index_in(row, cohort, result.cases.size()) : no_id};
  });
  for (Id index = 0; index < result.cases.size(); ++index) {
    if (result.cases[index].form.empty()) fail("{} lacks case {}; copy it again", path, index);
    const auto known = std::ranges::find(result.conditions, conditions[index]);
    result.cases[index].condition = static_cast<Id>(known - result.conditions.begin());
    if (known == result.conditions.end()) result.conditions.push_back(conditions[index]);
  }
  if (result.cases.empty()) fail("{} has no cases", path);
  if (!result.explanation) return;
  for (const Experiment& experiment : result.explanation->experiments) {
    if (std::max(experiment.condition, experiment.against) >= result.conditions.size())
      fail("{} lacks a condition that run.json explains", path);
  }
}

/// To 1%, since a spreadsheet may have rounded them.
bool agree(double a, double b) { return std::isnan(a) ? std::isnan(b) : std::abs(a - b) <= 0.01 * a + 1e-9; }

void check_totals(const Result& result, std::span<const Estimate> stated) {
  const std::vector<Total> totals = totals_of(result);
  if (totals.size() != stated.size())
    fail("summary.csv gives {}, and run.json has {}", count_of(totals.size(), "total"), stated.size());
  // Earlier releases added up the ends of vague intervals as they were.
  const bool has_vague = std::ranges::any_of(result.cases, is_vague, &Case::time);
  for (std::size_t i = 0; i < totals.size(); ++i) {
    for (const auto field : {&Estimate::value, &Estimate::low, &Estimate::high}) {
      if (agree(stated[i].*field, totals[i].time.*field) || (has_vague && field != &Estimate::value))
        continue;
      fail("summary.csv gives {} of {}, and run.json has {}",
           field == &Estimate::value ? "a total" : "an interval's end", format_time(totals[i].time.*field),
           format_time(stated[i].*field));
    }
  }
}

void check_samples(const Result& result, std::span<const Rounds> samples) {
  for (Id id = 0; id < samples.size(); ++id) {
    const Case& entry = result.cases[id];
    std::vector<CallTimes> all;
    for (const auto& round : samples[id]) all.insert(all.end(), round.begin(), round.end());
    if (all.size() != entry.samples)
      fail("summary.csv gives case {} {}, and samples.csv has {}", id, count_of(entry.samples, "sample"),
           all.size());
    const CallTimes medians = median_times(all);
    for (const auto& [stated, found] :
         {std::pair(entry.time.value, medians.time), std::pair(entry.transfer.value, medians.transfer)}) {
      if (!all.empty() && !std::isnan(stated) && !agree(found, stated))
        fail("summary.csv gives case {} a median of {}, and samples.csv {}", id, format_time(stated),
             format_time(found));
    }
  }
}

/// A replay that was killed may have replaced some of its files and not yet the others. And a result may have
/// been copied without its samples.
void check_agreement(const Result& result, std::span<const Estimate> stated_totals) {
  if (!result.complete) return;
  const std::vector<Rounds> samples = path_exists(result.folder + "/samples.csv")
                                          ? read_samples(result.folder, result)
                                          : std::vector<Rounds>();
  try {
    check_totals(result, stated_totals);
    check_samples(result, samples);
  } catch (const Error& error) {
    fail("the files of {} disagree: {}. One was edited, or is from another launch; copy the result again",
         result.folder, error.what());
  }
}

}  // namespace

bool is_result_folder(const std::string& path) {
  finish_replacing(path);
  return is_regular_file(path + "/run.json");
}

/// Whether a replay could have left MPI between the start of some call and its Wait.
static bool has_flights(const Result& result) {
  return result.simulation.empty() && std::ranges::any_of(result.cases, [&](const Case& entry) {
           return (entry.form.starts_with("MPI_I") || entry.form.find("_init") != std::string::npos) &&
                  (result.mode == "trace" || result.conditions[entry.condition].arrival == "recorded");
         });
}

Result read_result_or_links(const std::string& folder) {
  finish_replacing(folder);
  const std::string path = folder + "/run.json";
  const std::string text = read_text(path);
  RunJson run;
  try {
    run = decode_run_json(text);
  } catch (const Error& error) {
    fail("cannot load {}: {}", path, error.what());
  }
  run.result.folder = folder;
  if (run.result.of_links()) return std::move(run.result);
  read_summary(folder + "/summary.csv", run.result);
  check_agreement(run.result, run.totals);
  run.result.times_flights = run.result.times_flights && has_flights(run.result);
  return std::move(run.result);
}

Result read_result(const std::string& folder) {
  Result result = read_result_or_links(folder);
  if (result.of_links())
    fail("{} is a check of links, and has no times; `a2av info` and `a2av trend` show it", folder);
  return result;
}

std::vector<Rounds> read_samples(const std::string& folder, const Result& result) {
  const std::string path = folder + "/samples.csv";
  std::vector<std::map<std::uint64_t, std::vector<CallTimes>>> by_round(result.cases.size());
  read_table(read_text(path), path,
             required({"case", "round", "time_s", "rank_mean_s", "wait_s", "transfer_s"}),
             [&](const TableRow& row) {
               by_round[index_in(row, 0, by_round.size())][row.count(1)].push_back(
                   {row.number(2), row.number(3), seconds_in(row, 4), seconds_in(row, 5)});
             });
  std::vector<Rounds> samples(by_round.size());
  for (Id id = 0; id < samples.size(); ++id) {
    for (auto& [round, values] : by_round[id]) samples[id].push_back(std::move(values));
  }
  return samples;
}

std::vector<Portion> read_rank_portions(const std::string& folder, const Result& result, Id condition) {
  const std::string path = folder + "/ranks.csv";
  auto columns =
      required({"rank", "host", "exchange", "placement", "arrival", "buffers", "bytes_sent", "bytes_received",
                "off_node_bytes_sent", "off_node_bytes_received", "time_s", "wait_s"});
  columns.push_back({{"traffic"}, false});
  std::vector<Portion> ranks(result.ranks);
  read_table(read_text(path), path, columns, [&](const TableRow& row) {
    const auto text = [&](std::size_t column) { return std::string(row.text(column)); };
    if (ConditionNames{text(2), text(3), text(4), text(5), row.has(12) ? text(12) : "whole"} !=
        result.conditions[condition])
      return;
    ranks[index_in(row, 0, ranks.size())] = {text(1),
                                             {row.count(6), row.count(7), row.count(8), row.count(9)},
                                             seconds_in(row, 10),
                                             seconds_in(row, 11)};
  });
  return ranks;
}

}  // namespace a2av
