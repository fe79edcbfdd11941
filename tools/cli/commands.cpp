#include "tools/cli/commands.hpp"

#include "analysis/compare/comparison.hpp"
#include "core/base/files.hpp"
#include "core/base/units.hpp"
#include "core/trace/file/shipped.hpp"
#include "core/trace/file/trace_file.hpp"
#include "core/trace/import/formats.hpp"
#include "core/trace/rest_patterns.hpp"
#include "generators/transforms/variants.hpp"
#include "report/answers/trace.hpp"

namespace a2av::cli {

Flag force_flag() { return {"force", "", "replace the output if it exists"}; }
Flag trace_output_flag() { return {"output,o", "TRACE", "the trace to write"}; }
Flag ranks_per_node_flag() {
  return {"ranks-per-node", "N", "assume nodes filled in turn with N ranks, instead of the trace's hosts"};
}

Flag traffic_flag() {
  return {"traffic", "KIND",
          "all-to-all (default); point-to-point: a capture's other messages, as patterns; or all: both, in "
          "order"};
}

Flag work_dir_flag() {
  return {"work-dir", "FOLDER",
          "for temporary files, on a file system that all hosts share (default: the current folder)"};
}

Flag threshold_flag() { return {"threshold", "PERCENT", "the least difference that matters (default: 5%)"}; }

double threshold_of(const Arguments& arguments) {
  return arguments.get("threshold", parse_percent).value_or(usual_threshold);
}

int tell_gate(int status, double limit, const std::string& undecided) {
  if (status == 3) tell("error", "slower than the baseline by more than " + format_percent(limit));
  if (status == 4)
    tell("error",
         undecided.empty() ? "undecided: an interval reaches past " + format_percent(limit) : undecided);
  return status;
}

WorkFolder work_folder(const Arguments& arguments) {
  return WorkFolder(arguments.text("work-dir").value_or("."), "--work-dir");
}

std::pair<std::string, std::vector<std::string>> file_and_command(const Arguments& arguments,
                                                                  std::string_view file,
                                                                  std::string_view command) {
  const std::vector<std::string>& operands = arguments.operands();
  if (operands.size() < 2 || operands[1].starts_with('-'))
    fail_usage("give {}, and after -- {}; see --help", file, command);
  return {operands[0], {operands.begin() + 1, operands.end()}};
}

std::string checked_output(const Arguments& arguments, std::optional<std::string> otherwise) {
  std::string path = otherwise && !arguments.has("output") ? *otherwise : arguments.required("output");
  check_output(path, arguments.has("force"));
  return path;
}

void save_trace(const Trace& trace, const std::string& path) {
  write_trace(trace, path);
  tell("wrote " + printable(path), report::trace_headline(trace) + (trace.complete ? "" : " (incomplete)"));
}

namespace {

enum class TrafficKind { all_to_all, point_to_point, all };
constexpr auto traffic_kind_names =
    std::to_array<Named<TrafficKind>>({{"all-to-all", TrafficKind::all_to_all},
                                       {"point-to-point", TrafficKind::point_to_point},
                                       {"all", TrafficKind::all}});

Trace with_traffic(const Trace& trace, TrafficKind kind) {
  const auto is_phase = [&](const Call& call) { return !traffic_name(trace, call).empty(); };
  if (std::ranges::none_of(trace.calls, is_phase))
    return kind == TrafficKind::all_to_all ? trace
           : kind == TrafficKind::all      ? calls_and_phases(trace)
                                           : point_to_point_trace(trace);
  if (kind == TrafficKind::all) return trace;
  const std::string name(name_in(traffic_kind_names, kind));
  Trace part = part_of(trace, name,
                       [&](const Call& call) { return is_phase(call) == (kind != TrafficKind::all_to_all); });
  if (part.calls.empty()) fail("this trace has no {} calls", name);
  if (kind == TrafficKind::all_to_all) part.provenance.erase("traffic");
  return part;
}

}  // namespace

Trace load_stored_trace(const Arguments& arguments, std::optional<Rank> ranks) {
  const auto kind = arguments.get("traffic", one_of(traffic_kind_names));
  const auto ranks_per_node = arguments.get("ranks-per-node", parse_rank_count);
  Trace trace = read_stored_trace(
      trace_file_for(arguments.only_operand("a trace"), ranks.value_or(usual_shipped_ranks)));
  if (kind) trace = with_traffic(trace, *kind);
  if (ranks_per_node) assume_packed_nodes(trace, *ranks_per_node);
  return trace;
}

Trace load_trace(const Arguments& arguments, std::optional<Rank> ranks) {
  Trace trace = load_stored_trace(arguments, ranks);
  if (!trace.calls.empty()) return trace;
  trace = stand_in_for(trace);
  note(std::string(stand_in_note));
  return trace;
}

std::optional<Id> chosen_pattern(const Arguments& arguments, const Trace& trace) {
  return arguments.get("pattern", [&](std::string_view text) {
    if (trace.patterns.empty()) fail("this trace has no all-to-all calls; add --traffic point-to-point");
    const std::uint64_t id = parse_count(text);
    if (id >= trace.patterns.size())
      fail("there is no pattern {}; they go from 0 to {}", id, trace.patterns.size() - 1);
    return static_cast<Id>(id);
  });
}

Rank parse_rank_count(std::string_view text) { return checked_rank_count(parse_count(text)); }

std::vector<Rank> parse_rank_counts(std::string_view text) {
  std::vector<Rank> counts;
  for (const std::uint64_t count : parse_sizes(text)) counts.push_back(checked_rank_count(count));
  // "1,024" is one number to some, and two to others.
  for (const std::string_view item : split(text, ',')) {
    if (item.starts_with('0')) fail("write a number without a comma, since commas part the list");
  }
  std::ranges::sort(counts);
  if (std::ranges::adjacent_find(counts) != counts.end()) fail("a rank count is there twice");
  return counts;
}

}  // namespace a2av::cli
