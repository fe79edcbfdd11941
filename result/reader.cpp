#include <algorithm>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/table.hpp"
#include "base/units.hpp"
#include "result/result_folder.hpp"
#include "result/run_json.hpp"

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

bool same_cases(const Result& a, const Result& b) {
  return a.trace_identity == b.trace_identity && a.conditions == b.conditions && a.mode == b.mode &&
         a.simulation == b.simulation &&
         std::ranges::equal(a.cases, b.cases, [](const Case& x, const Case& y) {
           return x.pattern == y.pattern && x.condition == y.condition && x.form == y.form;
         });
}

}  // namespace

bool is_result_folder(const std::string& path) { return is_regular_file(path + "/run.json"); }

Result read_result(const std::string& folder) {
  const std::string path = folder + "/run.json";
  const std::string text = read_text(path);
  Result result;
  try {
    result = decode_run_json(text);
  } catch (const Error& error) {
    fail("cannot load {}: {}", path, error.what());
  }
  read_summary(folder + "/summary.csv", result);
  return result;
}

Platform read_platform(const std::string& path) {
  if (is_result_folder(path)) return {path, {read_result(path)}, path};
  Platform platform{path, {}};
  for (const std::string& folder : list_folder(path)) {
    if (!is_result_folder(folder)) continue;
    platform.launches.push_back(read_result(folder));
    if (platform.folder.empty()) platform.folder = folder;
    if (!same_cases(platform.first(), platform.launches.back())) {
      fail(
          "{} and {} are not launches of the same trace with the same options; keep each platform's launches "
          "in a folder of their own",
          platform.folder, folder);
    }
  }
  if (platform.launches.empty()) fail("{} is not a result, and holds none: there is no run.json", path);
  return platform;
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

std::vector<Portion> read_rank_portions(const std::string& folder, const Result& result) {
  const std::string path = folder + "/ranks.csv";
  auto columns =
      required({"rank", "host", "exchange", "placement", "arrival", "buffers", "bytes_sent", "bytes_received",
                "off_node_bytes_sent", "off_node_bytes_received", "time_s", "wait_s"});
  columns.push_back({{"traffic"}, false});
  std::vector<Portion> ranks(result.ranks);
  read_table(read_text(path), path, columns, [&](const TableRow& row) {
    const auto text = [&](std::size_t column) { return std::string(row.text(column)); };
    if (ConditionNames{text(2), text(3), text(4), text(5), row.has(12) ? text(12) : "whole"} !=
        result.conditions[0])
      return;
    ranks[index_in(row, 0, ranks.size())] = {text(1),
                                             {row.count(6), row.count(7), row.count(8), row.count(9)},
                                             seconds_in(row, 10),
                                             seconds_in(row, 11)};
  });
  return ranks;
}

}  // namespace a2av
