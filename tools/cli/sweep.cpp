#include "generators/transforms/sweep.hpp"

#include <algorithm>
#include <set>

#include "core/base/files.hpp"
#include "core/base/units.hpp"
#include "core/trace/file/container.hpp"
#include "core/trace/file/shipped.hpp"
#include "generators/transforms/variants.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/recipe.hpp"
#include "tools/cli/rescaling.hpp"

namespace a2av::cli {
namespace {

Usage sweep_usage() {
  Usage usage{
      "a2av sweep FAMILY-or-TRACE -o TRACE [options]",
      "Crosses lists of parameters into one labelled trace, which one launch replays.\nA list is "
      "comma-separated, and A..B doubles from A up to B.\nWithout a list it takes the imbalances 1, 2, 4 and "
      "8, "
      "and for a family the sizes from 1 KiB to 1 MiB, as far as\nthe ranks allow.",
      "a2av sweep hotspot --ranks 64 -o sweep.a2av\na2av "
      "sweep wrf.a2av --imbalance 1,2,4,8 -o sweep.a2av",
      {trace_output_flag(),
       force_flag(),
       {"ranks", "LIST",
        "the number of ranks; a trace is rescaled to it. Several give a trace each, as in sweep-64.a2av"},
       {"keep-shares", "", "keep that trace's shares of bytes to self and off-node"},
       {"bytes", "LIST", "the mean non-empty message, of a trace over all its calls"},
       {"scale-bytes", "LIST", "a trace: factors for every message"},
       {"density", "LIST", "a family: the share of each rank's pairs to keep"},
       {"imbalance", "LIST", "busiest / mean, at the same total"},
       {"side", "SIDE", "where the imbalance is: send (default), recv or both"},
       {"seed", "N", "a family's seed, the same at every point (default: 1)"}}};
  for (const Flag& flag : family_flags()) usage.flags.push_back(flag);
  return usage;
}

std::vector<Axis> axes_of(const Arguments& arguments) {
  std::vector<Axis> axes;
  const auto add = [&](const char* flag, const char* column, auto parse) {
    const auto values = arguments.get(flag, parse);
    if (!values) return;
    if (std::ranges::min(*values) <= 0) fail_usage("--{}: the values must be above 0", flag);
    if (std::set(values->begin(), values->end()).size() < values->size())
      fail_usage("--{} has a value twice", flag);
    axes.push_back({column, {values->begin(), values->end()}});
  };
  add("bytes", "bytes", parse_sizes);
  add("scale-bytes", "scale_bytes", parse_numbers);
  add("density", "density", [](std::string_view text) {
    std::vector<double> values = parse_numbers(text);
    for (const double value : values) parse_density(fmt::format("{}", value));
    return values;
  });
  add("imbalance", "imbalance", parse_numbers);
  return axes;
}

/// At an imbalance of `ranks`, one rank would send everything.
Axis usual_imbalances(Rank ranks) {
  if (ranks == 1) fail_usage("one rank can have no imbalance; give a list for --bytes");
  Axis axis{"imbalance", ranks == 2 ? std::vector{1.0, 1.4, 1.8} : std::vector<double>{1, 2, 4, 8}};
  std::erase_if(axis.values, [&](double imbalance) { return imbalance >= ranks; });
  return axis;
}

Axis usual_sizes(Rank ranks) {
  constexpr double most_of_a_rank = 64 << 20;
  Axis axis{"bytes", {1024}};
  while (axis.values.back() < std::min(1024.0 * 1024, most_of_a_rank / 2 / ranks + 1))
    axis.values.push_back(2 * axis.values.back());
  return axis;
}

/// With neither a list nor several rank counts, the sweep is the usual one.
bool is_usual(const Arguments& arguments, const std::vector<Axis>& axes) {
  return axes.empty() && arguments.get("ranks", parse_rank_counts).value_or(std::vector<Rank>()).size() < 2;
}

Trace sweep_family(const Arguments& arguments, const Family& family, std::vector<Axis> axes,
                   std::optional<Rank> ranks) {
  check_family_flags(arguments, &family);
  if (arguments.has("scale-bytes")) fail_usage("--scale-bytes is for a trace; a family takes --bytes");
  Recipe recipe = read_recipe(arguments, ranks);
  if (is_usual(arguments, axes)) {
    axes = {usual_sizes(recipe.ranks)};
    if (!family.fixed_sizes) axes.push_back(usual_imbalances(recipe.ranks));
  }
  if (!axes.empty() && axes.back().name == "imbalance")
    recipe.peak_imbalance = std::ranges::max(axes.back().values);
  return sweep(axes, [&](const Point& point) {
    if (point.contains("bytes")) recipe.bytes = static_cast<Bytes>(point.at("bytes"));
    if (point.contains("density")) recipe.density = point.at("density");
    if (point.contains("imbalance")) recipe.imbalance = point.at("imbalance");
    return generate(family, recipe);
  });
}

double mean_message(const Trace& trace) {
  double messages = 0;
  for (const Call& call : trace.calls)
    messages += static_cast<double>(trace.patterns[call.pattern].cells.size());
  if (messages == 0) fail("this trace has no messages to scale");
  return static_cast<double>(total_bytes(trace)) / messages;
}

Trace sweep_trace(const Arguments& arguments, std::vector<Axis> axes, std::optional<Rank> ranks) {
  check_family_flags(arguments, nullptr);
  if (arguments.has("bytes") && arguments.has("scale-bytes"))
    fail_usage("give --bytes or --scale-bytes, not both");
  const Side side = arguments.get("side", one_of(side_names)).value_or(Side::send);
  Trace trace = load_trace(arguments, ranks);
  if (!trace.sweep.names.empty()) fail("{} is a sweep already", arguments.operands()[0]);
  trace.timings = {};
  trace.layouts = {};
  trace.rest.reset();
  if (ranks && *ranks != trace.ranks)
    trace = rescaled_with_note(trace,
                               {*ranks, is_shipped(arguments.operands()[0]) ? Keep::per_rank : Keep::total},
                               arguments.has("keep-shares"));
  if (is_usual(arguments, axes)) axes = {usual_imbalances(trace.ranks)};
  Trace whole = sweep(axes, [&](const Point& point) {
    Trace part = trace;
    if (point.contains("bytes")) part = with_scaled_bytes(part, point.at("bytes") / mean_message(trace));
    if (point.contains("scale_bytes")) part = with_scaled_bytes(part, point.at("scale_bytes"));
    return point.contains("imbalance") ? with_skew(part, point.at("imbalance"), side) : part;
  });
  whole.provenance = trace.provenance;
  return whole;
}

/// "sweep-64.a2av" from "sweep.a2av".
std::string path_for(const std::string& output, Rank ranks) {
  const std::size_t end = output.ends_with(".a2av") ? output.size() - 5 : output.size();
  return fmt::format("{}-{}{}", output.substr(0, end), ranks, output.substr(end));
}

int run_sweep(const Arguments& arguments) {
  const std::string& source = arguments.only_operand("a family or a trace");
  const std::vector<Axis> axes = axes_of(arguments);
  const std::vector<Rank> counts = arguments.get("ranks", parse_rank_counts).value_or(std::vector<Rank>());
  const bool is_file =
      is_regular_file(source) || source.find_first_of("./") != std::string::npos ||
      (is_shipped(source) && std::ranges::count(families(), lowercase(source), &Family::name) == 0);
  const auto write = [&](std::optional<Rank> ranks, const std::string& output) {
    Trace trace = is_file ? sweep_trace(arguments, axes, ranks)
                          : sweep_family(arguments, row_named(families(), source), axes, ranks);
    trace.provenance["sweep"] = arguments.line_without({"output", "force"});
    save_trace(trace, output);
  };
  if (counts.size() < 2) {
    write(counts.empty() ? std::nullopt : std::optional(counts[0]), checked_output(arguments));
    return 0;
  }
  for (const Rank ranks : counts)
    check_derived_output(path_for(arguments.required("output"), ranks), arguments.has("force"), trace_magic);
  for (const Rank ranks : counts) write(ranks, path_for(arguments.required("output"), ranks));
  return 0;
}

}  // namespace

const Command sweep_command{"sweep", "cross parameters over a family or a trace, for one launch", sweep_usage,
                            run_sweep};

}  // namespace a2av::cli
