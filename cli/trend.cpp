#include "analysis/series/trend.hpp"

#include "base/files.hpp"
#include "cli/commands.hpp"
#include "report/text/series_text.hpp"
#include "result/result_folder.hpp"
#include "suite/suite_results.hpp"

namespace a2av::cli {
namespace {

Usage trend_usage() {
  return {"a2av trend FOLDER... [options]",
          "Shows the results in a folder by date, as a whole and per host, and marks those that stand out.\n"
          "The exit status is 3 if the newest is clearly slower than the rest.",
          "a2av trend results/nightly",
          {threshold_flag(), {"json", "", "print JSON"}}};
}

/// Each result is one point, except that a suite's launches of one member and rank count make one together.
void add_points(const std::string& path, std::vector<Platform>& points) {
  for (const std::string& folder : find_results(path)) {
    Result result;
    try {
      result = read_result_or_links(folder);
    } catch (const Error& error) {
      warn(fmt::format("left out: {}", error.what()));
      continue;
    }
    const std::string parent = folder.substr(0, folder.rfind('/'));
    const bool of_suite = suite::is_suite_results(folder + "/../../..") && !result.of_links();
    if (!result.complete) {
      warn(fmt::format("left out: {} is incomplete", folder));
    } else if (of_suite && !points.empty() && points.back().name == parent &&
               same_cases(points.back().first(), result)) {
      points.back().launches.push_back(std::move(result));
    } else {
      points.push_back({of_suite ? parent : folder, {std::move(result)}});
    }
  }
}

int run_trend(const Arguments& arguments) {
  if (arguments.operands().empty()) fail_usage("name a folder of results; see --help");
  const double threshold = threshold_of(arguments);
  std::vector<Platform> points;
  for (const std::string& path : arguments.operands()) add_points(path, points);
  const std::vector<Trend> trends = trends_of(std::move(points), threshold);
  if (trends.empty()) fail("there is no complete replay to show, and no check of two hosts or more");
  write_file("-", arguments.has("json") ? trend_json(trends) : trend_text(trends));
  return std::ranges::any_of(trends, &Trend::newest_is_slower) ? 3 : 0;
}

}  // namespace

const Command trend_command{"trend", "show results by date, and the one that stands out", trend_usage,
                            run_trend};

}  // namespace a2av::cli
