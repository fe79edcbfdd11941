#include "tools/cli/assembly.hpp"

#include <deque>
#include <utility>

#include "analysis/profile/application.hpp"
#include "core/base/files.hpp"
#include "core/result_format/result_folder.hpp"
#include "core/trace/file/shipped.hpp"
#include "core/trace/file/trace_file.hpp"
#include "core/trace/rest_patterns.hpp"
#include "report/answers/comparison.hpp"
#include "report/answers/platform.hpp"
#include "report/answers/runs.hpp"
#include "report/answers/series.hpp"
#include "report/answers/suite.hpp"
#include "report/answers/waits.hpp"
#include "report/answers/whole_job.hpp"
#include "report/pictures/pictures.hpp"
#include "tools/launch/numbered_folder.hpp"
#include "tools/tuning/tuning_text.hpp"

namespace a2av::cli {
namespace {

using report::Document;

constexpr std::size_t rows_on_a_page = 12;
constexpr Rank lanes_on_a_page = 32;

/// One for each placement, from the first condition that has it.
std::vector<report::Placed> placements_of(const Platform& platform) {
  const Result& result = platform.first();
  const std::string path = result.folder + "/links.csv";
  const auto links = path_exists(path) ? parse_link_table(read_text(path), path) : std::vector<PlacedLinks>();
  std::vector<report::Placed> all;
  for (Id id = 0; id < result.conditions.size(); ++id) {
    const std::string& name = result.conditions[id].placement;
    if (std::ranges::count(all, name, &report::Placed::placement) > 0) continue;
    const auto own = std::ranges::find(links, name, &PlacedLinks::placement);
    all.push_back({name, node_portions(read_rank_portions(result.folder, result, id), result.hosts),
                   own == links.end() ? std::vector<LinkLoad>() : own->links});
  }
  const auto fastest = std::ranges::find(all, platform.fastest_other_placement, &report::Placed::placement);
  if (fastest != all.end()) std::rotate(all.begin() + 1, fastest, fastest + 1);
  return all;
}

Document drawn_platform(const Platform& platform) {
  const Result& first = platform.first();
  report::LaunchDetail detail{{}, read_rank_portions(first.folder, first)};
  for (const Rounds& rounds : read_samples(first.folder, first)) {
    std::vector<double> times;
    for (const auto& round : rounds)
      std::ranges::transform(round, std::back_inserter(times), &CallTimes::time);
    detail.quartiles.push_back(quartiles(times));
  }
  Document document = report::platform_document(platform);
  draw_times(document, platform, detail);
  draw_replay(document, platform, detail);
  if (first.hosts.size() > 1) draw_fabric(document, placements_of(platform));
  return document;
}

bool starts_with_date(const std::string& name) {
  return name.size() >= 10 && name[4] == '-' && name[7] == '-' && name.find_first_not_of("0123456789-") >= 10;
}

bool spans_days(const Platform& platform) {
  const auto day_of = [](const Result& launch) { return launch.date.substr(0, launch.date.find(' ')); };
  return platform.launches.size() > 2 && std::ranges::any_of(platform.launches, [&](const Result& launch) {
           return day_of(launch) != day_of(platform.first());
         });
}

class Assembly {
 public:
  explicit Assembly(const ReportInputs& inputs) : inputs_(inputs) {}

  std::vector<Document> run() {
    std::vector<std::string> traces;
    for (const std::string& path : inputs_.paths) {
      if (is_folder(path)) {
        read_results(path);
      } else if (tuning::is_tuned_settings(path)) {
        add(settings_document(path, tuning::parse_settings(read_text(path), path, {})));
      } else {
        traces.push_back(path);
      }
    }
    name_platforms();
    for (const Platform& platform : platforms_) add_platform(platform);
    add_suites();
    compare_platforms();
    for (const std::string& path : traces) add_trace(path, traces.size());
    if (runs_.size() > 1) add(report::runs_document(runs_, inputs_.threshold));
    // The baselines come first, and the others by name.
    std::ranges::stable_sort(documents_, {}, [&](const Document& document) {
      const bool leads = (!traces.empty() && document.title == name_of(traces[0])) ||
                         (!platforms_.empty() && document.title == platforms_[0].name) ||
                         (!suites_.empty() && document.title == suites_[0].path);
      return std::pair(!leads, std::string_view(document.title));
    });
    return {std::make_move_iterator(documents_.begin()), std::make_move_iterator(documents_.end())};
  }

 private:
  Document& add(Document document) { return documents_.emplace_back(std::move(document)); }

  /// Its file's name; or its path, as for old/wrf beside new/wrf.
  [[nodiscard]] std::string name_of(const std::string& path) const {
    return std::ranges::count(inputs_.paths, file_name(path), file_name) > 1 ? path : file_name(path);
  }

  void read_results(const std::string& path) {
    if (suite::is_suite_results(path)) {
      suites_.push_back(suite::read_suite_results(path));
    } else if (is_result_folder(path)) {
      Stored stored = read_stored(path);
      if (const auto* check = std::get_if<LinkCheck>(&stored))
        add(report::link_check_document(*check, host_figures(*check)));
      if (auto* result = std::get_if<Result>(&stored))
        platforms_.push_back(platform_of(path, {std::move(*result)}));
    } else if (!read_nights(path) && !read_combinations(path)) {
      std::ranges::move(read_platforms(path), std::back_inserter(platforms_));
    }
  }

  /// What `a2av simulate` wrote for lists of values.
  bool read_combinations(const std::string& path) {
    std::vector<Result> results;
    for (std::string folder; is_result_folder(folder = fmt::format("{}/{}", path, results.size() + 1));) {
      if (!results.emplace_back(read_result(folder)).model()) return false;
    }
    const std::vector<Factor> factors = factors_of(results);
    if (factors.empty()) return false;
    std::vector<Platform> each;
    for (const Result& result : results) each.push_back(platform_of(result.folder, {result}));
    const Combinations combinations = combinations_of(factors, each);
    draw_combinations(add(report::combinations_document(combinations)), combinations);
    return true;
  }

  /// Folders of `a2av replay` whose names start with their dates. The newest is shown in full.
  bool read_nights(const std::string& path) {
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
    platforms_.push_back(points.back());
    if (points.back().complete()) add_trends(std::move(points));
    return true;
  }

  void add_trends(std::vector<Platform> points) {
    std::erase_if(points, [](const Platform& point) { return !point.complete(); });
    for (const Trend& trend : trends_of(std::move(points), inputs_.threshold))
      add(report::trend_document(trend));
  }

  /// By their labels. Those that have the same one are told apart by their paths.
  void name_platforms() {
    std::vector<std::string> labels;
    for (const Platform& platform : platforms_)
      labels.push_back(platform.launches.size() > 1 ? name_of(platform.name) : platform.first().label);
    for (std::size_t i = 0; Platform & platform : platforms_) {
      if (const std::string& label = labels[i++]; std::ranges::count(labels, label) == 1)
        platform.name = label;
      if (platform.first().model()) platform.name += " (simulated)";
    }
  }

  void add_platform(const Platform& platform) {
    Document& document = add(drawn_platform(platform));
    if (inputs_.fabric && std::ranges::all_of(inputs_.paths, is_folder) &&
        !path_exists(platform.first().folder + "/links.csv"))
      warn(document.warnings.emplace_back(fmt::format(
          "{} is not drawn on the fabric, since a result has no matrices; give --fabric to its replay or "
          "simulation, or report its trace",
          platform.path)));
    if (!spans_days(platform)) return;
    std::vector<Platform> points;
    for (const Result& launch : platform.launches) points.push_back(platform_of(launch.folder, {launch}));
    add_trends(std::move(points));
  }

  void add_suites() {
    for (suite::SuiteResults& results : suites_) {
      const std::string path = std::exchange(results.path, name_of(results.path));
      add(report::suite_document(results, path)).opens_page = suites_.size() == 1;
    }
    for (auto document = documents_.end() - std::ssize(suites_); const suite::SuiteResults& results : suites_)
      draw_suite(*document++, results, suites_);
    if (suites_.size() > 1)
      std::ranges::move(
          report::score_documents(suite::scores_of(suites_, nullptr, inputs_.threshold), suites_),
          std::back_inserter(documents_));
  }

  void compare_platforms() {
    const std::vector<ScalingCurve> curves = scaling_curves(platforms_);
    for (const ScalingCurve& curve : curves) add(report::scaling_document(curve));
    std::vector<std::vector<Platform>> sets;
    for (const Platform& platform : platforms_) {
      const auto set = std::ranges::find_if(sets, [&](const std::vector<Platform>& each) {
        // An explanation measures other things than a plain replay. Between rank counts there is a curve, and
        // no verdict.
        return !each[0].outcomes == !platform.outcomes &&
               (curves.empty() || each[0].first().ranks == platform.first().ranks) &&
               try_compare(each[0], platform, std::nullopt);
      });
      (set == sets.end() ? sets.emplace_back() : *set).push_back(platform);
    }
    const auto plain =
        std::ranges::find_if(platforms_, [](const Platform& platform) { return !platform.outcomes; });
    for (const std::vector<Platform>& set : sets) {
      compare_set(set);
      const auto scales = [&](const Platform& other) { return on_one_curve(curves, other, set[0]); };
      if (set[0].outcomes || set[0].name == plain->name || std::ranges::any_of(platforms_, scales)) continue;
      Document& mismatch =
          add({report::Topic::mismatch, fmt::format("{} beside {}", set[0].name, plain->name)});
      mismatch.lead("It is not compared with the baseline, because it has none of its patterns and options.");
      mismatch.advice = "Replay the same trace on both, with the same options.";
      note(set[0].path + " does not match the first result, and is not compared with it");
    }
  }

  void compare_set(std::span<const Platform> set) {
    const std::vector<Ranked> ranking = platform_ranking(set, inputs_.threshold);
    for (std::size_t i = 1; i < set.size(); ++i) {
      const Comparison comparison = compare(set[0], set[i], std::nullopt, inputs_.threshold);
      Document& document = add(report::comparison_document(set[0], set[i], comparison));
      document.opens_page = std::ranges::count(ranking, i, &Ranked::index) == 0;
      if (document.opens_page && comparison.unlike.empty())
        draw_platforms(document, std::array{set.data(), &set[i]});
    }
    if (ranking.empty()) return;
    Document& document = add(report::ranking_document(ranking, set, inputs_.threshold));
    document.trace = set[0].first().trace_name;
    std::vector<const Platform*> ranked;
    for (const Ranked& each : ranking) add_caveats(document, *ranked.emplace_back(&set[each.index]));
    draw_platforms(document, ranked);
  }

  void add_trace(const std::string& path, std::size_t traces) {
    const std::string file =
        trace_file_for(path, platforms_.empty() ? usual_shipped_ranks : platforms_[0].first().ranks);
    Trace trace = read_stored_trace(file);
    add_whole_jobs(trace, name_of(path));
    if (inputs_.ranks_per_node) assume_nodes(trace);
    report::TraceInput input{name_of(path), path, trace, profile_of(trace), {}, waits_of(trace)};
    model::FittedView view;
    input.findings =
        findings_of(trace, input.profile,
                    trace.calls.empty() ? std::nullopt : model::savings_of(trace, &view), input.waits);
    Document& document = add(trace_document(input, report::SortBy::time, rows_on_a_page));
    document.trace = file_name(file);
    if (!input.profile.cost.shared_cores) add_step_sites(document, input, rows_on_a_page);
    const std::optional<TypicalStep> step = typical_step_of(trace, input.waits, lanes_on_a_page);
    if (trace.calls.empty()) {
      if (const auto& breakdown = input.profile.breakdown;
          breakdown && breakdown->run > 0 && trace.complete && !input.profile.cost.shared_cores)
        runs_.push_back({input.name, path, *breakdown, rest_identity(trace)});
      add_lateness(document, input, rows_on_a_page);
      const Trace stand_in = stand_in_for(trace);
      document.warnings.emplace_back(stand_in_note);
      draw_trace(document, {input.name, path, stand_in, profile_of(stand_in)}, traces);
      return draw_run(document, input, step);
    }
    draw_trace(document, input, traces);
    draw_run(document, input, step);
    if (!view.as_it_is.lanes.empty()) draw_model(document, input, view);
    if (trace.timings.timestamps || !std::isnan(input.profile.total.time)) add_capture(document, input);
  }

  /// The nodes of --ranks-per-node stand for the fabric's hosts.
  void assume_nodes(Trace& trace) const {
    assume_packed_nodes(trace, *inputs_.ranks_per_node);
    const std::vector<std::string> hosts =
        inputs_.fabric ? host_names(*inputs_.fabric) : std::vector<std::string>();
    std::copy_n(hosts.begin(), std::min(hosts.size(), trace.hosts.size()), trace.hosts.begin());
  }

  void draw_trace(Document& document, const report::TraceInput& input, std::size_t traces) const {
    const Trace& trace = input.trace;
    const Distributions distributions = distributions_of(trace, input.profile);
    draw_patterns(document, input, distributions, traces);
    draw_times(document, input, distributions, traces);
    if (!has_nodes(trace)) {
      if (inputs_.fabric)
        warn(input.path + " names no hosts, so it is not drawn on the fabric; give --ranks-per-node");
      return;
    }
    report::Placed placed{inputs_.ranks_per_node ? "packed" : "recorded", node_portions(distributions.ranks)};
    if (inputs_.fabric) {
      Network network(*inputs_.fabric, trace.hosts);
      placed.links = link_loads(network, loads_of(trace, recorded_hosts(trace), &network));
      for (const std::string& warning : network.warnings()) warn(document.warnings.emplace_back(warning));
    }
    draw_fabric(document, {std::move(placed)});
  }

  /// Each figure is the one that `a2av compare TRACE RESULT` gives.
  void add_whole_jobs(const Trace& trace, const std::string& name) {
    std::vector<WholeJob> jobs;
    for (const Platform& platform : platforms_) {
      if (trace.rest && is_of_job(platform, trace))
        jobs.push_back(whole_job(trace, name, nullptr, platform, std::nullopt));
    }
    std::ranges::sort(jobs, {}, &WholeJob::there);
    if (jobs.empty()) return;
    Document& document = add(report::whole_job_document(jobs));
    document.trace = file_name(name);
    draw_whole_jobs(document, jobs);
  }

  /// It is set beside its replays, and beside the first capture of the same traffic.
  void add_capture(Document& own, const report::TraceInput& input) {
    const auto& [name, path, trace, profile, findings, waits] = input;
    report::Capture capture{
        platform_of(name, {application_result(trace, name)}),
        recorded_hosts(trace),
        profile.off_node ? static_cast<double>(*profile.off_node) / static_cast<double>(profile.total_bytes)
                         : unknown,
        profile.waiting_share,
        findings.savings ? findings.savings->network : Estimate(),
        path};
    const std::vector<report::FindingText> texts = findings_text(input);
    for (std::size_t i = 0; i < findings.ranked.size(); ++i)
      capture.causes.emplace_back(findings.ranked[i].cause, texts[i]);
    for (auto& [baseline, document] : captures_) {
      const auto comparison =
          try_compare(baseline.platform, capture.platform, Match::content, inputs_.threshold);
      if (!comparison || !comparison->unlike.empty()) continue;
      add(captures_document(baseline, capture, *comparison)).trace = document->trace;
      for (Document* each : {document, &own}) {
        each->opens_page = false;
        for (report::Figure* figure : each->figures())
          figure->shares_axis = fmt::format(
              "{} beside {}", figure->kind == "lanes" ? figure->kind : figure->title, document->title);
      }
      return;
    }
    for (const Platform& platform : platforms_) {
      if (platform.first().ranks != trace.ranks) continue;
      if (const auto comparison = try_compare(capture.platform, platform, std::nullopt, inputs_.threshold))
        add(report::comparison_document(capture.platform, platform, *comparison));
    }
    captures_.emplace_back(std::move(capture), &own);
  }

  const ReportInputs& inputs_;
  std::deque<Document> documents_;
  std::vector<Platform> platforms_;
  std::vector<suite::SuiteResults> suites_;
  std::vector<std::pair<report::Capture, Document*>> captures_;  ///< the first of each traffic
  std::vector<report::CapturedRun> runs_;
};

}  // namespace

std::vector<Document> assemble(const ReportInputs& inputs) { return Assembly(inputs).run(); }

}  // namespace a2av::cli
