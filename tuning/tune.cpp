#include "tuning/tune.hpp"

#include <algorithm>

#include "base/clock.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/progress.hpp"
#include "base/text.hpp"
#include "launch/installation.hpp"
#include "trace/file/trace_file.hpp"
#include "tuning/replays.hpp"

namespace a2av::tuning {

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
  const std::int64_t began_ns = monotonic_ns();
  const auto time_left = [&] {
    return options.max_time_s - static_cast<double>(monotonic_ns() - began_ns) / 1e9;
  };
  const std::string libraries = launch::library_folder();
  const Trace trace = read_trace(options.trace);
  // Launches differ from each other more than a launch's calls do, so many short ones tell most.
  std::vector<std::string> replay{absolute_path(options.trace), "--mode", "trace", "--draw",
                                  fmt::format("{}s", std::clamp(options.max_time_s / 300, 0.1, 2.0))};
  if (options.rescale) replay.emplace_back("--rescale");
  Replays replays(options.launcher, replay, options.work_folder);

  Progress progress;
  progress.show("the first replay");
  const double left_before = time_left();
  Survey survey = replays.survey(left_before / 3);
  const double launch_s = left_before - time_left();

  Tuning tuning{options};
  tuning.of_transfer = replays.knows_transfer();
  tuning.all_blocking =
      std::ranges::all_of(trace.calls, [](const Call& call) { return call.form.mode == Mode::blocking; });
  tuning.collectives = std::ranges::any_of(trace.calls, [](const Call& call) {
    return call.form.collective != Collective::alltoallv || call.form.neighbor;
  });
  if (trace.ranks == survey.result.ranks) tuning.cost = cost_of(trace);
  tuning.candidates = candidates_for(trace, survey, libraries);
  if (auto placement = placement_candidate(trace, survey.result, options.launcher, options.cpus_per_rank))
    tuning.candidates.insert(tuning.candidates.begin(), std::move(*placement));
  tuning.launched = std::move(survey.result);
  const auto launch = [&](const Choice& choice, std::uint64_t seed, double limit_s) {
    return replays.launch(tuning.candidates_in(choice), seed, limit_s);
  };
  tuning.search = search(tuning.candidates, launch_s,
                         {launch, time_left, [&](const std::string& status) { progress.show(status); }});
  return tuning;
}

}  // namespace a2av::tuning
