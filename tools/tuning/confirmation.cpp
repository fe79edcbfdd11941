#include "tools/tuning/confirmation.hpp"

#include <algorithm>
#include <set>

#include "analysis/profile/application.hpp"
#include "core/base/files.hpp"
#include "core/base/units.hpp"
#include "core/base/work_folder.hpp"
#include "core/trace/join/join.hpp"
#include "core/trace/provenance.hpp"
#include "tools/launch/forwarding.hpp"
#include "tools/launch/installation.hpp"
#include "tools/launch/linked_mpi.hpp"
#include "tools/tuning/placing.hpp"
#include "tools/tuning/search.hpp"

namespace a2av::tuning {
namespace {

/// A script may make several launches, and they add up.
RunTimes times_in(const std::string& logs, const Settings& settings, bool with,
                  std::set<std::string>& warnings) {
  RunTimes times;
  const auto add = [](double& sum, double seconds) { sum = (std::isnan(sum) ? 0 : sum) + seconds; };
  for (const LaunchLogs& launch :
       sort_into_launches(is_folder(logs) ? find_rank_logs(logs) : std::vector<std::string>())) {
    const Trace trace = join_logs(launch, true);
    if (!trace.complete || trace.processes.empty()) return {};
    add(times.run, static_cast<double>(std::ranges::max(trace.processes, {}, &Process::run_ns).run_ns) / 1e9);
    if (const std::string fault = with ? misplacement(settings.variables, trace.hosts, trace.processes) : "";
        !fault.empty())
      warnings.insert("the launcher did not follow the placement: " + fault);
    if (shared_cores(trace))
      warnings.insert("the ranks shared cores, so the times are mostly the scheduler's");
    if (trace.calls.empty()) continue;
    const Result result = application_result(trace, "");
    add(times.transfer, totals_of(result)[0].transfer.value);
    if (settings.ranks && settings.ranks != trace.ranks)
      warnings.insert(fmt::format("the settings were tuned for {}, and this launch has {}",
                                  count_of(*settings.ranks, "rank"), trace.ranks));
    if (const std::string mpi = launch::short_version(result.mpi);
        !settings.mpi.empty() && mpi != settings.mpi)
      warnings.insert(fmt::format("the settings were tuned for {}, and the application uses {}",
                                  printable(settings.mpi), printable(mpi)));
  }
  return times;
}

Ratio paired_ratio(const Confirmation& runs, double RunTimes::*field) {
  std::vector<double> with;
  std::vector<double> without;
  std::vector<double> ratios;
  for (std::size_t pair = 0; pair < runs.with.size(); ++pair) {
    with.push_back(runs.with[pair].*field);
    without.push_back(runs.without[pair].*field);
    ratios.push_back(with.back() > 0 && without.back() > 0 ? with.back() / without.back() : unknown);
  }
  const Estimate ratio = estimate_median(std::move(ratios));
  return {median(without), median(with), ratio, verdict_of(ratio, least_gain)};
}

}  // namespace

void judge(Confirmation& confirmation) {
  const auto unseen = [](const RunTimes& times) { return !(times.run > 0); };
  confirmation.of_command =
      std::ranges::any_of(confirmation.with, unseen) || std::ranges::any_of(confirmation.without, unseen);
  confirmation.run =
      paired_ratio(confirmation, confirmation.of_command ? &RunTimes::command : &RunTimes::run);
  confirmation.transfer = paired_ratio(confirmation, &RunTimes::transfer);
}

Confirmation confirm(const launch::Launch& launch, const Settings& settings, std::uint64_t pairs,
                     const std::string& work_folder) {
  const std::string libraries = launch::library_folder();
  const std::string logs = work_folder + "/logs";
  launch::Environment capturing = launch::default_capture_settings(logs);
  if (settings.collectives) capturing["A2AV_COLLECTIVES"] = "1";
  if (const auto allowed = launch.environment.find("A2AV_ALLOW_SHARED_CORES");
      allowed != launch.environment.end())
    capturing[allowed->first] = allowed->second;
  std::set<std::string> warnings;
  for (const auto& [name, value] : settings.variables) {
    if (launch.environment.contains(name) && launch.environment.at(name) == value)
      warnings.insert(
          name + " has this value in the environment already, and so in the runs without the settings too");
  }

  Confirmation confirmation;
  // The first run finds the files uncached. It has the settings, so that this cannot pass for their gain.
  for (std::uint64_t number = 0; number < 2 * pairs; ++number) {
    const bool with = number % 2 == 0;
    const std::string which =
        fmt::format("run {} of {}, {} the settings", number + 1, 2 * pairs, with ? "with" : "without");
    note(which);
    const launch::Outcome outcome = launch::run_again(launch::with_capture(
        with ? with_settings(launch, settings, work_folder) : launch, libraries, capturing));
    if (!outcome.succeeded()) fail("{}, {}", which, outcome.ending());
    RunTimes times = times_in(logs, settings, with, warnings);
    times.command = outcome.seconds;
    (with ? confirmation.with : confirmation.without).push_back(times);
    remove_folder(logs);
  }
  confirmation.warnings.assign(warnings.begin(), warnings.end());
  judge(confirmation);
  return confirmation;
}

}  // namespace a2av::tuning
