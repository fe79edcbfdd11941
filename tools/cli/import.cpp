#include "core/trace/import/import.hpp"

#include "core/base/units.hpp"
#include "core/trace/traffic.hpp"
#include "generators/grid.hpp"
#include "tools/cli/commands.hpp"

namespace a2av::cli {
namespace {

constexpr auto traffic_names =
    std::to_array<Named<MonitoredTraffic>>({{"collectives", MonitoredTraffic::collectives},
                                            {"point-to-point", MonitoredTraffic::point_to_point},
                                            {"all", MonitoredTraffic::all}});

Usage import_usage() {
  return {
      "a2av import FOLDER-or-FILES... -o TRACE [options]",
      "Makes a trace from rank logs, PyTorch's traces, Open MPI's monitoring output, a table, a matrix,\n"
      "or the files of collective_profiler, UCC, Intel APS, METIS or htsim. The content tells the format.",
      "a2av import counts.csv --element-size 8 -o counts.a2av",
      {trace_output_flag(),
       force_flag(),
       {"ranks", "N", "the number of ranks, if the last ones are idle (default: the largest rank + 1)"},
       {"members", "TABLE", "each call's ranks, as `export --table members` writes them"},
       {"element-size", "SIZE", "the bytes in one element, if the numbers count elements"},
       {"grid", "XxY", "store the application's process grid, x fastest, for rescaling"},
       ranks_per_node_flag(),
       {"about", "TEXT", "store a line on where the data comes from"},
       {"job", "N", "which launch to take, if a folder holds the logs of several"},
       {"traffic", "KIND", "of monitoring output: collectives (default), point-to-point, or all messages"},
       {"trust-senders", "", "where a sender's and a receiver's logs disagree, keep the sender's bytes"}}};
}

int run_import(const Arguments& arguments) {
  const ImportOptions options{
      arguments.get("ranks", parse_rank_count), arguments.get("element-size", above_zero(parse_size)),
      arguments.text("members").value_or(""),   arguments.get("job", above_zero(parse_count)),
      arguments.has("trust-senders"),           arguments.get("traffic", one_of(traffic_names))};
  const auto grid = arguments.get("grid", parse_grid);
  const auto ranks_per_node = arguments.get("ranks-per-node", parse_rank_count);
  if (arguments.operands().empty()) fail_usage("name a file or a folder; see --help");
  const std::string output = checked_output(arguments);

  Trace trace = import_files(arguments.operands(), options);
  if (grid) require_grid_of(trace.grid = *grid, trace.ranks);
  if (ranks_per_node) assume_packed_nodes(trace, *ranks_per_node);
  if (const auto about = arguments.text("about")) trace.provenance["about"] = *about;
  for (const std::string& text : trace.notes) tell(trace.complete ? "note" : "warning", text);
  save_trace(trace, output);
  return 0;
}

}  // namespace

const Command import_command{"import", "make a trace from logs, tables or another tool's files", import_usage,
                             run_import};

}  // namespace a2av::cli
