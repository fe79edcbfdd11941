#include "report/page/sections/assembly.hpp"

#include <algorithm>
#include <ctime>

#include "analysis/score/score.hpp"
#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "core/trace/file/trace_file.hpp"
#include "tools/launch/launches.hpp"

namespace a2av::page {
namespace {

/// As many as fit a first screen.
constexpr std::size_t max_answers = 4;

/// One for each placement, from the first condition that has it.
std::vector<Placed> placements_of(const ResultInput& input) {
  const Result& result = input.platform.first();
  const std::string path = result.folder + "/links.csv";
  const auto links = path_exists(path) ? parse_link_table(read_text(path), path) : std::vector<PlacedLinks>();
  std::vector<Placed> all;
  for (Id id = 0; id < result.conditions.size(); ++id) {
    const std::string& name = result.conditions[id].placement;
    if (std::ranges::count(all, name, &Placed::placement) > 0) continue;
    const auto own = std::ranges::find(links, name, &PlacedLinks::placement);
    all.push_back(
        {name,
         id == 0 ? input.nodes : node_portions(read_rank_portions(result.folder, result, id), result.hosts),
         own == links.end() ? std::vector<LinkLoad>() : own->links});
  }
  return all;
}

bool starts_with_date(const std::string& name) {
  return name.size() >= 10 && name[4] == '-' && name[7] == '-' && name.find_first_not_of("0123456789-") >= 10;
}

void choose_answers(std::vector<Answer>& answers) {
  const std::vector<Answer> all = answers;
  const auto has = [&](const Answer& own, Topic topic) {
    return std::ranges::any_of(
        all, [&](const Answer& other) { return other.topic == topic && other.trace == own.trace; });
  };
  std::erase_if(answers, [&](const Answer& own) {
    return own.topic == Topic::result && (has(own, Topic::platforms) || has(own, Topic::trend) ||
                                          has(own, Topic::variants) || has(own, Topic::explanation));
  });
  std::ranges::stable_sort(answers, {}, &Answer::topic);
  // A trace only suggests what an explanation has measured, and that in turn what tuning has found.
  for (Answer& own : answers) {
    if ((own.topic == Topic::trace && has(own, Topic::explanation)) ||
        (own.topic == Topic::result && has(own, Topic::trace)) ||
        (own.topic != Topic::tuning && has(own, Topic::tuning)))
      own.advice = has(own, Topic::tuning)        ? "Follow the advice on the tuned settings."
                   : has(own, Topic::explanation) ? "Follow the advice on the measured cause."
                                                  : "Follow the advice on the trace.";
  }
  answers.resize(std::min(answers.size(), max_answers), {Topic::result, ""});
}

}  // namespace

std::string Assembly::name_of(const std::string& path) const {
  return std::ranges::count(inputs_, file_name(path), file_name) > 1 ? path : file_name(path);
}

void Assembly::add_trace(const std::string& path, const Trace& trace, std::size_t traces,
                         const std::string& placement, const std::optional<PredictedSavings>& savings,
                         const model::FittedView& view) {
  TraceInput input{name_of(path), trace, profile_of(trace), traces, path};
  input.findings = findings_of(trace, input.profile, savings);
  summarise_trace(page_, input);
  add_patterns(page_, input);
  add_time(page_, input);
  if (!view.as_it_is.lanes.empty()) add_model(page_, input, view);
  if (trace.timings.timestamps || !std::isnan(input.profile.total.time))
    captures_.push_back(capture_of(input));

  if (!has_nodes(trace)) {
    if (fabric_) warn(path + " names no hosts, so it is not drawn on the fabric; give --ranks-per-node");
    return;
  }
  Placed placed{placement, node_portions(rank_portions(trace, input.profile))};
  std::vector<std::string> warnings;
  if (fabric_) {
    Network network(*fabric_, trace.hosts);
    placed.links = link_loads(network, loads_of(trace, recorded_hosts(trace), &network));
    warnings = network.warnings();
  }
  for (const std::string& warning : warnings) warn(warning);
  add_fabric(page_, input.name, {std::move(placed)}, warnings);
}

void Assembly::add_result(const std::string& path) {
  if (suite::is_suite_results(path)) return add_suite_results(suite::read_suite_results(path));
  if (add_nights(path)) return;
  for (Platform& platform : read_platforms_or_links(path)) {
    if (platform.first().of_links()) {
      add_link_check(page_, platform.first());
    } else {
      add_platform(std::move(platform));
    }
  }
}

/// Folders of `a2av replay` whose names start with their dates. The newest is shown in full.
bool Assembly::add_nights(const std::string& path) {
  std::vector<std::string> nights = list_folder(path);
  std::erase_if(nights, [](const std::string& folder) { return !launch::is_launches_folder(folder); });
  if (nights.size() < 2 || !std::ranges::all_of(nights, starts_with_date, file_name)) return false;
  std::vector<Platform> points;
  for (const std::string& night : nights) {
    try {
      std::ranges::move(read_platforms(night), std::back_inserter(points));
    } catch (const Error& error) {
      if (night == nights.back()) throw;
      warn(fmt::format("left out: {}", error.what()));
    }
  }
  add_platform(points.back());
  if (points.back().first().complete) add_trend(page_, name_of(path), std::move(points), threshold_);
  return true;
}

void Assembly::add_settings(const std::string& path) { add_tuning(page_, path); }

void Assembly::add_suite_results(suite::SuiteResults results) {
  const std::string path = results.path;
  results.path = name_of(path);
  add_suite(page_, suites_.emplace_back(std::move(results)), path);
}

void Assembly::add_platform(Platform platform) {
  ResultInput input{std::move(platform)};
  const std::string& path = input.platform.name;
  const std::string& folder = input.platform.first().folder;
  input.samples = read_samples(folder, input.platform.first());
  input.ranks = read_rank_portions(folder, input.platform.first());
  input.nodes = node_portions(input.ranks);
  if (input.platform.launches.size() > 1) input.platform.launches[0].label = name_of(path);
  // Results with the same label are told apart by their paths.
  if (std::ranges::count(platforms_, platform_title(input.platform), platform_title) > 0)
    input.platform.launches[0].label = path;
  summarise_result(page_, input.platform);
  add_time(page_, input);
  add_replay(page_, input);
  if (has_trend(input.platform)) {
    std::vector<Platform> points;
    for (const Result& launch : input.platform.launches) points.push_back({launch.folder, {launch}});
    add_trend(page_, platform_title(input.platform), std::move(points), threshold_);
  }
  if (input.nodes.size() > 1) add_fabric(page_, platform_title(input.platform), placements_of(input));
  for (const Capture& capture : captures_) {
    if (compare_with_first({&capture.platform, 1}, input.platform)) break;
  }
  platforms_.push_back(std::move(input.platform));
}

Page Assembly::finish() {
  const auto others = static_cast<std::ptrdiff_t>(page_.summary.size());
  for (std::size_t i = 1; i < suites_.size(); ++i) add_score(page_, suites_[0], suites_[i], threshold_);
  if (!suites_.empty()) add_suite_scaling(page_, suites_);
  curves_ = scaling_curves(platforms_);
  for (const ScalingCurve& curve : curves_) add_scaling(page_, curve);
  for (std::size_t i = 1; i < platforms_.size(); ++i) {
    const std::span<const Platform> earlier = std::span(platforms_).first(i);
    const auto explains = [](const Platform& platform) { return platform.first().explanation.has_value(); };
    const auto scales_with = [&](const Platform& other) {
      return on_one_curve(curves_, other, platforms_[i]);
    };
    if (!compare_with_first(earlier, platforms_[i]) && !explains(platforms_[i]) &&
        !std::ranges::all_of(earlier, explains) && std::ranges::none_of(earlier, scales_with))
      add_mismatch(platforms_[i]);
  }
  compare_captures();
  rank_platforms();
  predict_whole_jobs();
  // The verdicts between platforms are what a reader wants first.
  std::rotate(page_.summary.begin(), page_.summary.begin() + others, page_.summary.end());
  choose_answers(page_.answers);
  finish_figures(page_);
  page_.origin = fmt::format("a2av {} · {}", A2AV_VERSION, utc_date(std::time(nullptr)));
  return std::move(page_);
}

void Assembly::compare_captures() {
  for (std::size_t i = 1; i < captures_.size(); ++i) {
    for (const Capture& baseline : std::span(captures_).first(i)) {
      try {
        const Comparison comparison =
            compare(baseline.platform, captures_[i].platform, Match::content, threshold_);
        if (!comparison.unlike.empty() || std::isnan(baseline.spent + captures_[i].spent)) continue;
        add_captures(page_, baseline, captures_[i], comparison, threshold_);
        break;
      } catch (const Error&) {
        continue;  // nothing matches
      }
    }
  }
}

void Assembly::rank_platforms() {
  if (suites_.size() > 2) {
    const auto ranking = suite::suite_ranking(suite::suite_as_sent(suites_[0], nullptr), suites_, threshold_);
    if (!ranking.empty()) {
      add_ranking(page_, ranking, "", threshold_);
      add_link_caveat(page_.answers.back(), suites_);
    }
    for (const Ranked& each : ranking) add_caveats(page_.answers.back(), suites_[each.index]);
  }
  std::vector<std::string> names;
  for (const Platform& platform : platforms_) names.push_back(platform_title(platform));
  const std::vector<Ranked> ranking = ranking_of(names, platforms_, threshold_);
  if (!ranking.empty()) add_ranking(page_, ranking, platforms_[0].first().trace_name, threshold_);
  // The noise is in the intervals.
  for (const Ranked& each : ranking) add_caveats(page_.answers.back(), platforms_[each.index].first());
}

/// Of several platforms, the first must be like the one on which the job was captured.
void Assembly::predict_whole_jobs() {
  for (const Capture& capture : captures_) {
    const Trace trace = read_stored_trace(capture.platform.name);
    std::vector<WholeJob> jobs;
    std::vector<std::string> there;
    for (const Platform& platform : std::span(platforms_).subspan(platforms_.size() > 1 ? 1 : 0)) {
      try {
        const Platform* here = platforms_.size() > 1 ? platforms_.data() : nullptr;
        WholeJob job = whole_job(trace, capture.platform.first().label, here, platform, std::nullopt);
        if (platform.first().explanation || ((here == nullptr || job.here_is_foreign) && !job.played))
          continue;
        jobs.push_back(std::move(job));
        there.push_back(platform_title(platform));
      } catch (const Error&) {
        continue;  // a side made other calls
      }
    }
    if (!jobs.empty()) add_whole_jobs(page_, jobs, platforms_[0], there);
  }
}

void Assembly::add_mismatch(const Platform& platform) {
  note(platform.name + " matches no earlier result, and is not compared; `a2av compare` says why");
  const std::string title = platform_title(platform);
  const std::string sentence =
      "It is not compared with the results before it, because it has none of their patterns and options.";
  const std::string advice =
      "To see how they differ: " +
      shell_line(std::vector<std::string>{"a2av", "compare", platforms_[0].name, platform.name});
  page_.answers.push_back({Topic::mismatch, title, {sentence}, advice});
  std::ranges::find(page_.summary, title, &Block::title)->findings.push_back(sentence);
}

bool Assembly::compare_with_first(std::span<const Platform> baselines, const Platform& other) {
  for (const Platform& baseline : baselines) {
    // An explanation measures other things than a plain replay beside it.
    if (!baseline.first().application &&
        baseline.first().explanation.has_value() != other.first().explanation.has_value())
      continue;
    // Between rank counts there is a curve, and no verdict.
    if (!curves_.empty() && baseline.first().ranks != other.first().ranks) continue;
    try {
      add_comparison(page_, baseline, other, compare(baseline, other, std::nullopt, threshold_), threshold_);
      return true;
    } catch (const Error&) {
      continue;  // nothing matches
    }
  }
  return false;
}

}  // namespace a2av::page
