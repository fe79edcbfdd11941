#include "tuning/replays.hpp"

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "capture/launcher/installation.hpp"
#include "result/result_folder.hpp"
#include "tuning/settings.hpp"
#include "tuning/settings_file.hpp"

namespace a2av::tuning {
namespace {

/// For a launcher to clear its ranks away. It counts toward a launch's limit.
constexpr double clearing_s = 1.2;

double typical_total(const Result& result, bool of_transfer) {
  double seconds = 0;
  for (const Total& total : totals_of(result)) seconds += (of_transfer ? total.transfer : total.time).value;
  return seconds;
}

}  // namespace

Replays::Replays(const std::vector<std::string>& launcher, const std::vector<std::string>& replay,
                 std::string work_folder)
    : launch_{launcher, capture::own_environment()},
      replay_{capture::installed_path("bin/a2av-replay")},
      work_folder_(std::move(work_folder)) {
  replay_.insert(replay_.end(), replay.begin(), replay.end());
  capture::require_launcher_alone(launcher, "tune", "mpirun -np 160");
}

capture::Outcome Replays::run(capture::Launch launch, const std::vector<std::string>& flags,
                              double limit_s) const {
  remove_folder(result_folder());
  limit_s = std::max(limit_s - clearing_s, limit_s / 2);
  for (const auto& words :
       {replay_, flags, {"-o", result_folder(), "--max-time", fmt::format("{}s", std::max(limit_s, 0.01))}})
    launch.command.insert(launch.command.end(), words.begin(), words.end());
  return capture::run_for_output(launch, limit_s, clearing_s);
}

Survey Replays::survey(double limit_s) {
  const std::string list = work_folder_ + "/variables";
  const capture::Outcome outcome = run(launch_, {"--variables", list}, limit_s);
  if (outcome.timed_out)
    fail("a search needs a dozen replays, and the first did not end within {}; raise --max-time",
         format_time(outcome.seconds));
  if (!outcome.succeeded())
    fail("the first replay {}\n`a2av doctor -- LAUNCHER...` tries a launcher", outcome.ending());
  if (!is_result_folder(result_folder()) || !path_exists(list))
    fail(
        "the first replay left no result in {}. Give the launcher alone, and a --work-dir that all hosts "
        "share. It {}",
        work_folder_, outcome.ending());
  Survey survey{read_result(result_folder()), {}};
  const std::string names = read_text(list);
  for (const std::string_view name : words(names)) survey.variables.emplace(name);
  knows_transfer_ = typical_total(survey.result, true) > 0;
  if (!(typical_total(survey.result, knows_transfer_) > 0))
    fail("the first replay did not get through the trace's patterns; raise --max-time");
  return survey;
}

Attempt Replays::launch(std::span<const Candidate> chosen, std::uint64_t seed, double limit_s) const {
  // By way of the file's own text, so that what is measured is what `a2av run` will do.
  const std::string placement = work_folder_ + "/placement";
  const Settings settings =
      parse_settings(export_lines(chosen, placement), "the candidate", launch_.environment);
  std::vector<std::string> flags{"--seed", std::to_string(seed)};
  for (const Candidate& candidate : chosen) {
    flags.insert(flags.end(), candidate.stand_in.begin(), candidate.stand_in.end());
    if (!candidate.file.empty()) write_file(placement, candidate.file);
  }
  const capture::Outcome outcome = run(with_settings(launch_, settings, work_folder_), flags, limit_s);
  if (outcome.timed_out) return {unknown, "too slow, or hangs"};
  if (!outcome.succeeded() || !is_result_folder(result_folder()))
    return {unknown, fmt::format("fails with status {}", outcome.status)};
  if (outcome.output.find("MPI_Alltoallv stays the library's own") != std::string::npos)
    return {unknown, "does not reach every rank"};
  return {typical_total(read_result(result_folder()), knows_transfer_)};
}

}  // namespace a2av::tuning
