#include "analysis/statistics/cases.hpp"
#include "base/files.hpp"
#include "base/units.hpp"
#include "cli/commands.hpp"
#include "report/text/comparison_text.hpp"
#include "result/result_folder.hpp"
#include "trace/file/trace_file.hpp"

namespace a2av::cli {
namespace {

Usage compare_usage() {
  return {"a2av compare BASELINE OTHER... [options]",
          "Gives other / baseline per case and in total, with 95% intervals and a verdict.\n"
          "Each side is a result, a folder of results (several launches of one platform), or a trace with "
          "timings.",
          "a2av compare results/old-cluster results/new-cluster --fail-if-slower 5%",
          {{"match", "BY",
            "content, origin (the pattern that a variant comes from) or position (default: content, or "
            "origin if that matches more)"},
           {"threshold", "PERCENT", "the least difference that matters (default: 5%)"},
           {"fail-if-slower", "PERCENT",
            "exit 3 if clearly slower by more than this, and 4 if that is undecided or a side is incomplete"},
           {"json", "", "print JSON"}}};
}

/// A result, a folder of results, or a trace with timings.
Platform load_platform(const std::string& path) {
  if (is_folder(path)) return read_platform(path);
  const Trace trace = read_trace(path);
  if (!trace.timed()) fail("{} has no timings to compare; replay it, and compare the results", path);
  return {path, {application_result(trace, file_name(path))}};
}

int run_compare(const Arguments& arguments) {
  const auto match = arguments.get("match", one_of(match_names));
  const double threshold = arguments.get("threshold", parse_percent).value_or(0.05);
  const auto limit = arguments.get("fail-if-slower", parse_percent);
  if (arguments.operands().size() < 2) fail_usage("name a baseline and at least one other; see --help");

  const Platform baseline = load_platform(arguments.operands()[0]);
  std::vector<Platform> others;
  std::vector<Comparison> comparisons;
  for (const std::string& path : std::span(arguments.operands()).subspan(1)) {
    comparisons.push_back(compare(baseline, others.emplace_back(load_platform(path)), match, threshold));
  }
  const Comparisons all{baseline, others, comparisons, threshold};
  write_file("-", arguments.has("json") ? comparison_json(all) : comparison_text(all));
  for (std::size_t i = 0; i < others.size() && !arguments.has("json"); ++i) {
    for (const std::string& warning : comparisons[i].warnings)
      warn(others.size() == 1 ? warning : others[i].name + ": " + warning);
  }
  const int status = limit ? gate_status(comparisons, *limit) : 0;
  if (status == 3) tell("error", "slower than the baseline by more than " + format_percent(*limit));
  if (status == 4)
    tell("error", "undecided: an interval reaches past " + format_percent(*limit) +
                      ", or a side is incomplete or only partly matched");
  return status;
}

}  // namespace

const Command compare_command{"compare", "compare results with each other, or with the application",
                              compare_usage, run_compare};

}  // namespace a2av::cli
