#include "tools/tuning/tune.hpp"

#include <algorithm>

#include "analysis/statistics/estimates.hpp"
#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "core/trace/file/trace_file.hpp"
#include "generators/transforms/variants.hpp"
#include "tools/launch/installation.hpp"
#include "tools/tuning/replays.hpp"

namespace a2av::tuning {
namespace {

/// As in "pattern 2 at site 0". Empty if the options name no calls.
std::string part_name(const Trace& trace, const TuneOptions& options) {
  std::vector<std::string> names;
  const auto add = [&](std::string_view what, std::optional<std::uint64_t> id, std::size_t count) {
    if (!id) return;
    if (count == 0) fail_usage("this trace has no call {}s", what);
    if (*id >= count) fail_usage("there is no {} {}; they go from 0 to {}", what, *id, count - 1);
    names.push_back(fmt::format("{} {}", what, *id));
  };
  add("pattern", options.pattern, trace.patterns.size());
  add("site", options.site, trace.sites.size());
  return join(names, " at ");
}

/// Cuts the trace down to the calls that the options name. Returns the file that is to be replayed.
std::string keep_part(Trace& trace, const TuneOptions& options, const std::string& name) {
  if (name.empty()) return absolute_path(options.trace);
  trace = part_of(trace, name, [&](const Call& call) {
    return call.pattern == options.pattern.value_or(call.pattern) &&
           call.site == options.site.value_or(call.site);
  });
  if (trace.calls.empty()) fail_usage("no call has {}; `a2av info --sites` lists the sites", name);
  std::string path = options.work_folder + "/part.a2av";
  write_trace(trace, path);
  return path;
}

/// One for each candidate, and enough to confirm the best. With the second, only a few are tried.
constexpr double usual_launches = 40;
constexpr double least_launches = 14;
/// Of the time, where the trace has a timeline.
constexpr double share_for_job = 0.2;

/// A setting acts on all the job's messages. The two launches of a pair play the same parts of it.
Estimate job_ratio_of(std::span<const Candidate> chosen, Replays& replays, double launch_s,
                      const launch::Queue& queue) {
  constexpr std::uint64_t most_job_pairs = 4;
  const double seconds = std::max(queue.time_left() / (2 * most_job_pairs + 1) - launch_s,
                                  queue.time_left() / (4 * most_job_pairs));
  std::vector<double> ratios;
  for (std::uint64_t pair = 0; pair < most_job_pairs && queue.time_left() > 2 * (seconds + launch_s);
       ++pair) {
    std::array<double, 2> runs{};
    for (const std::uint64_t with : {pair % 2, 1 - pair % 2})
      runs[with] = replays.play_job(chosen.first(with * chosen.size()), 1 + pair, seconds);
    ratios.push_back(runs[1] / runs[0]);
  }
  return estimate_median(std::move(ratios));
}

}  // namespace

std::vector<Candidate> Tuning::candidates_in(const Choice& choice) const {
  std::vector<Candidate> those;
  for (const Id id : choice) those.push_back(candidates[id]);
  return those;
}

std::string Tuning::name_of(const Choice& choice) const {
  std::vector<std::string> names;
  for (const Id id : choice) names.push_back(candidates[id].name);
  return join(names, " + ");
}

Tuning tune(const TuneOptions& options) {
  launch::Queue queue(options.limit, usual_launches);
  const std::string libraries = launch::library_folder();
  Tuning tuning{options};
  Trace trace = read_trace(options.trace);
  tuning.part = part_name(trace, options);
  std::vector<std::string> replay{keep_part(trace, options, tuning.part), "--mode", "trace"};
  if (options.rescale) replay.emplace_back("--rescale");
  // Launches differ from each other more than a launch's calls do, so many short ones tell most.
  Replays replays(queue, options.launcher, replay, std::clamp(options.limit.seconds / 300, 0.1, 2.0),
                  options.work_folder);

  queue.show("the first replay");
  const double before_s = queue.elapsed();
  Survey survey = replays.survey(queue.time_left() / 3);
  const double launch_s = queue.elapsed() - before_s;
  if (queue.slow_start_up() > 0 && queue.time_left() < least_launches * launch_s)
    fail("a launch takes {} to start, and a search needs about {}. Give --max-time {:.0f}min, or none",
         format_time(queue.slow_start_up()), usual_launches, std::ceil(usual_launches * launch_s / 60));

  tuning.of_transfer = replays.knows_transfer();
  tuning.all_blocking =
      std::ranges::all_of(trace.calls, [](const Call& call) { return call.form.mode == Mode::blocking; });
  tuning.collectives = std::ranges::any_of(trace.calls, [](const Call& call) {
    return call.form.collective != Collective::alltoallv || call.form.neighbor;
  });
  if (trace.ranks == survey.result.ranks) tuning.cost = cost_of(trace);
  if (survey.result.memory == MemoryKind::host) tuning.device = device_of(trace);
  if (!tuning.device.empty()) {
    tuning.launched = std::move(survey.result);
    return tuning;
  }
  tuning.candidates = candidates_for(trace, survey, libraries);
  if (auto placement = placement_candidate(trace, survey.result, options.launcher, options.cpus_per_rank))
    tuning.candidates.insert(tuning.candidates.begin(), std::move(*placement));
  tuning.launched = std::move(survey.result);
  const auto launch = [&](const Choice& choice, std::uint64_t seed, double limit_s) {
    return replays.launch(tuning.candidates_in(choice), seed, limit_s);
  };
  const bool has_job = trace.timings.timeline && trace.ranks == tuning.launched.ranks;
  const auto time_to_search = [&] {
    return queue.time_left() - (has_job ? share_for_job * queue.max_time() : 0);
  };
  SearchHooks hooks{launch, time_to_search, [&](const std::string& status) { queue.show(status); }};
  // The replay would change all calls, and the settings only those.
  if (replaceable_calls(trace) == trace.calls.size())
    hooks.pair = [&](double limit_s) { return replays.pair(tuning.candidates, limit_s); };
  tuning.search = search(tuning.candidates, launch_s, hooks);
  tuning.read_backs = replays.read_backs();
  if (has_job && tuning.search.helps()) {
    queue.show("the whole job, with the best and without");
    tuning.job_ratio = job_ratio_of(tuning.candidates_in(tuning.search.finalist), replays, launch_s, queue);
  }

  tuning.paging_share = paging_share(trace);
  const auto allocator = allocator_candidate(survey);
  if (allocator && tuning.paging_share >= least_gain &&
      std::ranges::count(tuning.chosen(), allocator->topic, &Candidate::topic) == 0)
    tuning.unproven = allocator;
  return tuning;
}

}  // namespace a2av::tuning
