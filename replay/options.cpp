#include "replay/options.hpp"

#include "analysis/experiments/flags.hpp"
#include "core/base/units.hpp"
#include "core/placement/policies/policies.hpp"
#include "exchange/catalogue.hpp"

namespace a2av::replay {

Usage replay_usage() {
  std::string description =
      "Re-executes a trace, checks every byte received, and writes a result folder.\n"
      "Lists are comma-separated. Every combination is measured, interleaved, in the one "
      "launch.\n\nExchanges:";
  for (const exchange::Listing& row : exchange::catalogue())
    description += fmt::format("\n  {:<15}{}", row.name, row.description);
  return {
      "mpirun -np N a2av-replay TRACE [options]\n       mpirun -np N a2av-replay --links [-o FOLDER]",
      description + "\n\nPlacements, applied by permuting the ranks within the launch:" + policies_text(),
      "mpirun -np 160 a2av-replay wrf-160.a2av -o results/new-cluster\nmpirun -np 4 a2av-replay "
      "wrf-160.a2av --rescale --keep-shares\nmpirun -np 160 a2av-replay wrf-160.a2av --explain",
      {{"output,o", "FOLDER", "the result (default: results/TRACE-DATE-TIME)"},
       {"force", "", "replace a result in that folder"},
       {"label", "NAME", "the platform's name (default: the end of the folder's path, as in old/1)"},
       {"links", "", "replay nothing: measure each host's link, and exit 3 if one is slow"},
       {"mode", "MODE", "patterns: each on its own (default); trace: every call in order"},
       {"rescale", "", "fit the trace to the number of ranks launched"},
       {"keep-shares", "", "with --rescale: keep the shares of bytes that go to self and off-node"},
       {"scale-bytes", "F", "multiply every message by F"},
       {"max-time", "TIME",
        "end after this long; a trace that does not fit is estimated from a sample of its calls "
        "(default: 60s)"},
       {"samples", "N",
        "take N samples per case, or in trace mode N passes, instead of stopping when the intervals are "
        "tight"},
       {"draw", "TIME",
        "take a quick look: time drawn calls for about this long, and at least a few of each cohort"},
       {"compute-ratio", "F", "in the whole job, computing takes F times as long as it did (default: 1)"},
       {"no-rest", "", "time only the all-to-all calls, and not the whole job, as --draw does"},
       {"exchange", "LIST", "how the bytes move (default: alltoallv)"},
       {"placement", "LIST", "policies or files (default: launched)"},
       fabric_flag(),
       name_map_flag(),
       {"explain", "", "change one thing at a time, and rank what each would save"},
       {"arrival", "LIST",
        "together, recorded, late:RANK:TIME or random:TIME (default: recorded in trace mode if the trace "
        "has timestamps, otherwise together)"},
       {"buffers", "LIST", names_of(buffer_names) + " (default: recorded likewise, otherwise rewritten)"},
       {"pages", "HOW",
        "for recorded buffers: mapped leaves out the page faults, as a tuned allocator would; huge also "
        "makes the pages huge"},
       {"memory", "KIND",
        "where the buffers lie: host, or cuda for a GPU, through a CUDA-aware MPI (default: as recorded)"},
       {"sync", "HOW",
        "start calls at a deadline (clock) or after a barrier (default: clock, unless ranks outnumber "
        "cores or too many start late)"},
       {"seed", "N", "for the calls drawn, the order of cases, random arrivals and placements (default: 1)"},
       {"variables", "FILE", "afterwards, list there the variables that tune this MPI library and C library"},
       {"values", "FILE", "the same, as NAME=VALUE"}}};
}

Options read_options(const Arguments& arguments, std::span<const std::string> words) {
  Options options;
  options.output = output_options(arguments, words);
  options.links = arguments.has("links");
  if (options.links) {
    if (!arguments.operands().empty() ||
        !arguments.line_without({"links", "output", "label", "force"}).empty())
      fail_usage("--links takes no trace, and no options but -o, --label and --force");
    return options;
  }
  const ReplayMode mode = arguments.get("mode", one_of(mode_names)).value_or(ReplayMode::patterns);
  const std::uint64_t seed = arguments.get("seed", parse_count).value_or(1);
  options.workload = {
      arguments.only_operand("a trace"), mode,
      arguments.has("rescale"),          arguments.get("scale-bytes", above_zero(parse_number)),
      arguments.has("keep-shares"),      arguments.get("pages", one_of(kept_page_names))};
  options.workload.memory = arguments.get("memory", one_of(memory_names));
  if (arguments.has("keep-shares") && !options.workload.rescale)
    fail_usage("--keep-shares goes with --rescale");
  options.sampling = {mode, arguments.get("samples", above_zero(parse_count)),
                      arguments.get("max-time", above_zero(parse_time)).value_or(60), seed,
                      arguments.get("draw", above_zero(parse_time))};
  if (arguments.has("draw") && (arguments.has("samples") || arguments.has("explain")))
    fail_usage("--draw goes with neither --samples nor --explain");
  options.compute_ratio = arguments.get("compute-ratio", above_zero(parse_number)).value_or(1);
  options.with_job = !arguments.has("no-rest") && !arguments.has("draw");
  options.variables_file = arguments.text("variables");
  options.values_file = arguments.text("values");
  options.sync = arguments.get("sync", one_of(sync_names));

  options.design = design_options(arguments);
  return options;
}

}  // namespace a2av::replay
