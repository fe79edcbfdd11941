#include "analysis/series/trend.hpp"

#include <filesystem>

#include <chrono>
#include <cstdio>

#include "analysis/score/suite_results.hpp"
#include "core/base/files.hpp"
#include "core/result_format/result_folder.hpp"
#include "report/answers/series.hpp"
#include "report/json/json.hpp"
#include "tools/cli/commands.hpp"
#include "tools/launch/numbered_folder.hpp"

namespace a2av::cli {
namespace {

Usage trend_usage() {
  return {
      "a2av trend FOLDER... [options]",
      "Shows the results in a folder by date, as a whole and per host, and marks those that stand out.\n"
      "The exit status is 3 if the newest is clearly slower than the early ones, and 4 if it failed, or is\n"
      "incomplete or unreadable. A step stands out until it is accepted with --since.",
      "a2av trend results/nightly",
      {{"baseline", "RESULT...", "judge against these results, and not against the early ones"},
       {"since", "DATE", "leave out the results before that day, such as 2026-03-01"},
       threshold_flag(),
       {"json", "", "print JSON"}}};
}

struct LeftOut {
  std::string folder;
  std::string reason;
  std::optional<Result> result{};  ///< if it is only incomplete
};

std::filesystem::file_time_type written(const std::string& folder) {
  std::error_code ignored;
  return std::filesystem::last_write_time(is_result_folder(folder) ? folder + "/run.json" : folder, ignored);
}

struct Points {
  std::vector<Platform> replays{};
  std::vector<LinkCheck> checks{};
};

/// Whether no later result makes up for it. One that cannot be read may belong to any trend.
bool is_newest(const LeftOut& left_out, const Points& points) {
  const auto is_later = [&](const Context& context) {
    return left_out.result && context.date != left_out.result->date
               ? context.date > left_out.result->date
               : written(context.folder) > written(left_out.folder);
  };
  const auto goes_on = [&](const Result& like) {
    return std::ranges::any_of(points.replays, [&](const Platform& point) {
      return same_trace(point.first(), like) && point.first().ranks == like.ranks &&
             std::ranges::any_of(point.launches, is_later);
    });
  };
  if (left_out.result) return !goes_on(*left_out.result);
  return !std::ranges::all_of(points.replays, goes_on, &Platform::first) ||
         ((points.replays.empty() || !points.checks.empty()) &&
          std::ranges::none_of(points.checks, is_later));
}

/// Each result is one point, except that the launches of `a2av replay`, or of a suite's entry, make one
/// together.
void add_points(const std::string& path, Points& points, std::vector<LeftOut>& left_out) {
  std::vector<std::pair<std::string, std::vector<Result>>> launches;
  for (const std::string& folder : find_results(path)) {
    Stored stored;
    try {
      stored = read_stored(folder);
    } catch (const Error& error) {
      left_out.push_back({folder, error.what()});
      continue;
    }
    const bool in_series =
        suite::is_suite_results(folder + "/../../..") || launch::is_launches_folder(folder + "/..");
    const std::string name = in_series ? folder.substr(0, folder.rfind('/')) : folder;
    if (Result* result = std::get_if<Result>(&stored); result == nullptr) {
      points.checks.push_back(std::get<LinkCheck>(std::move(stored)));
    } else if (!result->complete) {
      left_out.push_back({folder, folder + " is incomplete", std::move(*result)});
    } else {
      if (launches.empty() || launches.back().first != name ||
          !same_cases(launches.back().second[0], *result))
        launches.push_back({name, {}});
      launches.back().second.push_back(std::move(*result));
    }
  }
  for (auto& [name, results] : launches) points.replays.push_back(platform_of(name, std::move(results)));
  for (const std::string& folder : find_abandoned(path))
    left_out.push_back({folder, folder + " did not finish"});
}

/// As results have it. A time of day may follow.
std::string parse_day(std::string_view text) {
  std::array<int, 6> parts{};
  const int found = std::sscanf(std::string(text).c_str(), "%4d%*1[-/.]%2d%*1[-/.]%2d%*1[ T]%2d:%2d:%2d",
                                &parts[0], &parts[1], &parts[2], &parts[3], &parts[4], &parts[5]);
  const auto [year, month, day, hour, minute, second] = parts;
  if (found < 3 || year < 1970 ||
      !std::chrono::year_month_day(std::chrono::year(year), std::chrono::month(month), std::chrono::day(day))
           .ok())
    fail("{} is not a date such as 2026-03-01", excerpt(text));
  return fmt::format("{}-{:02}-{:02}", year, month, day) +
         (found > 3 ? fmt::format(" {:02}:{:02}:{:02}", hour, minute, second) : "");
}

/// Each launch counts, since their spread is all that tells how far a sound result may stray.
Points baseline_of(const Arguments& arguments) {
  Points baseline;
  for (const std::string& path : arguments.several("baseline")) {
    for (const std::string& folder : find_results(path)) {
      const Stored stored = read_stored(folder);
      if (const Result* result = std::get_if<Result>(&stored); result == nullptr) {
        baseline.checks.push_back(std::get<LinkCheck>(stored));
      } else if (!baseline.replays.emplace_back(platform_of(folder, {*result})).complete()) {
        fail("{} is incomplete, and cannot be a baseline", folder);
      }
    }
  }
  return baseline;
}

int run_trend(const Arguments& arguments) {
  if (arguments.operands().empty()) fail_usage("name a folder of results; see --help");
  const double threshold = threshold_of(arguments);
  Points points;
  std::vector<LeftOut> left_out;
  for (const std::string& path : arguments.operands()) add_points(path, points, left_out);
  std::vector<std::string> unjudged;
  for (const LeftOut& each : left_out) {
    if (is_newest(each, points)) {
      unjudged.push_back(each.reason);
    } else {
      warn("left out: " + each.reason);
    }
  }
  if (const auto since = arguments.get("since", parse_day)) {
    std::erase_if(points.replays, [&](const Platform& point) { return point.first().date < *since; });
    std::erase_if(points.checks, [&](const LinkCheck& check) { return check.date < *since; });
    if (points.replays.empty() && points.checks.empty() && unjudged.empty())
      unjudged.push_back("there is no result since " + *since);
  }
  const Points baseline = baseline_of(arguments);
  std::vector<Trend> trends = trends_of(std::move(points.checks), threshold, baseline.checks);
  std::ranges::move(trends_of(std::move(points.replays), threshold, baseline.replays),
                    std::back_inserter(trends));
  for (const Trend& trend : trends) {
    if (arguments.has("baseline") && !trend.has_baseline)
      unjudged.push_back(
          fmt::format("no result of the baseline measured the same as {}", trend.points.back().name));
  }
  if (trends.empty() && unjudged.empty())
    fail("there is no complete replay to show, and no check of two hosts or more");
  std::vector<report::Document> documents;
  for (const Trend& trend : trends) documents.push_back(report::trend_document(trend, unjudged.empty()));
  write_file("-", arguments.has("json") ? report::trend_json(trends, unjudged) : terminal_text(documents));
  for (const std::string& reason : unjudged) tell("error", "the newest cannot be judged: " + reason);
  return std::ranges::any_of(trends, &Trend::newest_is_slower) ? 3 : unjudged.empty() ? 0 : 4;
}

}  // namespace

const Command trend_command{"trend", "show results by date, and the one that stands out", trend_usage,
                            run_trend};

}  // namespace a2av::cli
