#include <algorithm>
#include <map>

#include "core/base/files.hpp"
#include "core/base/units.hpp"
#include "core/result_format/result_folder.hpp"
#include "core/trace/builder.hpp"
#include "core/trace/file/container.hpp"
#include "core/trace/file/shipped.hpp"
#include "core/trace/file/trace_file.hpp"
#include "model/fit/calibration.hpp"
#include "model/fit/probe_trace.hpp"
#include "tools/cli/calibration_text.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/modelling.hpp"
#include "tools/launch/installation.hpp"
#include "tools/launch/queue.hpp"

namespace a2av::cli {
namespace {

Usage calibrate_usage() {
  return {
      "a2av calibrate -o PLATFORM INPUT... [options]\n       a2av calibrate -o PLATFORM [options] -- "
      "LAUNCHER...",
      "Writes a platform file for `a2av simulate`. It fits the model to times of one cluster, or it measures "
      "one\n"
      "or two hosts. An input is a timed capture, a result, the output of OSU or IMB, or a table of times.\n"
      "FILE:4x128 says that a benchmark ran on 4 nodes of 128 ranks. A result needs its trace beside it.",
      "a2av calibrate -o ours.yaml wrf.a2av gpaw.a2av\n"
      "a2av calibrate -o vendor.yaml osu-1.txt:1x128 osu-2.txt:2x128 --check osu-16.txt:16x128\n"
      "a2av calibrate -o vendor.yaml -- mpirun -np 80",
      {{"output,o", "PLATFORM", "the file to write"},
       {"check", "INPUT...", "predict these, which the fit does not see"},
       {"mpi", "NAME", "the library of benchmarks and tables, such as \"Open MPI 4.1.6\""},
       {"ranks-per-node", "N", "of IMB's output, and of tables that do not say"},
       {"platform", "FILE-or-NAME",
        "take from there what the inputs cannot tell (default: published machines)"},
       force_flag(),
       {"max-time", "TIME", "for all launches; it aims at half of that (default: 2min, and their start-up)"},
       work_dir_flag(),
       {"json", "", "print JSON"}}};
}

/// The traces by their paths. The inputs refer to them.
struct FitFiles : model::FitSources {
  std::map<std::string, Trace> traces;
};

/// None for a folder, or a file that begins as a trace.
std::optional<model::TimesTable> times_table(const std::string& operand, const Arguments& arguments) {
  model::TableFacts facts{arguments.text("mpi").value_or(""),
                          arguments.get("ranks-per-node", parse_rank_count)};
  std::string path = operand;
  if (const std::size_t colon = operand.rfind(':'); !path_exists(operand) && colon != std::string::npos) {
    const auto layout = words(std::string_view(operand).substr(colon + 1), "xX*");
    if (layout.size() != 2) fail_usage("{} is no file, and does not end in :NODESxRANKS_PER_NODE", operand);
    path.resize(colon);
    facts.nodes = parse_rank_count(layout[0]);
    facts.ranks_per_node = parse_rank_count(layout[1]);
  }
  if (is_folder(path) || (is_regular_file(path) && read_file(path, trace_magic.size()) == trace_magic))
    return std::nullopt;
  model::TimesTable table = model::parse_times(read_text(path), path, facts);
  table.name = operand;
  return table;
}

/// Among those that are named, or else where the replay found it.
std::string replayed_trace(const Result& result, std::map<std::string, Trace>& traces) {
  const auto is_source = [&](const auto& named) {
    return result.source.identity != 0 ? trace_identity(named.second) == result.source.identity
                                       : file_name(named.first) == result.trace_name;
  };
  if (const auto named = std::ranges::find_if(traces, is_source); named != traces.end()) return named->first;
  for (const std::string& path :
       {result.trace_name, installed_path("share/a2av/patterns/" + result.trace_name),
        trace_file_for(result.source.path, result.source.ranks)}) {
    if (!is_regular_file(path) || traces.contains(path)) continue;
    if (is_source(*traces.emplace(path, read_trace(path)).first)) return path;
  }
  fail("{} has times but no matrices; name its trace, {}, beside it", result.folder,
       excerpt(result.trace_name));
}

void read_inputs(std::span<const std::string> operands, const Arguments& arguments, FitFiles& sources) {
  std::vector<std::string> paths;
  for (const std::string& operand : operands) {
    if (auto table = times_table(operand, arguments)) {
      sources.tables.push_back(std::move(*table));
    } else if (!is_folder(paths.emplace_back(operand))) {
      sources.traces.emplace(operand, read_trace(operand));
    }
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

void measure_inputs(const Arguments& arguments, const std::vector<std::string>& launcher, FitFiles& sources) {
  // Launches differ, and the median of three is not thrown by one.
  constexpr int launches = 3;
  launch::require_launcher_alone(launcher, "calibrate", "mpirun -np 80");
  const launch::TimeLimit limit = launch::time_limit(arguments, 120);
  const double max_time_s = limit.seconds;
  launch::Queue queue(limit, launches + 2);
  const launch::Launch line{launcher, launch::own_environment()};
  const WorkFolder work = work_folder(arguments);
  const std::string path = work.path() + "/probes.a2av";
  write_trace(trace_of_matrices(1, {{}}), path);
  queue.show("the first launch");
  const auto [ending, outcome, layout, check] =
      queue.run(line, {path, "--rescale", "--samples", "1"}, work.path() + "/0", INFINITY);
  if (outcome.timed_out)
    fail("the first launch did not end within {}; raise --max-time", format_time(max_time_s));
  if (!layout)
    fail(
        "the replay {}\nGive the launcher alone, and a --work-dir that all hosts share. `a2av doctor -- "
        "LAUNCHER...` tries a launcher",
        outcome.ending());
  std::vector<HostId> hosts;
  for (const Process& process : layout->processes) hosts.push_back(process.host);
  const Trace& probes = sources.traces[path] = model::probe_trace(hosts);
  write_trace(probes, path);
  if (layout->oversubscribed) warn("ranks outnumber cores, so the parameters are partly the scheduler's");
  if (layout->hosts.size() == 1) warn("the launch has one host, so the network keeps its default parameters");

  std::vector<Result> measured;
  const auto flags = [&](std::uint64_t number) -> std::vector<std::string> {
    return {path, "--exchange", "alltoallv,sparse", "--seed", std::to_string(number)};
  };
  const auto keep = [&](Result result, const std::string& draft, const std::string& name) {
    replace_files(work.path(), draft, {});
    measured.emplace_back(std::move(result)).folder = work.path() + "/" + name;
  };
  launch::Series series{"the probes", line, launch::numbers_between(1, launches), flags, keep, "", has_total};
  queue.make({&series, 1}, work.path(), max_time_s / 2 / launches);
  if (!series.failure.empty()) fail("launch {}: {}", measured.size() + 2, series.failure);
  if (measured.empty()) fail("no launch got through its calls; raise --max-time");
  sources.inputs.push_back(model::input_from(platform_of("probes", std::move(measured)), probes));
}

int run_calibrate(const Arguments& arguments) {
  const std::vector<std::string>& operands = arguments.operands();
  const std::size_t files = arguments.operands_before_dashes().size();
  if (operands.empty() || (files > 0 && files < operands.size()))
    fail_usage("name inputs, or else give a launcher after --; see --help");
  const std::string output = checked_output(arguments);
  const model::Parameters defaults =
      arguments.get("platform", [](std::string_view name) { return named_platform(std::string(name)).best; })
          .value_or(model::Parameters());
  FitFiles unseen;
  read_inputs(arguments.several("check"), arguments, unseen);
  FitFiles sources;
  if (files > 0) read_inputs(operands, arguments, sources);
  if (files == 0) measure_inputs(arguments, operands, sources);

  std::optional<Activity> activity("fitting the model");
  const model::Calibration calibration = model::calibrate(sources, defaults);
  const std::vector<model::Check> checks = checks_of(unseen, calibration.platform);
  activity.reset();
  write_file(output, platform_file_text(calibration));
  if (output == "-") return 0;
  write_file("-", arguments.has("json") ? calibration_json(calibration, checks)
                                        : fmt::format("{}{}Platform: {}\n", calibration_text(calibration),
                                                      checks_text(checks), printable(output)));
  return 0;
}

}  // namespace

const Command calibrate_command{"calibrate", "fit the model to a cluster, for simulate", calibrate_usage,
                                run_calibrate};

}  // namespace a2av::cli
