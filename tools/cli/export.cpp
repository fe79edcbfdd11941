#include "report/export/trace_tables.hpp"

#include "analysis/profile/profile.hpp"
#include "analysis/profile/waits.hpp"
#include "core/base/units.hpp"
#include "core/result_format/result_folder.hpp"
#include "core/trace/traffic.hpp"
#include "report/export/result_export.hpp"
#include "report/export/result_tables.hpp"
#include "report/export/timeline_export.hpp"
#include "tools/cli/commands.hpp"

namespace a2av::cli {
namespace {

enum class Format { csv, mtx, ucc, nccl_tests, perfetto, gbench, osu };
constexpr auto format_names = std::to_array<Named<Format>>({{"csv", Format::csv},
                                                            {"mtx", Format::mtx},
                                                            {"matrix-market", Format::mtx},
                                                            {"ucc", Format::ucc},
                                                            {"nccl-tests", Format::nccl_tests},
                                                            {"perfetto", Format::perfetto},
                                                            {"gbench", Format::gbench},
                                                            {"osu", Format::osu}});

Usage export_usage() {
  std::string description =
      "Writes a trace or results as a table, or for another tool.\n\nTables of a trace:";
  for (const ExportTable& table : export_tables())
    description += fmt::format("\n  {:<16}{}", table.name, table.description);
  description += "\n\nTables of any number of results, or folders of them:";
  for (const TableOfResults& table : result_tables())
    description += fmt::format("\n  {:<16}{}", table.name, table.description);
  return {
      "a2av export TRACE [options]\n       a2av export RESULT-or-FOLDER... [options]",
      description,
      "a2av export wrf.a2av --table messages -o messages.csv\na2av export results --format csv -o all.csv",
      {{"table", "NAME", "which table (default: messages, or of results cases)"},
       {"format", "NAME",
        "of a trace: csv (default), mtx (Matrix Market, of the sum or a --pattern), ucc, nccl-tests (of "
        "the heaviest or a --pattern), or perfetto (the timeline); of results: csv (default); of one result: "
        "gbench or osu"},
       {"pattern", "N", "only this pattern"},
       traffic_flag(),
       ranks_per_node_flag(),
       {"output,o", "FILE", "where to write (default: standard output)"},
       force_flag()}};
}

void export_results(const Arguments& arguments, Format format) {
  if (format == Format::mtx || format == Format::ucc || format == Format::nccl_tests ||
      format == Format::perfetto || arguments.has("pattern") || arguments.has("ranks-per-node") ||
      arguments.has("traffic") || (format != Format::csv && arguments.has("table")))
    fail_usage("a result is exported whole: as a --table, or with --format gbench or osu");
  const auto table =
      arguments.get("table", [](std::string_view name) { return row_named(result_tables(), name); });
  const std::string output = checked_output(arguments, "-");
  if (format != Format::csv) {
    const std::string& folder = arguments.only_operand("a result");
    if (!is_result_folder(folder)) fail("{} is not a result: it has no run.json", folder);
    const Result result = read_result(folder);
    if (!result.complete) warn(folder + " is incomplete");
    return write_file(
        output, format == Format::osu ? osu_text(result) : gbench_json(result, read_samples(folder, result)));
  }
  std::vector<Result> results;
  std::vector<LinkCheck> checks;
  for (const std::string& path : arguments.operands()) {
    for (const std::string& folder : find_results(path)) {
      Stored stored = read_stored(folder);
      if (auto* check = std::get_if<LinkCheck>(&stored)) checks.push_back(std::move(*check));
      if (auto* result = std::get_if<Result>(&stored)) results.push_back(std::move(*result));
    }
  }
  const TableOfResults chosen =
      table.value_or(row_named(result_tables(), results.empty() ? "hosts" : "cases"));
  write_file(output, [&](Output& file) { chosen.write(file, results, checks); });
}

Write* writer_for(Format format, const ExportTable* table, bool has_pattern) {
  const std::string_view name = table == nullptr ? "" : table->name;
  if (has_pattern &&
      (name == "sum" || name == "ranks" || name == "nodes" || (table != nullptr && table->of_rest)))
    fail_usage("--table {} is of the whole trace, and takes no --pattern", name);
  if (format == Format::perfetto) {
    if (has_pattern || (table != nullptr && name != "timeline"))
      fail_usage("--format perfetto is of the whole timeline, and takes no other --table or --pattern");
    return write_perfetto;
  }
  if (format == Format::csv) return table == nullptr ? write_messages : table->write;
  if (table != nullptr && (table->write != write_dense || (format != Format::mtx && name == "sum")))
    fail_usage("--table {} exists only as CSV", name);
  if (format == Format::nccl_tests) return write_nccl_tests;
  return format == Format::mtx ? write_matrix_market : write_ucc;
}

/// The file can hold no comments, so this goes to the terminal.
void tell_nccl_tests(const Trace& trace, Id pattern, const std::string& output) {
  const NcclMatrix nccl = nccl_matrix(trace, pattern);
  const Bytes bytes = trace.patterns[pattern].cells.bytes();
  note(fmt::format("this is pattern {}, of {}", pattern, count_of(nccl.matrix.ranks.size(), "rank")));
  note(nccl.rounded_messages == 0
           ? "every message is a multiple of 16 bytes, so alignment changed nothing"
           : fmt::format("alignment to 16 bytes rounded up {} of {}, and added {} ({})",
                         format_count(nccl.rounded_messages), count_of(nccl.matrix.cells.size(), "message"),
                         count_of(nccl.added_bytes, "byte"),
                         format_percent(static_cast<double>(nccl.added_bytes) / static_cast<double>(bytes))));
  const std::string variable = "NCCL_TESTS_ALLTOALLV_MATRIX_FILE=" + (output == "-" ? "FILE" : output);
  note(fmt::format(
      "run it with one GPU for each rank: mpirun -np {0} env {1} alltoallv_perf -b {2} -e {2} -g 1 -a 3",
      nccl.matrix.ranks.size(), shell_line({&variable, 1}), std::max<Bytes>(nccl.buffer_bytes, 16)));
  note("the file follows nccl-tests' parser, but this export has not been run on a GPU");
}

int run_export(const Arguments& arguments) {
  if (arguments.operands().empty()) fail_usage("name a trace or a result; see --help");
  const Format format = arguments.get("format", one_of(format_names)).value_or(Format::csv);
  if (format == Format::gbench || format == Format::osu || is_folder(arguments.operands()[0])) {
    export_results(arguments, format);
    return 0;
  }
  const ExportTable* table =
      arguments.get("table", [](std::string_view name) { return &row_named(export_tables(), name); })
          .value_or(nullptr);
  const std::string output = checked_output(arguments, "-");
  Write* write = writer_for(format, table, arguments.has("pattern"));
  const Trace trace = load_stored_trace(arguments);
  if (trace.calls.empty() && format != Format::perfetto && (table == nullptr || !table->of_rest)) {
    const char* advice =
        "this trace has no all-to-all calls; take --table point-to-point, or add --traffic point-to-point";
    if (format != Format::csv || (table != nullptr && table->name == "matrix")) fail("{}", advice);
    note(advice);
  }
  std::optional<Id> pattern = chosen_pattern(arguments, trace);
  if (format == Format::nccl_tests && !pattern) pattern = heaviest_first(trace)[0];
  if (table != nullptr && table->name == "matrix" && !pattern) {
    if (trace.patterns.size() > 1)
      fail_usage("--table matrix needs --pattern, from 0 to {}", trace.patterns.size() - 1);
    pattern = 0;
  }
  write_file(output, [&](Output& file) {
    write({trace, pattern, file, [&] { return profile_of(trace); }, [&] { return waits_of(trace); }});
  });
  if (format == Format::nccl_tests) tell_nccl_tests(trace, *pattern, output);
  return 0;
}

}  // namespace

const Command export_command{"export", "write a trace or results as a table, or for another tool",
                             export_usage, run_export};

}  // namespace a2av::cli
