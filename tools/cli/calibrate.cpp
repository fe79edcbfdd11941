#include <algorithm>
#include <map>

#include "core/base/clock.hpp"
#include "core/base/files.hpp"
#include "core/base/progress.hpp"
#include "core/base/units.hpp"
#include "core/result_format/result_folder.hpp"
#include "core/trace/builder.hpp"
#include "core/trace/file/trace_file.hpp"
#include "model/fit/calibration.hpp"
#include "model/fit/probe_trace.hpp"
#include "report/text/calibration_text.hpp"
#include "tools/cli/commands.hpp"
#include "tools/launch/installation.hpp"
#include "tools/launch/replay.hpp"

namespace a2av::cli {
namespace {

Usage calibrate_usage() {
  return {
      "a2av calibrate -o PLATFORM TRACE-or-RESULT...\n       a2av calibrate -o PLATFORM [options] -- "
      "LAUNCHER...",
      "Writes a platform file for `a2av simulate`. It fits the model to timed captures or to results of one\n"
      "cluster, or it measures one or two hosts. A result needs its trace, which may be named beside it.",
      "a2av calibrate -o ours.yaml wrf.a2av gpaw.a2av\na2av calibrate -o vendor.yaml -- mpirun -np 80",
      {{"output,o", "PLATFORM", "the file to write"},
       force_flag(),
       {"max-time", "TIME", "for all launches; it aims at half of that (default: 2min)"},
       work_dir_flag(),
       {"json", "", "print JSON"}}};
}

/// The traces by their paths. The inputs refer to them.
struct FitSources {
  std::map<std::string, Trace> traces;
  std::vector<std::unique_ptr<model::FitInput>> inputs;
};

/// Among those that are named, or else where the replay's own command line has it.
std::string replayed_trace(const Result& result, std::map<std::string, Trace>& traces) {
  const auto is_source = [&](const auto& named) {
    return result.source ? trace_identity(named.second) == result.source->identity
                         : file_name(named.first) == result.trace_name;
  };
  if (const auto named = std::ranges::find_if(traces, is_source); named != traces.end()) return named->first;
  std::vector<std::string> places{result.trace_name,
                                  launch::installed_path("share/a2av/patterns/" + result.trace_name)};
  for (const std::string_view word : words(result.command, " '")) places.emplace_back(word);
  for (const std::string& path : places) {
    if (file_name(path) != result.trace_name || !is_regular_file(path) || traces.contains(path)) continue;
    if (is_source(*traces.emplace(path, read_trace(path)).first)) return path;
  }
  fail("{} has times but no matrices; name its trace, {}, beside it", result.folder,
       excerpt(result.trace_name));
}

void read_inputs(std::span<const std::string> paths, FitSources& sources) {
  for (const std::string& path : paths) {
    if (!is_folder(path)) sources.traces.emplace(path, read_trace(path));
  }
  std::vector<std::string> left(paths.begin(), paths.end());
  std::erase_if(left, is_folder);
  for (const std::string& path : paths) {
    for (const Platform& launches : is_folder(path) ? read_platforms(path) : std::vector<Platform>()) {
      const std::string source = replayed_trace(launches.first(), sources.traces);
      const Trace& trace = sources.traces.at(source);
      sources.inputs.push_back(model::input_from(launches, trace));
      if (std::erase(left, source) > 0 && trace.timed())
        note(fmt::format("{} gives only the matrices of {}, since its own times may be of another cluster",
                         source, path));
    }
  }
  for (const std::string& path : left)
    sources.inputs.push_back(model::input_from(sources.traces.at(path), path));
}

void measure_inputs(const Arguments& arguments, const std::vector<std::string>& launcher,
                    FitSources& sources) {
  // Launches differ, and the median of three is not thrown by one.
  constexpr int launches = 3;
  launch::require_launcher_alone(launcher, "calibrate", "mpirun -np 80");
  const double max_time_s = arguments.get("max-time", above_zero(parse_time)).value_or(120);
  const std::int64_t began_ns = monotonic_ns();
  const auto time_left = [&] { return max_time_s - static_cast<double>(monotonic_ns() - began_ns) / 1e9; };
  const WorkFolder work = work_folder(arguments);
  const std::string path = work.path() + "/probes.a2av";
  Progress progress;
  const auto replay = [&](int number, std::vector<std::string> flags) {
    progress.show(fmt::format("launch {} of {}", number + 1, launches + 1));
    flags.insert(flags.begin(), path);
    launch::Replayed replayed =
        launch::run_replay({launcher, launch::own_environment()}, flags,
                           fmt::format("{}/{}", work.path(), number), std::max(time_left(), 0.01));
    if (!replayed.result && !replayed.outcome.timed_out)
      fail(
          "the replay {}\nGive the launcher alone, and a --work-dir that all hosts share. `a2av doctor -- "
          "LAUNCHER...` tries a launcher",
          replayed.outcome.ending());
    return replayed.result;
  };

  write_trace(trace_of_matrices(1, {{}}), path);
  const std::optional<Result> layout = replay(0, {"--rescale", "--samples", "1"});
  if (!layout) fail("the first launch did not end within {}; raise --max-time", format_time(max_time_s));
  std::vector<HostId> hosts;
  for (const Process& process : layout->processes) hosts.push_back(process.host);
  const Trace& probes = sources.traces[path] = model::probe_trace(hosts);
  write_trace(probes, path);
  if (layout->oversubscribed) warn("ranks outnumber cores, so the parameters are partly the scheduler's");
  if (layout->hosts.size() == 1) warn("the launch has one host, so the network keeps its default parameters");

  Platform measured{"probes", {}};
  const double each_s = std::min(max_time_s / 2, 0.8 * time_left()) / launches;
  for (int number = 1; number <= launches && time_left() > each_s; ++number) {
    const auto result = replay(number, {"--exchange", "alltoallv,sparse", "--seed", std::to_string(number),
                                        "--max-time", fmt::format("{:.3f}s", each_s)});
    if (result && has_total(*result)) measured.launches.push_back(*result);
  }
  if (measured.launches.empty()) fail("no launch got through its calls; raise --max-time");
  sources.inputs.push_back(model::input_from(measured, probes));
}

int run_calibrate(const Arguments& arguments) {
  const std::vector<std::string>& operands = arguments.operands();
  const std::size_t files = arguments.operands_before_dashes().size();
  if (operands.empty() || (files > 0 && files < operands.size()))
    fail_usage("name traces and results, or else give a launcher after --; see --help");
  const std::string output = checked_output(arguments);
  FitSources sources;
  if (files > 0) read_inputs(operands, sources);
  if (files == 0) measure_inputs(arguments, operands, sources);

  const model::Calibration calibration = model::calibrate(sources.inputs);
  write_file(output, platform_file_text(calibration));
  if (output == "-") return 0;
  write_file("-", arguments.has("json")
                      ? calibration_json(calibration)
                      : fmt::format("{}Platform: {}\n", calibration_text(calibration), printable(output)));
  return 0;
}

}  // namespace

const Command calibrate_command{"calibrate", "fit the model to a cluster, for simulate", calibrate_usage,
                                run_calibrate};

}  // namespace a2av::cli
