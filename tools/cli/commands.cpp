#include "tools/cli/commands.hpp"

#include "analysis/compare/comparison.hpp"
#include "core/base/files.hpp"
#include "core/base/units.hpp"
#include "core/trace/file/trace_file.hpp"
#include "core/trace/import/formats.hpp"
#include "core/trace/rest_patterns.hpp"
#include "report/answers/trace.hpp"

namespace a2av::cli {

Flag force_flag() { return {"force", "", "replace the output if it exists"}; }
Flag trace_output_flag() { return {"output,o", "TRACE", "the trace to write"}; }
Flag ranks_per_node_flag() {
  return {"ranks-per-node", "N", "assume nodes filled in turn with N ranks, instead of the trace's hosts"};
}

Flag traffic_flag() {
  return {"traffic", "KIND",
          "all-to-all (default), or point-to-point: a capture's other messages, as patterns"};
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

Trace load_stored_trace(const Arguments& arguments) {
  constexpr auto kinds = std::to_array<Named<bool>>({{"all-to-all", false}, {"point-to-point", true}});
  const bool point_to_point = arguments.get("traffic", one_of(kinds)).value_or(false);
  const auto ranks_per_node = arguments.get("ranks-per-node", parse_rank_count);
  Trace trace = read_stored_trace(arguments.only_operand("a trace"));
  if (point_to_point) trace = point_to_point_trace(trace);
  if (ranks_per_node) assume_packed_nodes(trace, *ranks_per_node);
  return trace;
}

Trace load_trace(const Arguments& arguments) {
  Trace trace = load_stored_trace(arguments);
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
