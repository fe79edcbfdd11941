#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "core/base/files.hpp"
#include "core/base/named.hpp"
#include "core/base/options.hpp"
#include "core/base/outputs.hpp"
#include "core/base/work_folder.hpp"
#include "core/trace/trace.hpp"

namespace a2av::cli {

struct Command {
  std::string_view name;
  std::string_view summary;
  Usage (*usage)();
  int (*run)(const Arguments&);  ///< returns the exit status
  /// If there are any, the next word names one, and `usage` and `run` are null.
  std::span<const Command> subcommands{};
};

extern const Command capture_command, import_command, export_command, info_command, heatmap_command;
extern const Command generate_command, derive_command, sweep_command, replay_command, compare_command;
extern const Command place_command, calibrate_command, simulate_command, report_command, doctor_command;
extern const Command tune_command, run_command, suite_command, trend_command;

// What several commands share.

Flag force_flag();
Flag trace_output_flag();
Flag ranks_per_node_flag();
Flag traffic_flag();
Flag work_dir_flag();
Flag threshold_flag();

double threshold_of(const Arguments& arguments);
/// Says on standard error why `--fail-if-slower` gives that status, and returns it. `undecided` is for 4.
int tell_gate(int status, double limit, const std::string& undecided);

/// Inside --work-dir.
WorkFolder work_folder(const Arguments& arguments);
/// The first operand, and the command after it. The texts name them where they are missing.
std::pair<std::string, std::vector<std::string>> file_and_command(const Arguments& arguments,
                                                                  std::string_view file,
                                                                  std::string_view command);

/// The path after -o, or `otherwise`, once it is known that it can be written.
std::string checked_output(const Arguments& arguments, std::optional<std::string> otherwise = std::nullopt);
/// Writes the trace, and says what is in it on standard error.
void save_trace(const Trace& trace, const std::string& path);
/// The trace that is the only operand, with --ranks-per-node and --traffic applied. It may have no calls.
/// A shipped one comes in the size that is nearest to `ranks`.
Trace load_stored_trace(const Arguments& arguments, std::optional<Rank> ranks = std::nullopt);
/// The same, but one without calls gives its stand-in, and a note.
Trace load_trace(const Arguments& arguments, std::optional<Rank> ranks = std::nullopt);
/// --pattern, checked against the trace.
std::optional<Id> chosen_pattern(const Arguments& arguments, const Trace& trace);

/// From 1 to `max_ranks`.
Rank parse_rank_count(std::string_view text);
/// A list of them, rising. "2..16" doubles.
std::vector<Rank> parse_rank_counts(std::string_view text);

}  // namespace a2av::cli
