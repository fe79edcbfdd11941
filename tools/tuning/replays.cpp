#include "tools/tuning/replays.hpp"

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "tools/launch/installation.hpp"
#include "tools/tuning/placing.hpp"
#include "tools/tuning/settings_file.hpp"

namespace a2av::tuning {
namespace {

double typical_total(const Result& result, bool of_transfer, std::string_view exchange = "alltoallv") {
  double seconds = 0;
  for (const Total& total : totals_of(result)) {
    if (result.conditions[total.condition].exchange == exchange)
      seconds += (of_transfer ? total.transfer : total.time).value;
  }
  return seconds;
}

Values values_in(const std::string& path) {
  Values values;
  const std::string text = path_exists(path) ? read_file(path) : "";
  for (const std::string_view line : words(text, "\n")) {
    const std::size_t equals = line.find('=');
    values.emplace(line.substr(0, equals), equals == std::string_view::npos ? "" : line.substr(equals + 1));
  }
  return values;
}

}  // namespace

double transfer_at_most(Result result) {
  for (Case& entry : result.cases) {
    if (!std::isnan(entry.transfer.value)) continue;
    // It read as no more than the error, and may have been misread by as much.
    entry.transfer.value = std::min(entry.time.value, 2 * result.replay()->clock_error);
  }
  return typical_total(result, true);
}

Replays::Replays(launch::Queue& queue, const std::vector<std::string>& launcher,
                 const std::vector<std::string>& replay, double draw_s, std::string work_folder)
    : queue_(queue),
      launch_{launcher, launch::own_environment()},
      replay_(replay),
      draw_s_(draw_s),
      work_folder_(std::move(work_folder)) {
  launch::require_launcher_alone(launcher, "tune", "mpirun -np 160");
}

launch::Replayed Replays::run(const launch::Launch& launcher, std::vector<std::string> flags, double limit_s,
                              std::size_t conditions) const {
  flags.insert(flags.begin(), replay_.begin(), replay_.end());
  flags.insert(flags.end(), {"--draw", fmt::format("{:.3f}s", draw_s_ * static_cast<double>(conditions)),
                             "--max-time", fmt::format("{:.3f}s", queue_.replay_time_within(limit_s))});
  return queue_.run(launcher, flags, work_folder_ + "/result", limit_s);
}

Survey Replays::survey(double limit_s) {
  using enum launch::Replayed::Ending;
  const std::string list = work_folder_ + "/variables";
  auto [ending, outcome, result, check] = run(launch_, {"--values", list}, limit_s);
  if (ending == stopped)
    fail("a search needs a dozen replays, and the first did not end within {}; raise --max-time",
         format_time(outcome.seconds));
  if (ending == failed)
    fail("the first replay {}\n`a2av doctor -- LAUNCHER...` tries a launcher", outcome.ending());
  if (ending == no_total) fail("the first replay did not get through the trace's patterns; raise --max-time");
  if (!result || !path_exists(list))
    fail(
        "the first replay left no result in {}. Give the launcher alone, and a --work-dir that all hosts "
        "share. It {}",
        work_folder_, outcome.ending());
  as_is_ = {std::move(*result), values_in(list)};
  knows_transfer_ = typical_total(as_is_.result, true) > 0;
  return as_is_;
}

Settings Replays::settings_for(std::span<const Candidate> chosen, std::vector<std::string>& flags) const {
  const std::string placement = work_folder_ + "/placement";
  for (const Candidate& candidate : chosen) {
    flags.insert(flags.end(), candidate.stand_in.begin(), candidate.stand_in.end());
    if (!candidate.file.empty()) write_file(placement, candidate.file);
  }
  return parse_settings(export_lines(chosen, placement), "the candidate", launch_.environment);
}

double Replays::play_job(std::span<const Candidate> chosen, std::uint64_t seed, double seconds) {
  std::vector<std::string> flags = replay_;
  flags.insert(flags.end(), {"--seed", std::to_string(seed), "--samples", "1", "--max-time",
                             fmt::format("{:.3f}s", seconds)});
  const launch::Launch launcher = with_settings(launch_, settings_for(chosen, flags), work_folder_);
  const std::string folder = work_folder_ + "/result";
  const auto result = queue_.run(launcher, flags, folder, INFINITY).result;
  return result && result->whole_run && !result->whole_run->runs.empty()
             ? result->whole_run->runs[0].seconds.value
             : unknown;
}

Attempt Replays::launch(std::span<const Candidate> chosen, std::uint64_t seed, double limit_s) {
  const std::string list = work_folder_ + "/values";
  std::vector<std::string> flags{"--seed", std::to_string(seed)};
  const Settings settings = settings_for(chosen, flags);
  // Listing the values takes time, and once is enough.
  const bool is_first = chosen.size() == 1 && !read_backs_.contains(chosen[0].name);
  std::remove(list.c_str());
  if (is_first && !chosen[0].listed_as.empty()) flags.insert(flags.end(), {"--values", list});

  launch::Launch launcher;
  try {
    launcher = with_settings(launch_, settings, work_folder_);
  } catch (const Error& error) {
    return {unknown, error.what()};
  }
  using enum launch::Replayed::Ending;
  const auto [ending, outcome, result, check] = run(launcher, flags, limit_s);
  if (ending == stopped || ending == no_total)
    return {unknown, "too slow, or hangs", Attempt::Ending::stopped};
  if (!result)
    return {unknown, fmt::format("fails with status {}", outcome.status), Attempt::Ending::failed,
            outcome.ending().substr(std::min(outcome.ending().find('\n'), outcome.ending().size()))};
  if (settings.variables.contains("A2AV_EXCHANGE") && !result->tuning.contains("A2AV_EXCHANGE"))
    return {unknown, "does not reach every rank"};
  if (std::string fault = misplacement(settings.variables, result->hosts, result->processes); !fault.empty())
    return {unknown, std::move(fault)};
  if (is_first) {
    const ReadBack found = !chosen[0].file.empty() ? ReadBack{"every rank is on its host"}
                           : settings.variables.contains("A2AV_EXCHANGE")
                               ? ReadBack{"A2AV_EXCHANGE=" + result->tuning.at("A2AV_EXCHANGE")}
                               : read_back(chosen[0], as_is_, {*result, values_in(list)});
    read_backs_[chosen[0].name] = found.text;
    if (!found.took_effect) return {unknown, "has no effect: " + printable(found.text)};
  }
  return {knows_transfer_ && !chosen.empty() ? transfer_at_most(*result)
                                             : typical_total(*result, knows_transfer_)};
}

std::vector<double> Replays::pair(std::span<const Candidate> candidates, double limit_s) const {
  std::vector<std::string> exchanges{"alltoallv"};
  for (const Candidate& candidate : candidates) {
    if (!candidate.exchange.empty()) exchanges.push_back(candidate.exchange);
  }
  if (exchanges.size() == 1) return {};
  const auto result = run(launch_, {"--exchange", join(exchanges, ",")}, limit_s, exchanges.size()).result;
  if (!result) return {};
  std::vector<double> ratios;
  for (const Candidate& candidate : candidates) {
    const double seconds = typical_total(*result, knows_transfer_, candidate.exchange);
    ratios.push_back(seconds > 0 ? seconds / typical_total(*result, knows_transfer_) : unknown);
  }
  return ratios;
}

}  // namespace a2av::tuning
