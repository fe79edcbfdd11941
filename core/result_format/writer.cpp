#include <unistd.h>

#include <algorithm>
#include <array>

#include "core/base/csv.hpp"
#include "core/base/error.hpp"
#include "core/base/outputs.hpp"
#include "core/base/units.hpp"
#include "core/result_format/result_folder.hpp"
#include "core/result_format/run_json.hpp"

namespace a2av {
namespace {

void write_condition(CsvWriter& csv, const ConditionNames& condition) {
  csv.fields(condition.exchange, condition.placement, condition.arrival, condition.buffers);
}

/// Only --explain has this column, and it comes last.
void end_row(CsvWriter& csv, const Result& result, std::string_view traffic) {
  if (result.explanation) csv.field(traffic);
  csv.end_row();
}

void write_summary(CsvWriter& csv, const Result& result, const ResultDetail& /*detail*/) {
  csv.fields("case", "pattern", "weight", "exchange", "placement", "arrival", "buffers", "samples",
             "median_s", "ci_low_s", "ci_high_s", "wait_s", "transfer_s", "bandwidth_bytes_per_s",
             "transfer_ci_low_s", "transfer_ci_high_s", "rank_mean_s", "first_call_s", "dropped", "form",
             "call_bytes");
  for (const std::string& name : result.sweep.names) csv.field(name);
  if (result.drawn) csv.field("cohort");
  end_row(csv, result, "traffic");
  for (Id id = 0; id < result.cases.size(); ++id) {
    const Case& entry = result.cases[id];
    const PatternSummary& pattern = result.patterns[entry.pattern];
    csv.fields(id, entry.pattern, entry.weight);
    write_condition(csv, result.conditions[entry.condition]);
    const double bandwidth =
        entry.time.value > 0 ? static_cast<double>(pattern.bytes) / entry.time.value : unknown;
    csv.fields(entry.samples, entry.time.value, entry.time.low, entry.time.high, entry.wait,
               entry.transfer.value, bandwidth, entry.transfer.low, entry.transfer.high, entry.mean,
               entry.first, entry.dropped, entry.form, pattern.bytes);
    for (const double value : result.sweep.points[pattern.point]) csv.field(value);
    if (result.drawn) csv.field(entry.cohort);
    end_row(csv, result, result.conditions[entry.condition].traffic);
  }
}

void write_samples(CsvWriter& csv, const Result& result, const ResultDetail& detail) {
  csv.row("case", "round", "time_s", "rank_mean_s", "wait_s", "transfer_s");
  for (Id id = 0; id < detail.samples.size(); ++id) {
    // What the summary withholds stays withheld here.
    const bool wait = !std::isnan(result.cases[id].wait);
    const bool transfer = !std::isnan(result.cases[id].transfer.value);
    for (std::size_t round = 0; round < detail.samples[id].size(); ++round) {
      for (const CallTimes& sample : detail.samples[id][round]) {
        csv.row(id, round, sample.time, sample.mean, wait ? sample.wait : unknown,
                transfer ? sample.transfer : unknown);
      }
    }
  }
}

void write_figures_header(CsvWriter& csv, const Result& result) {
  csv.fields("exchange", "placement", "arrival", "buffers", "bytes_sent", "bytes_received",
             "off_node_bytes_sent", "off_node_bytes_received", "time_s", "wait_s");
  end_row(csv, result, "traffic");
}

void write_figures(CsvWriter& csv, const Result& result, Id id, const Portion& portion) {
  const auto& [sent, received, off_node_sent, off_node_received] = portion.traffic;
  write_condition(csv, result.conditions[id]);
  csv.fields(sent, received, off_node_sent, off_node_received, portion.time, portion.wait);
  end_row(csv, result, result.conditions[id].traffic);
}

Portion portion_of(const Result& result, const RankFigures& rank) {
  return {result.hosts[number_of(result.processes[number_of(rank.process)].host)], rank.traffic, rank.time,
          rank.wait};
}

void write_ranks(CsvWriter& csv, const Result& result, const ResultDetail& detail) {
  csv.fields("rank", "host", "cpus");
  write_figures_header(csv, result);
  for (Rank rank = 0; rank < result.ranks; ++rank) {
    for (Id condition = 0; condition < detail.ranks.size(); ++condition) {
      const RankFigures& figures = detail.ranks[condition][rank];
      const Portion portion = portion_of(result, figures);
      csv.fields(rank, portion.host, result.processes[number_of(figures.process)].cpus);
      write_figures(csv, result, condition, portion);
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
  csv.fields("host", "ranks");
  write_figures_header(csv, result);
  const std::vector<Rank> ranks = ranks_by_host(result);
  for (std::size_t host = 0; host < ranks.size(); ++host) {
    for (Id condition = 0; condition < nodes.size(); ++condition) {
      csv.fields(result.hosts[host], ranks[host]);
      write_figures(csv, result, condition, nodes[condition][host]);
    }
  }
}

void write_ranking(CsvWriter& csv, std::span<const Outcome> ranking) {
  csv.row("rank", "cause", "change", "total_s", "saved_s", "saving", "ci_low", "ci_high", "verdict", "how");
  std::size_t rank = 0;
  for (const auto& [experiment, total, saved, saving, verdict] : ranking) {
    csv.row(++rank, experiment.cause, experiment.change, total.value, saved, saving.value, saving.low,
            saving.high, verdict, experiment.how);
  }
}

void write_rates(CsvWriter& csv, const Result& result) {
  csv.row("host", "ranks", "sent_bytes_per_s", "received_bytes_per_s", "on_node_bytes_per_s",
          "to_self_bytes_per_s");
  const std::vector<Rank> ranks = ranks_by_host(result);
  for (std::size_t host = 0; const HostRates& rates : result.rates()) {
    csv.row(result.hosts[host], ranks[host], rates.sent, rates.received, rates.on_node, rates.to_self);
    ++host;
  }
}

struct ResultTable {
  const char* name;
  void (*write)(CsvWriter&, const Result&, const ResultDetail&);
};

constexpr auto tables = std::to_array<ResultTable>({{"/samples.csv", write_samples},
                                                    {"/ranks.csv", write_ranks},
                                                    {"/nodes.csv", write_nodes},
                                                    {"/summary.csv", write_summary}});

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
  if (!result.rates().empty()) {
    write_file(folder + "/hosts.csv", [&](Output& output) {
      CsvWriter csv(output);
      write_rates(csv, result);
    });
  }
  for (const ResultTable& table : std::span(tables).first(result.of_links() ? 0 : tables.size())) {
    write_file(folder + table.name, [&](Output& output) {
      CsvWriter csv(output);
      table.write(csv, result, detail);
    });
  }
  if (result.explanation) {
    write_file(folder + "/explain.csv", [&](Output& output) {
      CsvWriter csv(output);
      write_ranking(csv, detail.ranking);
    });
  }
  write_file(folder + "/run.json", encode_run_json(result));
}

}  // namespace a2av
