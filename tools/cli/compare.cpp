#include "analysis/profile/application.hpp"

#include <utility>
#include "analysis/score/suite_results.hpp"
#include "core/base/files.hpp"
#include "core/base/units.hpp"
#include "core/result_format/result_folder.hpp"
#include "core/trace/file/trace_file.hpp"
#include "report/answers/comparison.hpp"
#include "report/answers/series.hpp"
#include "report/answers/whole_job.hpp"
#include "report/json/json.hpp"
#include "tools/cli/commands.hpp"

namespace a2av::cli {
namespace {

Usage compare_usage() {
  return {
      "a2av compare BASELINE OTHER... [options]",
      "Gives other / baseline per case and in total, with 95% intervals and a verdict.\n"
      "Each side is a result, a folder of results (several launches of one platform), or a trace with "
      "timings.\nResults at several rank counts give a scaling curve.\n"
      "If the baseline is a capture, it also predicts the whole job on each other platform.",
      "a2av compare results/old-cluster results/new-cluster --fail-if-slower 5%\na2av compare wrf.a2av there",
      {{"match", "BY",
        "content, origin (the pattern that a variant comes from) or position (default: content, or "
        "origin if that matches more)"},
       {"application", "TRACE",
        "predict this capture's whole job; the baseline is its replay where it was captured, whose error "
        "widens the range"},
       {"compute-ratio", "F",
        "in the whole job, computing takes F times as long there (default: as in the replay)"},
       threshold_flag(),
       {"fail-if-slower", "PERCENT",
        "exit 3 if clearly slower by more than this, and 4 if that is undecided, or a side is incomplete "
        "or not like for like"},
       {"json", "", "print JSON"}}};
}

/// A result, a folder of results, or a trace with timings.
std::vector<Platform> load_platforms(const std::string& path) {
  if (suite::is_suite_results(path))
    fail("{} has a suite's results; `a2av suite score` compares those", path);
  if (is_folder(path)) return read_platforms(path);
  const Trace trace = read_trace(path);
  if (trace.rest && trace.rest->stands_in)
    fail("{} has no all-to-all calls to compare; `a2av report` sets its run beside other captures", path);
  if (!trace.timed()) fail("{} has no timings to compare; replay it, and compare the results", path);
  return {platform_of(path, {application_result(trace, file_name(path))})};
}

const Platform* with_ranks(std::span<const Platform> platforms, Rank ranks) {
  const auto found =
      std::ranges::find(platforms, ranks, [](const Platform& each) { return each.first().ranks; });
  return found == platforms.end() ? nullptr : &*found;
}

/// Each of the others is set beside the baseline of its own rank count, if there is one. Returns what cannot
/// pass a gate.
std::vector<std::string> add_pairs(Comparisons& all, std::span<const Platform> baselines,
                                   std::span<const Platform> others, std::optional<Match> match) {
  std::vector<std::string> causes;
  for (const Platform& baseline : baselines) {
    if (baselines.size() > 1 && with_ranks(others, baseline.first().ranks) == nullptr)
      causes.push_back(fmt::format("not like for like: {} has no counterpart", baseline.name));
  }
  for (const Platform& other : others) {
    const Platform* partner = with_ranks(baselines, other.first().ranks);
    const Platform& baseline = partner == nullptr ? baselines[0] : *partner;
    try {
      all.pairs.push_back({baseline, other, compare(baseline, other, match, all.threshold),
                           on_one_curve(all.curves, baseline, other)});
    } catch (const Error& error) {
      // Traces that were captured at several rank counts have no pattern in common, and need none for a
      // curve.
      if (!on_one_curve(all.curves, baseline, other)) throw;
      causes.push_back(fmt::format("not like for like: {}", error.what()));
      continue;
    }
    const Comparison& comparison = *all.pairs.back().comparison;
    if (!comparison.unlike.empty()) {
      causes.push_back(fmt::format("{} is not like for like: {}", other.name, join(comparison.unlike, "; ")));
    } else if (!comparison.complete) {
      causes.push_back(
          fmt::format("undecided: {} or the baseline is incomplete, or only partly matched", other.name));
    }
  }
  return causes;
}

void print_comparisons(const Comparisons& all, std::span<const Platform> platforms, bool as_json) {
  if (as_json) return write_file("-", report::comparison_json(all));
  std::vector<WholeJob> jobs;
  for (const ComparedPair& pair : all.pairs) {
    if (pair.job) jobs.push_back(*pair.job);
  }
  std::vector<report::Document> documents;
  if (!jobs.empty()) documents.push_back(report::whole_job_document(jobs));
  if (!all.ranking.empty())
    documents.push_back(report::ranking_document(all.ranking, platforms, all.threshold));
  std::ranges::transform(all.curves, std::back_inserter(documents), report::scaling_document);
  std::vector<std::string> warnings;
  for (const auto& [baseline, other, comparison, on_curve, job] : all.pairs) {
    if (!comparison) continue;
    report::Document& document =
        documents.emplace_back(report::comparison_document(baseline, other, *comparison, on_curve));
    if (job) document.subtitle = "the all-to-all calls alone";
    for (const std::string& warning : std::exchange(document.warnings, {})) {
      if (!on_curve) warnings.push_back(all.pairs.size() == 1 ? warning : other.name + ": " + warning);
    }
  }
  write_file("-", terminal_text(documents));
  for (const std::string& warning : warnings) warn(warning);
}

/// A job without all-to-all calls has no times of its own to set the patterns beside.
int compare_whole_jobs(const Arguments& arguments, const Trace& trace, std::optional<double> compute_ratio) {
  const std::string& name = arguments.operands()[0];
  if (arguments.has("fail-if-slower"))
    fail("{} has no timings to compare; replay it, and compare the results", name);
  Platform job{name, name, {{}}};
  job.launches[0].label = file_name(name);
  job.launches[0].timed = ByCapture();
  std::vector<Platform> platforms;
  for (const std::string& path : std::span(arguments.operands()).subspan(1))
    std::ranges::move(load_platforms(path), std::back_inserter(platforms));
  Comparisons all{job, {}, {}, threshold_of(arguments)};
  for (const Platform& there : platforms)
    all.pairs.push_back({job, there, {}, false, whole_job(trace, name, nullptr, there, compute_ratio)});
  print_comparisons(all, platforms, arguments.has("json"));
  return 0;
}

int run_compare(const Arguments& arguments) {
  const auto match = arguments.get("match", one_of(match_names));
  const double threshold = threshold_of(arguments);
  const auto limit = arguments.get("fail-if-slower", parse_percent);
  if (arguments.operands().size() < 2) fail_usage("name a baseline and at least one other; see --help");
  const auto application = arguments.text("application");
  const auto compute_ratio = arguments.get("compute-ratio", above_zero(parse_number));
  const std::string& first = arguments.operands()[0];
  const std::string job = application.value_or(is_folder(first) ? "" : first);
  if (compute_ratio && job.empty())
    fail_usage("--compute-ratio goes with a capture as the baseline, or with --application");
  const std::optional<Trace> trace = job.empty() ? std::nullopt : std::optional(read_stored_trace(job));
  if (trace && !application && trace->calls.empty())
    return compare_whole_jobs(arguments, *trace, compute_ratio);

  std::vector<Platform> platforms;
  std::vector<std::size_t> ends;
  for (const std::string& path : arguments.operands()) {
    std::ranges::move(load_platforms(path), std::back_inserter(platforms));
    ends.push_back(platforms.size());
  }
  Comparisons all{platforms[0], {}, scaling_curves(platforms), threshold};
  std::vector<std::string> causes;
  for (std::size_t i = 1; i < ends.size(); ++i) {
    std::ranges::move(add_pairs(all, std::span(platforms).first(ends[0]),
                                std::span(platforms).first(ends[i]).subspan(ends[i - 1]), match),
                      std::back_inserter(causes));
  }
  if (!match) all.ranking = platform_ranking(platforms, threshold);
  for (ComparedPair& pair : all.pairs) {
    if (application || (trace && trace->rest && is_of_job(pair.other, *trace)))
      pair.job = whole_job(*trace, job, application ? &pair.baseline : nullptr, pair.other, compute_ratio);
  }
  print_comparisons(all, platforms, arguments.has("json"));
  int status = causes.empty() ? 0 : 4;
  if (causes.empty() && all.pairs[0].comparison->of_single_launches)
    causes.push_back("undecided. " + report::more_launches_text(all.pairs[0].other.first()));
  for (const ComparedPair& pair : all.pairs) {
    if (limit) status = worse_status(status, gate_status({&*pair.comparison, 1}, *limit));
  }
  return limit ? tell_gate(status, *limit, join(causes, ". ")) : 0;
}

}  // namespace

const Command compare_command{"compare", "compare results with each other, or with the application",
                              compare_usage, run_compare};

}  // namespace a2av::cli
