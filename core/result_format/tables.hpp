#pragma once

#include "core/base/csv_record.hpp"
#include "core/result_format/result.hpp"
#include "core/trace/portions.hpp"

// The rows of the tables that a result is both written to and read from. Only --explain has the column
// `traffic`, and it comes last.

namespace a2av {

inline void condition_columns(CsvRecord& record, ConditionNames& names) {
  for (const auto& [name, field] : std::span(condition_fields).first(4)) record.column(name, names.*field);
}

struct SummaryRow {
  const Result* result;
  Id id = 0;
  Case entry{};
  ConditionNames names{};
  PatternSummary pattern{};
};

inline void summary_columns(CsvRecord& record, SummaryRow& row) {
  auto& [result, id, entry, names, pattern] = row;
  record.column("case", id);
  record.column("pattern", entry.pattern);
  record.column("weight", entry.weight);
  condition_columns(record, names);
  record.column("samples", entry.samples);
  record.column("median_s", entry.time.value);
  record.column("ci_low_s", entry.time.low);
  record.column("ci_high_s", entry.time.high);
  record.column("wait_s", entry.wait);
  record.column("transfer_s", entry.transfer.value);
  record.derived("bandwidth_bytes_per_s",
                 entry.time.value > 0 ? static_cast<double>(pattern.bytes) / entry.time.value : unknown);
  record.column("transfer_ci_low_s", entry.transfer.low);
  record.column("transfer_ci_high_s", entry.transfer.high);
  record.column("rank_mean_s", entry.mean);
  record.column("first_call_s", entry.first);
  record.column("dropped", entry.dropped);
  record.column("form", entry.form);
  record.derived("call_bytes", pattern.bytes);
  for (std::size_t i = 0; i < result->sweep.names.size() && !result->sweep.points.empty(); ++i)
    record.derived(result->sweep.names[i], result->sweep.points[pattern.point][i]);
  if (result->drawn()) record.column("cohort", entry.cohort);
  if (result->explanation) record.column("traffic", names.traffic);
}

struct SampleRow {
  Id id = 0;
  std::uint64_t round = 0;
  CallTimes times{};
};

inline void sample_columns(CsvRecord& record, SampleRow& row) {
  record.column("case", row.id);
  record.column("round", row.round);
  record.column("time_s", row.times.time);
  record.column("rank_mean_s", row.times.mean);
  record.column("wait_s", row.times.wait);
  record.column("transfer_s", row.times.transfer);
}

/// Of a rank, or of a node.
struct PortionRow {
  const Result* result;
  bool of_rank = true;
  Rank number = 0;  ///< the rank, or how many the node has
  std::string cpus{};
  ConditionNames names{};
  Portion portion{};
};

inline void portion_columns(CsvRecord& record, PortionRow& row) {
  if (row.of_rank) record.column("rank", row.number);
  record.column("host", row.portion.host);
  if (row.of_rank) record.derived("cpus", row.cpus);
  if (!row.of_rank) record.column("ranks", row.number);
  condition_columns(record, row.names);
  record.column("bytes_sent", row.portion.traffic.sent);
  record.column("bytes_received", row.portion.traffic.received);
  record.column("off_node_bytes_sent", row.portion.traffic.off_node_sent);
  record.column("off_node_bytes_received", row.portion.traffic.off_node_received);
  record.column("time_s", row.portion.time);
  record.column("wait_s", row.portion.wait);
  if (row.result->explanation) record.column("traffic", row.names.traffic);
}

}  // namespace a2av
