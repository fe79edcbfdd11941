#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/outputs.hpp"
#include "core/base/units.hpp"
#include "core/result_format/result_folder.hpp"
#include "core/result_format/run_json.hpp"
#include "core/result_format/tables.hpp"

namespace a2av {
namespace {

Id checked_index(Id index, std::size_t size) {
  if (index >= size) fail("{} is not in run.json", index);
  return index;
}

void read_summary(const std::string& path, Result& result) {
  std::vector<ConditionNames> conditions(result.cases.size());
  CsvRecord::read(path, SummaryRow{&result}, summary_columns, [&](SummaryRow& row) {
    if (!result.cases[checked_index(row.id, result.cases.size())].form.empty())
      fail("case {} is there twice", row.id);
    checked_index(row.entry.pattern, result.patterns.size());
    if (result.drawn()) checked_index(row.entry.cohort, result.cases.size());
    result.cases[row.id] = std::move(row.entry);
    conditions[row.id] = std::move(row.names);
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

void check_totals(const Result& result, std::span<const Total> stated) {
  const std::vector<Total> totals = totals_of(result);
  if (totals.size() != stated.size())
    fail("summary.csv gives {}, and run.json has {}", count_of(totals.size(), "total"), stated.size());
  // Earlier releases added up the ends of vague intervals as they were.
  const bool has_vague = std::ranges::any_of(result.cases, is_vague, &Case::time);
  for (std::size_t i = 0; i < totals.size(); ++i) {
    for (const auto field : {&Estimate::value, &Estimate::low, &Estimate::high}) {
      if (agree(stated[i].time.*field, totals[i].time.*field) || (has_vague && field != &Estimate::value))
        continue;
      fail("summary.csv gives {} of {}, and run.json has {}",
           field == &Estimate::value ? "a total" : "an interval's end", format_time(totals[i].time.*field),
           format_time(stated[i].time.*field));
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
void check_agreement(const Result& result, std::span<const Total> stated_totals) {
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

/// Whether a replay could have left MPI between the start of some call and its Wait.
bool has_flights(const Result& result) {
  return std::ranges::any_of(result.cases, [&](const Case& entry) {
    return (entry.form.starts_with("MPI_I") || entry.form.find("_init") != std::string::npos) &&
           (result.mode == "trace" || result.conditions[entry.condition].arrival == "recorded");
  });
}

}  // namespace

bool is_result_folder(const std::string& path) {
  finish_replacing(path);
  return is_regular_file(path + "/run.json");
}

Stored read_stored(const std::string& folder) {
  finish_replacing(folder);
  const std::string path = folder + "/run.json";
  const std::string text = read_text(path);
  RunJson run;
  try {
    run = decode_run_json(text);
  } catch (const Error& error) {
    fail("cannot load {}: {}", path, error.what());
  }
  Result& result = run.result;
  result.folder = folder;
  if (result.mode == links_mode) return LinkCheck{std::move(result)};
  read_summary(folder + "/summary.csv", result);
  check_agreement(result, run.totals);
  if (result.replay() && !has_flights(result)) result.replay()->times_flights = false;
  return std::move(result);
}

Result read_result(const std::string& folder) {
  Stored stored = read_stored(folder);
  if (!std::holds_alternative<Result>(stored))
    fail("{} is a check of links, and has no times; `a2av info` and `a2av trend` show it", folder);
  return std::get<Result>(std::move(stored));
}

std::vector<Rounds> read_samples(const std::string& folder, const Result& result) {
  std::vector<std::map<std::uint64_t, std::vector<CallTimes>>> by_round(result.cases.size());
  CsvRecord::read(folder + "/samples.csv", SampleRow(), sample_columns, [&](const SampleRow& row) {
    if (std::isnan(row.times.time)) fail("a sample has no time");
    by_round[checked_index(row.id, by_round.size())][row.round].push_back(row.times);
  });
  std::vector<Rounds> samples(by_round.size());
  for (Id id = 0; id < samples.size(); ++id) {
    for (auto& [round, values] : by_round[id]) samples[id].push_back(std::move(values));
  }
  return samples;
}

std::vector<Portion> read_rank_portions(const std::string& folder, const Result& result, Id condition) {
  std::vector<Portion> ranks(result.ranks);
  CsvRecord::read(folder + "/ranks.csv", PortionRow{&result}, portion_columns, [&](const PortionRow& row) {
    if (row.names == result.conditions[condition])
      ranks[checked_index(row.number, ranks.size())] = row.portion;
  });
  return ranks;
}

}  // namespace a2av
