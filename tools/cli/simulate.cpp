#include <set>

#include "analysis/experiments/flags.hpp"
#include "core/base/files.hpp"
#include "core/base/progress.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "core/trace/file/shipped.hpp"
#include "core/trace/file/trace_file.hpp"
#include "model/engine/script.hpp"
#include "model/predict/simulation.hpp"
#include "report/answers/platform.hpp"
#include "report/answers/series.hpp"
#include "tools/cli/calibration_text.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/modelling.hpp"
#include "tools/launch/numbered_folder.hpp"

namespace a2av::cli {
namespace {

constexpr int max_combinations = 256;
constexpr auto scaling_names =
    std::to_array<Named<Keep>>({{"strong", Keep::total}, {"weak", Keep::per_rank}});

Usage simulate_usage() {
  return {
      "a2av simulate TRACE [options]",
      "Predicts a result for a cluster that you do not have. A model runs the MPI library's algorithm on\n"
      "cores, memories and links. Each prediction has a range. With a timeline it ends with the whole run.\n"
      "Several link rates, latencies, algorithms, compute ratios or fabrics give every combination, in one "
      "table.",
      "a2av simulate wrf.a2av --explain\n"
      "a2av simulate wrf.a2av --platform vendor.yaml --ranks 640 -o results/planned\n"
      "a2av simulate job.a2av --link-rate 200Gbit/s,400Gbit/s --compute-ratio 1,0.5",
      {platform_flag(),
       {"explain", "", "change one thing at a time, and rank what each would save"},
       {"fabric", "FILE",
        "any map or shape that `a2av place` reads, or a SimGrid platform (default: one switch). Repeat it "
        "for several",
        "", true},
       name_map_flag(),
       {"ranks", "LIST",
        "rescale the trace to these rank counts. Several give a result each, in FOLDER/RANKS"},
       {"scaling", "HOW",
        "with --ranks: strong keeps the bytes of a call (default), and weak those of a rank (default for a "
        "shipped trace)"},
       {"keep-shares", "", "with --ranks: keep the shares of bytes that go to self and off-node"},
       {"ranks-per-node", "N",
        "ranks on each node (default: a SimGrid platform's cores, or the trace's hosts)"},
       {"hosts", "FILE-or-LIST", "which of the fabric's hosts to use (default: the first ones)"},
       {"link-rate", "RATES",
        "of a host's link, such as 100Gbit/s (default: the fabric's, or the platform's)"},
       {"latency", "TIMES", "of each link (default: the shape's, or the platform's)"},
       {"node-rate", "RATE", "of each message within a node (default: the platform's)"},
       {"compute-ratio", "LIST", "the computing time there over that in the capture (default: 1)"},
       {"algorithm", "LIST",
        "the library's: pairwise (or ring), linear, ompi, mpich or ucc (default: the platform's)"},
       {"exchange", "LIST", "as for a2av-replay (default: alltoallv)"},
       {"placement", "LIST", "policies or files, as for `a2av place` (default: launched)"},
       {"arrival", "LIST",
        "as for a2av-replay (default: recorded if the trace has arrivals, otherwise together)"},
       {"mode", "MODE", "trace: calls on other ranks run side by side (default); patterns: each on its own"},
       {"scale-bytes", "F", "multiply every message by F"},
       {"seed", "N", "for random and optimised (default: 1)"},
       {"output,o", "FOLDER",
        "the result (default: results/TRACE-DATE-TIME). Combinations are kept only with it, in FOLDER/1 and "
        "so on"},
       {"force", "", "replace a result in that folder"},
       {"label", "NAME", "the platform's name (default: the end of the folder's path)"}}};
}

/// What is simulated, in a line.
std::string description_of(const Arguments& arguments, const model::ParameterSets& platform) {
  const std::string fabric = arguments.text("fabric").value_or("one switch");
  return fmt::format("{}; {}; links of {:.3g} Gbit/s on {}", platform.name,
                     library_text(platform.best.library), platform.best.link_rate * 8e-9,
                     path_exists(fabric) ? file_name(fabric) : fabric);
}

/// With `on_curve`, the conditions are those that a rescaled trace can have too.
Platform simulate_on(Rank ranks, bool on_curve, const Arguments& arguments, Trace trace,
                     ChosenPlatform chosen, const OutputOptions& output, bool prints,
                     std::set<std::string>& warned) {
  model::ParameterSets& platform = chosen.platform;
  const std::uint64_t sets_identity = identity_of(platform);
  if (const auto algorithm = arguments.get("algorithm", one_of(model::algorithm_names)))
    platform.set_algorithm(model::library_with(*algorithm));
  if (const auto rate = arguments.get("node-rate", parse_rate))
    platform.set(&model::Parameters::on_node_rate, *rate);
  const auto [cluster, wiring] = simulated_cluster(arguments, trace, ranks, platform);
  const WorkloadOptions options{arguments.operands()[0],
                                arguments.get("mode", one_of(mode_names)).value_or(ReplayMode::trace),
                                true,
                                arguments.get("scale-bytes", above_zero(parse_number)),
                                arguments.has("keep-shares"),
                                {},
                                arguments.get("scaling", one_of(scaling_names)),
                                MemoryKind::host};
  DesignOptions design = design_options(arguments);
  if (on_curve && design.arrivals.empty()) design.arrivals = {parse_arrival("together")};
  std::optional<Activity> activity(fmt::format("simulating {}", count_of(ranks, "rank")));
  model::Simulation simulation =
      model::simulate(workload_of(std::move(trace), options, cluster.host_of_process, true), design, cluster,
                      wiring, platform, arguments.get("compute-ratio", above_zero(parse_number)).value_or(1));
  activity.reset();
  Result& result = simulation.result;
  std::get<ByModel>(result.timed).description = description_of(arguments, platform);
  std::get<ByModel>(result.timed).sets_identity = sets_identity;
  if (!chosen.caveat.empty()) result.warnings.push_back(chosen.caveat);
  for (const std::string& warning : result.warnings) {
    if (warned.insert(warning).second) warn(warning);
  }
  std::vector<std::string> remarks;
  if (chosen.own_run) remarks.push_back(model_error_text(*chosen.own_run, chosen.fitted));
  if (simulation.todays_total && !arguments.has("algorithm")) {
    remarks.push_back(
        fmt::format("the calls take {} under an old library's algorithm ({}), and {} under today's Open MPI. "
                    "For a new cluster, add --algorithm ompi",
                    format_time(totals_of(result)[0].time.value), library_text(platform.best.library),
                    format_time(*simulation.todays_total)));
  }
  result.warnings.insert(result.warnings.end(), remarks.begin(), remarks.end());
  for (const std::string& remark : prints ? std::vector<std::string>() : remarks) {
    if (warned.insert(remark.substr(0, remark.find_first_of("0123456789"))).second) warn(remark);
  }

  if (!prints && output.folder.empty()) return platform_of("", {result});
  open_output_folder(output, result.trace_name, result);
  save_result(result.folder, true, [&](const std::string& draft) {
    if (!simulation.design.links.empty())
      write_file(draft + "/links.csv",
                 [&](Output& file) { write_link_table(file, simulation.design.links); });
    write_result(draft, result, simulation.detail);
  });
  Platform made = platform_of(result.folder, {result});
  if (!prints) return made;
  report::Document document = report::simulation_document(made);
  add_links(document, simulation.design, made);
  document.warnings.insert(document.warnings.end(), remarks.begin(), remarks.end());
  write_file("-", fmt::format("{}Result: {}\n", terminal_text(document), printable(result.folder)));
  return made;
}

/// The flags that have several values. Each is checked now, and not after the first simulations.
std::vector<Factor> factors_in(const Arguments& arguments) {
  std::vector<Factor> factors;
  const auto add = [&](const char* flag, auto parse) {
    Factor factor{flag, {}};
    const std::string list = arguments.text(flag).value_or("");
    for (const std::string_view value :
         list.find(',') == std::string::npos ? std::vector<std::string_view>() : split(list, ','))
      std::ignore = arguments.with(flag, factor.values.emplace_back(trim(value))).get(flag, parse);
    if (!factor.values.empty()) factors.push_back(std::move(factor));
  };
  if (arguments.several("fabric").size() > 1) factors.push_back({"fabric", arguments.several("fabric")});
  add("link-rate", parse_rate);
  add("latency", parse_time);
  add("algorithm", one_of(model::algorithm_names));
  add("compute-ratio", above_zero(parse_number));
  double count = 1;
  for (const Factor& factor : factors) count *= static_cast<double>(factor.values.size());
  if (count > max_combinations)
    fail_usage("the lists give {:.0f} combinations, and the limit is {}", count, max_combinations);
  return factors;
}

Arguments combination_of(Arguments arguments, std::span<const Factor> factors, std::size_t combination) {
  for (std::size_t each = 0; const std::size_t value : values_in(factors, combination)) {
    arguments = arguments.with(factors[each].name, factors[each].values[value]);
    ++each;
  }
  return arguments;
}

int run_simulate(const Arguments& arguments) {
  const std::string& path = arguments.only_operand("a trace");
  std::vector<Rank> counts = arguments.get("ranks", parse_rank_counts).value_or(std::vector<Rank>());
  for (const char* flag : {"keep-shares", "scaling"}) {
    if (counts.empty() && arguments.has(flag)) fail_usage("--{} goes with --ranks", flag);
  }
  const std::vector<Factor> factors = factors_in(arguments);
  if (!factors.empty() && (counts.size() > 1 || arguments.has("explain")))
    fail_usage("several values of --{} go with neither --explain nor several --ranks", factors[0].name);
  std::vector outputs(std::max(counts.size(), count_combinations(factors)),
                      output_options(arguments, std::vector<std::string>{"a2av", "simulate", path}));
  const std::string all = factors.empty() ? "" : arguments.text("output").value_or("");
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    outputs[i].command += " " + combination_of(arguments, factors, i).line_without({});
    if (counts.size() > 1) outputs[i].folder = fmt::format("{}/{}", arguments.required("output"), counts[i]);
    if (!all.empty()) outputs[i].folder = fmt::format("{}/{}", all, i + 1);
    check_output_folder(outputs[i]);
    if (const std::string& folder = outputs[i].folder;
        !folder.empty() && launch::is_launches_folder(parent_folder(absolute_path(folder))))
      fail("{} is among measured launches; choose another folder", folder);
  }
  std::optional<Activity> activity("reading the trace, and fitting the model");
  Trace trace = read_trace(trace_file_for(path, counts.empty() ? usual_shipped_ranks : counts[0]));
  // A shipped application's input grew with its ranks, so its sizes make a weak scaling.
  const bool by_size = is_shipped(path) && arguments.get("scaling", one_of(scaling_names)) != Keep::total;
  if (counts.empty()) counts = {trace.ranks};
  if (counts.back() > model::max_simulated_ranks)
    fail("a simulation has up to {} ranks; use --ranks", format_count(model::max_simulated_ranks));
  if (arguments.has("compute-ratio") && (!trace.timings.timeline || counts != std::vector{trace.ranks}))
    fail("--compute-ratio needs a trace with a timeline, on its own number of ranks");
  const ChosenPlatform chosen = chosen_platform(arguments, trace);
  activity.reset();

  std::vector<Platform> platforms;
  std::set<std::string> warned;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if (by_size && counts.size() > 1) trace = read_trace(trace_file_for(path, counts[i]));
    platforms.push_back(simulate_on(counts[i % counts.size()], counts.size() > 1,
                                    combination_of(arguments, factors, i),
                                    i + 1 < outputs.size() ? Trace(trace) : std::exchange(trace, {}), chosen,
                                    outputs[i], factors.empty(), warned));
    if (counts.size() > 1) write_file("-", "\n");
  }
  if (!factors.empty()) {
    if (!all.empty()) note(fmt::format("the results are in {}, each under its number", printable(all)));
    write_file("-", terminal_text(report::combinations_document(combinations_of(factors, platforms))));
    return 0;
  }
  for (const ScalingCurve& curve : scaling_curves(platforms))
    write_file("-", terminal_text(report::scaling_document(curve)));
  return 0;
}

}  // namespace

const Command simulate_command{"simulate", "predict a result for a cluster that you do not have",
                               simulate_usage, run_simulate};

}  // namespace a2av::cli
