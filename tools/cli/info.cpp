#include "core/base/files.hpp"
#include "core/base/units.hpp"
#include "core/result_format/result_folder.hpp"
#include "model/predict/savings.hpp"
#include "report/answers/platform.hpp"
#include "report/answers/series.hpp"
#include "report/answers/suite.hpp"
#include "report/json/json.hpp"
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
           {"late", "", "whose computing the others wait for, and who comes last"},
           {"sites", "", "where the calls are made, and what each site costs"},
           traffic_flag(),
           ranks_per_node_flag(),
           {"json", "", "all of it, as JSON"}}};
}

std::string results_info(const Arguments& arguments, const std::string& path) {
  if (const std::string flags = arguments.line_without({"json"}); !flags.empty())
    fail_usage("{} is for a trace, and {} is a folder", words(flags)[0], path);
  const bool json = arguments.has("json");
  if (suite::is_suite_results(path)) {
    const suite::SuiteResults results = suite::read_suite_results(path);
    return json ? report::suite_json(results) : terminal_text(report::suite_document(results, path));
  }
  std::vector<Platform> platforms;
  if (is_result_folder(path)) {
    Stored stored = read_stored(path);
    if (const auto* check = std::get_if<LinkCheck>(&stored))
      return json ? report::link_check_json(*check, host_figures(*check))
                  : terminal_text(report::link_check_document(*check, host_figures(*check)));
    platforms.push_back(platform_of(path, {std::get<Result>(std::move(stored))}));
  } else {
    platforms = read_platforms(path);
  }
  const std::vector<ScalingCurve> curves = scaling_curves(platforms);
  if (json) return report::platforms_json(platforms, curves);
  std::vector<report::Document> documents;
  std::ranges::transform(curves, std::back_inserter(documents), report::scaling_document);
  if (curves.size() != 1 || curves[0].points.size() < platforms.size())
    std::ranges::transform(platforms, std::back_inserter(documents), report::platform_document);
  return terminal_text(documents);
}

int run_info(const Arguments& arguments) {
  const std::string& path = arguments.only_operand("a trace or a result");
  if (is_folder(path)) {
    write_file("-", results_info(arguments, path));
    return 0;
  }
  constexpr std::size_t usual_top = 8;
  const auto top = arguments.get("top", above_zero(parse_count));
  const auto sort = arguments.get("sort", one_of(report::sort_names)).value_or(report::SortBy::heaviest);
  const Trace trace = load_stored_trace(arguments);
  const std::optional<Id> pattern = chosen_pattern(arguments, trace);
  if (sort == report::SortBy::time && !trace.timed()) fail("this trace has no timings to sort by");
  report::TraceInput input{path,  path,
                           trace, profile_of(trace),
                           {},    pattern && !arguments.has("json") ? Waits() : waits_of(trace)};
  report::Document document{.title = path, .subtitle = report::trace_headline(trace)};
  if (pattern) add_pattern_detail(document, input, *pattern);
  if (arguments.has("late")) add_lateness(document, input, top.value_or(usual_top));
  if (arguments.has("late") && input.profile.last_ranks.empty() && input.waits.delays.empty())
    document.say("This trace does not say who comes last.");
  if (arguments.has("sites")) add_stacks(document, input, top.value_or(usual_top));
  if (!document.parts.empty() && !arguments.has("json")) {
    write_file("-", terminal_text(document));
    return 0;
  }
  input.findings = findings_of(trace, input.profile,
                               trace.calls.empty() ? std::nullopt : model::savings_of(trace), input.waits);
  write_file(
      "-",
      arguments.has("json")
          ? info_json(input, sort, top.value_or(SIZE_MAX))
          : fmt::format("{}\nMore: {}{}{}, --json\n",
                        terminal_text(trace_document(input, sort, top.value_or(usual_top))),
                        trace.calls.empty() ? "--traffic point-to-point" : "--top N, --pattern N",
                        (trace.timed() && !trace.calls.empty()) || trace.timings.timeline ? ", --late" : "",
                        trace.sites.empty() ? "" : ", --sites"));
  return 0;
}

}  // namespace

const Command info_command{"info", "show what is in a trace or a result", info_usage, run_info};

}  // namespace a2av::cli
