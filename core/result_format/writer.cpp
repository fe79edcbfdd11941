#include <unistd.h>

#include <algorithm>
#include <array>

#include "core/base/error.hpp"
#include "core/base/outputs.hpp"
#include "core/base/units.hpp"
#include "core/result_format/result_folder.hpp"
#include "core/result_format/run_json.hpp"
#include "core/result_format/tables.hpp"

namespace a2av {
namespace {

void write_summary(CsvWriter& csv, const Result& result, const ResultDetail& /*detail*/) {
  CsvRecord::write_header(csv, SummaryRow{&result}, summary_columns);
  for (Id id = 0; const Case& entry : result.cases)
    CsvRecord::write(
        csv,
        SummaryRow{&result, id++, entry, result.conditions[entry.condition], result.patterns[entry.pattern]},
        summary_columns);
}

void write_samples(CsvWriter& csv, const Result& result, const ResultDetail& detail) {
  CsvRecord::write_header(csv, SampleRow(), sample_columns);
  for (Id id = 0; id < detail.samples.size(); ++id) {
    for (std::size_t round = 0; round < detail.samples[id].size(); ++round) {
      for (CallTimes sample : detail.samples[id][round]) {
        // What the summary withholds stays withheld here.
        if (std::isnan(result.cases[id].wait)) sample.wait = unknown;
        if (std::isnan(result.cases[id].transfer.value)) sample.transfer = unknown;
        CsvRecord::write(csv, SampleRow{id, round, sample}, sample_columns);
      }
    }
  }
}

Portion portion_of(const Result& result, const RankFigures& rank) {
  return {result.hosts[number_of(result.processes[number_of(rank.process)].host)], rank.traffic, rank.time,
          rank.wait};
}

void write_ranks(CsvWriter& csv, const Result& result, const ResultDetail& detail) {
  CsvRecord::write_header(csv, PortionRow{&result}, portion_columns);
  for (Rank rank = 0; rank < result.ranks; ++rank) {
    for (Id condition = 0; condition < detail.ranks.size(); ++condition) {
      const RankFigures& figures = detail.ranks[condition][rank];
      CsvRecord::write(csv,
                       PortionRow{&result, true, rank, result.processes[number_of(figures.process)].cpus,
                                  result.conditions[condition], portion_of(result, figures)},
                       portion_columns);
    }
  }
}

void write_nodes(CsvWriter& csv, const Result& result, const ResultDetail& detail) {
  std::vector<std::vector<Portion>> nodes;
  for (const std::vector<RankFigures>& ranks : detail.ranks) {
    std::vector<Portion> portions;
    for (const RankFigures& rank : ranks) portions.push_back(portion_of(result, rank));
    nodes.push_back(node_portions(portions, result.hosts));
  }
  CsvRecord::write_header(csv, PortionRow{&result, false}, portion_columns);
  const std::vector<Rank> ranks = ranks_by_host(result);
  for (std::size_t host = 0; host < ranks.size(); ++host) {
    for (Id id = 0; id < nodes.size(); ++id)
      CsvRecord::write(csv,
                       PortionRow{&result, false, ranks[host], "", result.conditions[id], nodes[id][host]},
                       portion_columns);
  }
}

void write_ranking(CsvWriter& csv, const Result& /*result*/, const ResultDetail& detail) {
  csv.row("rank", "cause", "change", "total_s", "saved_s", "saving", "ci_low", "ci_high", "verdict", "how",
          "saving_of_run");
  std::size_t rank = 0;
  for (const auto& [experiment, total, saved, saving, verdict, of_run] : detail.ranking) {
    csv.row(++rank, experiment.cause, experiment.change, total.value, saved, saving.value, saving.low,
            saving.high, verdict, experiment.how, of_run.value);
  }
}

void write_rates(CsvWriter& csv, const Result& result, const ResultDetail& /*detail*/) {
  csv.row("host", "ranks", "sent_bytes_per_s", "received_bytes_per_s", "on_node_bytes_per_s",
          "to_self_bytes_per_s");
  const std::vector<Rank> ranks = ranks_by_host(result);
  for (std::size_t host = 0; const HostRates& rates : result.rates) {
    csv.row(result.hosts[host], ranks[host], rates.sent, rates.received, rates.on_node, rates.to_self);
    ++host;
  }
}

/// Each file that a result may have, and something that only a2av's own has in its first lines.
constexpr auto result_marks = std::to_array<std::pair<const char*, std::string_view>>({
    {"run.json", "\"format_version\""},
    {"samples.csv", "case,round,time_s,"},
    {"ranks.csv", "off_node_bytes_sent,"},
    {"nodes.csv", "off_node_bytes_sent,"},
    {"summary.csv", "ci_low_s,"},
    {"explain.csv", "rank,cause,change,"},
    {"hosts.csv", "host,ranks,sent_bytes_per_s,"},
    {"links.csv", "placement,from,to,"},
});

}  // namespace

void check_result_folder(const std::string& folder, bool force) {
  if (folder.empty()) fail_usage("the output's name is empty");
  if (path_exists(folder) && !is_folder(folder)) fail("{} is a file; a result is a folder", folder);
  for (const std::string& path :
       is_folder(folder) && !is_result_folder(folder) ? list_folder(folder) : std::vector<std::string>()) {
    if ((as_number(file_name(path)) && is_result_folder(path)) || file_name(path) == "suite-run.json")
      fail("{} holds several results, which this one would hide; choose another folder", folder);
  }
  if (has_files(folder) && !force)
    fail("{} exists; choose another folder, or add --force to replace the result in it", folder);
  std::vector<std::string> names;
  for (const auto& [name, mark] : result_marks) names.emplace_back(name);
  check_replacement(folder, names, result_files_in(folder));
}

std::vector<std::string> result_files_in(const std::string& folder) {
  finish_replacing(folder);
  std::vector<std::string> names;
  for (const auto& [name, mark] : result_marks) {
    if (has_mark(folder + "/" + name, mark)) names.emplace_back(name);
  }
  return names;
}

void write_result(const std::string& folder, const Result& result, const ResultDetail& detail) {
  const auto write = [&](const char* name, void (*rows)(CsvWriter&, const Result&, const ResultDetail&)) {
    write_file(folder + name, [&](Output& output) {
      CsvWriter csv(output);
      rows(csv, result, detail);
    });
  };
  if (!result.rates.empty()) write("/hosts.csv", write_rates);
  if (result.mode != links_mode) {
    write("/samples.csv", write_samples);
    write("/ranks.csv", write_ranks);
    write("/nodes.csv", write_nodes);
    write("/summary.csv", write_summary);
  }
  if (result.explanation) write("/explain.csv", write_ranking);
  write_file(folder + "/run.json", encode_run_json(result));
}

void write_link_check(const std::string& folder, const LinkCheck& check) {
  Result file;
  static_cast<Context&>(file) = check;
  file.mode = links_mode;
  write_result(folder, file, {});
}

}  // namespace a2av
