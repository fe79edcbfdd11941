#include <unistd.h>

#include <algorithm>
#include <array>

#include "analysis/result_folder.hpp"
#include "analysis/run_json.hpp"
#include "base/csv.hpp"
#include "base/error.hpp"

namespace a2av {
namespace {

void write_variant(CsvWriter& csv, const Variant& variant) {
  csv.fields(variant.exchange, variant.placement, variant.arrival, variant.buffers);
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
  end_row(csv, result, "traffic");
  for (Id id = 0; id < result.cases.size(); ++id) {
    const Case& entry = result.cases[id];
    const PatternSummary& pattern = result.patterns[entry.pattern];
    csv.fields(id, entry.pattern, entry.weight);
    write_variant(csv, result.variants[entry.variant]);
    const double bandwidth =
        entry.time.value > 0 ? static_cast<double>(pattern.bytes) / entry.time.value : unknown;
    csv.fields(entry.samples, entry.time.value, entry.time.low, entry.time.high, entry.wait,
               entry.transfer.value, bandwidth, entry.transfer.low, entry.transfer.high, entry.mean,
               entry.first, entry.dropped, entry.form, pattern.bytes);
    for (const double value : result.sweep.points[pattern.point]) csv.field(value);
    end_row(csv, result, result.variants[entry.variant].traffic);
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

void write_figures(CsvWriter& csv, const Result& result, std::size_t row, const RankFigures& figures) {
  const Variant& variant = result.variants[row % result.variants.size()];
  write_variant(csv, variant);
  csv.fields(figures.sent, figures.received, figures.sent_off_node, figures.received_off_node, figures.time,
             figures.wait);
  end_row(csv, result, variant.traffic);
}

void write_ranks(CsvWriter& csv, const Result& result, const ResultDetail& detail) {
  csv.fields("rank", "host", "cpus");
  write_figures_header(csv, result);
  for (std::size_t row = 0; row < detail.ranks.size(); ++row) {
    const Process& process = result.processes[detail.ranks[row].process];
    csv.fields(detail.ranks[row].rank, result.hosts[process.host], process.cpus);
    write_figures(csv, result, row, detail.ranks[row]);
  }
}

/// A node's bytes are its ranks' together, and its times those of its slowest rank.
void write_nodes(CsvWriter& csv, const Result& result, const ResultDetail& detail) {
  const std::size_t variants = result.variants.size();
  std::vector<RankFigures> nodes(result.hosts.size() * variants);
  const std::vector<Rank> ranks = ranks_by_host(result);
  for (std::size_t row = 0; row < detail.ranks.size(); ++row) {
    const RankFigures& rank = detail.ranks[row];
    RankFigures& node = nodes[result.processes[rank.process].host * variants + row % variants];
    node.sent += rank.sent;
    node.received += rank.received;
    node.sent_off_node += rank.sent_off_node;
    node.received_off_node += rank.received_off_node;
    if (!std::isnan(node.time) && !(rank.time < node.time)) {
      node.time = rank.time;
      node.wait = rank.wait;
    }
  }
  csv.fields("host", "ranks");
  write_figures_header(csv, result);
  for (std::size_t row = 0; row < nodes.size(); ++row) {
    csv.fields(result.hosts[row / variants], ranks[row / variants]);
    write_figures(csv, result, row, nodes[row]);
  }
}

void write_explanation(CsvWriter& csv, const Result& result) {
  csv.row("rank", "cause", "change", "total_s", "saved_s", "saving", "ci_low", "ci_high", "verdict", "how");
  std::size_t rank = 0;
  for (const auto& [experiment, total, saved, saving, verdict] : outcomes_of(result).changes) {
    csv.row(++rank, experiment.cause, experiment.change, total.value, saved, saving.value, saving.low,
            saving.high, verdict, experiment.how);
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

}  // namespace

void check_result_folder(const std::string& folder, bool force) {
  if (folder.empty()) fail_usage("the output's name is empty");
  if (path_exists(folder) && !is_folder(folder)) fail("{} is a file; a result is a folder", folder);
  if (is_folder(folder) && !force && !list_folder(folder).empty()) {
    fail("{} exists; choose another folder, or add --force to replace the result in it", folder);
  }
}

void clear_result_folder(const std::string& folder) {
  make_folder(folder);
  check_output(folder + "/run.json", true);
  for (const char* name : {"/run.json", "/explain.csv", "/links.csv"}) unlink((folder + name).c_str());
  for (const ResultTable& table : tables) unlink((folder + table.name).c_str());
}

void write_result(const std::string& folder, const Result& result, const ResultDetail& detail) {
  for (const ResultTable& table : tables) {
    write_file(folder + table.name, [&](Output& output) {
      CsvWriter csv(output);
      table.write(csv, result, detail);
    });
  }
  if (result.explanation) {
    write_file(folder + "/explain.csv", [&](Output& output) {
      CsvWriter csv(output);
      write_explanation(csv, result);
    });
  }
  // Last, so that a result never says it is complete before its tables are.
  write_file(folder + "/run.json", encode_run_json(result));
}

}  // namespace a2av
