#include "core/base/files.hpp"
#include "core/base/units.hpp"
#include "core/result_format/result_folder.hpp"
#include "model/predict/savings.hpp"
#include "report/text/info_text.hpp"
#include "report/text/platform_text.hpp"
#include "report/text/suite_text.hpp"
#include "tools/cli/commands.hpp"

namespace a2av::cli {
namespace {

Usage info_usage() {
  return {"a2av info TRACE-or-RESULT [options]",
          "Shows where the run went, which patterns matter, and who is late.\n"
          "Of a result, a folder of results or a suite's results, it shows what ran where, and the times.",
          "a2av info wrf.a2av --sort time",
          {{"sort", "BY", "heaviest (weight x bytes; the default), weight, bytes (per call) or time (spent)"},
           {"top", "N", "how many rows (default: 8, and all in --json)"},
           {"pattern", "N", "one pattern in detail"},
           {"late", "", "the ranks and hosts that come last"},
           {"sites", "", "where the calls are made"},
           traffic_flag(),
           ranks_per_node_flag(),
           {"json", "", "all of it, as JSON"}}};
}

std::string results_info(const Arguments& arguments, const std::string& path) {
  if (const std::string flags = arguments.line_without({"json"}); !flags.empty())
    fail_usage("{} is for a trace, and {} is a folder", words(flags)[0], path);
  if (suite::is_suite_results(path)) {
    const suite::SuiteResults results = suite::read_suite_results(path);
    return arguments.has("json") ? suite_json(results) : suite_text(results);
  }
  const std::vector<Platform> platforms = read_platforms_or_links(path);
  return arguments.has("json") ? platforms_json(platforms) : platforms_text(platforms);
}

int run_info(const Arguments& arguments) {
  const std::string& path = arguments.only_operand("a trace or a result");
  if (is_folder(path)) {
    write_file("-", results_info(arguments, path));
    return 0;
  }
  InfoOptions options;
  const auto top = arguments.get("top", above_zero(parse_count));
  options.sort = arguments.get("sort", one_of(sort_names)).value_or(options.sort);
  options.top = top.value_or(options.top);
  options.late = arguments.has("late");
  options.sites = arguments.has("sites");
  const Trace trace = load_stored_trace(arguments);
  options.pattern = chosen_pattern(arguments, trace);
  if (options.sort == SortBy::time && !trace.timed()) fail("this trace has no timings to sort by");
  const Profile profile = profile_of(trace);
  const bool in_detail = !arguments.has("json") && (options.pattern || options.late || options.sites);
  const Findings findings =
      trace.calls.empty() ? Findings()
                          : findings_of(trace, profile, in_detail ? std::nullopt : model::savings_of(trace));
  write_file("-", arguments.has("json")
                      ? info_json(path, trace, profile, findings, options.sort, top.value_or(SIZE_MAX))
                      : info_text(path, trace, profile, findings, options));
  return 0;
}

}  // namespace

const Command info_command{"info", "show what is in a trace or a result", info_usage, run_info};

}  // namespace a2av::cli
