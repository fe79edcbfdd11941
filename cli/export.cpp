#include "report/export/trace_tables.hpp"

#include "cli/commands.hpp"
#include "report/export/result_export.hpp"
#include "result/result_folder.hpp"

namespace a2av::cli {
namespace {

enum class Format { csv, mtx, ucc, gbench, osu };
constexpr auto format_names = std::to_array<Named<Format>>({{"csv", Format::csv},
                                                            {"mtx", Format::mtx},
                                                            {"matrix-market", Format::mtx},
                                                            {"ucc", Format::ucc},
                                                            {"gbench", Format::gbench},
                                                            {"osu", Format::osu}});

Usage export_usage() {
  std::string description =
      "Writes a trace as a table or for another tool, or a result for another tool.\n\nTables:";
  for (const ExportTable& table : export_tables())
    description += fmt::format("\n  {:<10}{}", table.name, table.description);
  return {"a2av export TRACE-or-RESULT [options]",
          description,
          "a2av export wrf.a2av --table messages -o messages.csv\na2av export results/new-cluster --format "
          "gbench",
          {{"table", "NAME", "which table of a trace (default: messages)"},
           {"format", "NAME",
            "of a trace: csv (default), mtx (Matrix Market, of the sum or a --pattern) or ucc; of a result: "
            "gbench or osu"},
           {"pattern", "N", "only this pattern"},
           ranks_per_node_flag(),
           {"output,o", "FILE", "where to write (default: standard output)"},
           force_flag()}};
}

void export_result(const std::string& folder, Format format, const std::string& output) {
  if (!is_result_folder(folder)) fail("{} is not a result: it has no run.json", folder);
  const Result result = read_result(folder);
  if (!result.complete) warn(folder + " is incomplete");
  write_file(output,
             format == Format::osu ? osu_text(result) : gbench_json(result, read_samples(folder, result)));
}

Write* writer_for(Format format, const ExportTable* table, bool has_pattern) {
  const std::string_view name = table == nullptr ? "" : table->name;
  if (has_pattern && (name == "sum" || name == "ranks" || name == "nodes"))
    fail_usage("--table {} is of the whole trace, and takes no --pattern", name);
  if (format == Format::csv) return table == nullptr ? write_messages : table->write;
  if (table != nullptr && (table->write != write_dense || (format == Format::ucc && name == "sum")))
    fail_usage("--table {} exists only as CSV", name);
  return format == Format::mtx ? write_matrix_market : write_ucc;
}

int run_export(const Arguments& arguments) {
  const std::string& source = arguments.only_operand("a trace or a result");
  const Format format = arguments.get("format", one_of(format_names)).value_or(Format::csv);
  const ExportTable* table =
      arguments.get("table", [](std::string_view name) { return &row_named(export_tables(), name); })
          .value_or(nullptr);
  const bool of_result = format == Format::gbench || format == Format::osu;
  if (of_result ? table != nullptr || arguments.has("pattern") : is_result_folder(source)) {
    fail_usage(
        "a result is exported whole, with --format gbench or osu; its tables are the CSV files in its "
        "folder");
  }
  const std::string output = checked_output(arguments, "-");
  if (of_result) {
    export_result(source, format, output);
    return 0;
  }
  Write* write = writer_for(format, table, arguments.has("pattern"));
  const Trace trace = load_trace(arguments);
  std::optional<Id> pattern = chosen_pattern(arguments, trace);
  if (table != nullptr && table->name == "matrix" && !pattern) {
    if (trace.patterns.size() > 1)
      fail_usage("--table matrix needs --pattern, from 0 to {}", trace.patterns.size() - 1);
    pattern = 0;
  }
  write_file(output, [&](Output& file) { write({trace, pattern, file}); });
  return 0;
}

}  // namespace

const Command export_command{"export", "write a trace or a result as a table, or for another tool",
                             export_usage, run_export};

}  // namespace a2av::cli
