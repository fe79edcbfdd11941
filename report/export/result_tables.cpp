#include "report/export/result_tables.hpp"

#include <algorithm>
#include <array>

#include "core/base/csv.hpp"
#include "core/base/units.hpp"

namespace a2av {
namespace {

void write_facts_header(CsvWriter& csv) {
  csv.fields("result", "label", "date", "job", "trace", "identity", "source_identity", "ranks", "hosts",
             "mpi", "cpu", "mode", "simulated", "complete");
}

/// `result` is null for a check of links.
void write_facts(CsvWriter& csv, const Context& context, const Result* result) {
  csv.fields(context.folder, context.label, context.date, context.job, result ? result->trace_name : "",
             result ? format_identity(result->trace_identity) : "",
             result && result->source.identity != 0 ? format_identity(result->source.identity) : "",
             context.ranks, context.hosts.size(), context.library(), context.cpu,
             result ? result->mode : "links", truth(result && result->model()), truth(context.complete));
}

/// The columns of the condition, and of every parameter that some result sweeps.
class ConditionColumns {
 public:
  explicit ConditionColumns(std::span<const Result> results) {
    for (const Result& result : results) {
      for (const std::string& name : result.sweep.names) {
        if (std::ranges::count(parameters_, name) == 0) parameters_.push_back(name);
      }
    }
  }

  void write_header(CsvWriter& csv) const {
    write_facts_header(csv);
    csv.fields("exchange", "placement", "arrival", "buffers", "traffic");
    for (const std::string& name : parameters_) csv.field(name);
  }

  void write(CsvWriter& csv, const Result& result, Id id, Id point) const {
    const ConditionNames& condition = result.conditions[id];
    write_facts(csv, result, &result);
    csv.fields(condition.exchange, condition.placement, condition.arrival, condition.buffers,
               condition.traffic);
    const std::vector<std::string>& names = result.sweep.names;
    for (const std::string& name : parameters_) {
      const auto found = std::ranges::find(names, name);
      csv.field(found == names.end() ? unknown : result.sweep.points[point][found - names.begin()]);
    }
  }

 private:
  std::vector<std::string> parameters_;
};

void write_case_rows(Output& output, std::span<const Result> results, std::span<const LinkCheck> /*checks*/) {
  CsvWriter csv(output);
  const ConditionColumns columns(results);
  columns.write_header(csv);
  csv.row("case", "pattern", "form", "weight", "call_bytes", "samples", "median_s", "ci_low_s", "ci_high_s",
          "wait_s", "transfer_s");
  for (const Result& result : results) {
    for (Id id = 0; const Case& entry : result.cases) {
      const PatternSummary& pattern = result.patterns[entry.pattern];
      columns.write(csv, result, entry.condition, pattern.point);
      csv.row(id++, entry.pattern, entry.form, entry.weight, pattern.bytes, entry.samples, entry.time.value,
              entry.time.low, entry.time.high, entry.wait, entry.transfer.value);
    }
  }
}

void write_total_rows(Output& output, std::span<const Result> results,
                      std::span<const LinkCheck> /*checks*/) {
  CsvWriter csv(output);
  const ConditionColumns columns(results);
  columns.write_header(csv);
  csv.row("total_s", "ci_low_s", "ci_high_s", "wait_s", "transfer_s", "spent_s", "spent_ci_low_s",
          "spent_ci_high_s");
  for (const Result& result : results) {
    for (const auto& [condition, point, time, transfer, wait, spent] : totals_of(result)) {
      columns.write(csv, result, condition, point);
      csv.row(time.value, time.low, time.high, wait, transfer.value, spent.time.value, spent.time.low,
              spent.time.high);
    }
  }
}

void write_rate_rows(Output& output, std::span<const Result> results, std::span<const LinkCheck> checks) {
  CsvWriter csv(output);
  write_facts_header(csv);
  csv.row("host", "sent_bytes_per_s", "received_bytes_per_s", "on_node_bytes_per_s", "to_self_bytes_per_s");
  const auto write = [&](const Context& context, const Result* result) {
    for (std::size_t host = 0; const HostRates& rates : context.rates) {
      write_facts(csv, context, result);
      csv.row(context.hosts[host++], rates.sent, rates.received, rates.on_node, rates.to_self);
    }
  };
  for (const Result& result : results) write(result, &result);
  for (const LinkCheck& check : checks) write(check, nullptr);
}

}  // namespace

std::span<const TableOfResults> result_tables() {
  static constexpr auto table = std::to_array<TableOfResults>({
      {"cases", "one row per result and case", write_case_rows},
      {"totals", "one row per result, condition and sweep point", write_total_rows},
      {"hosts", "the rates of --links and --explain, one row per result and host", write_rate_rows},
  });
  return table;
}

}  // namespace a2av
