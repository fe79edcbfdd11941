#include "core/trace/import/import.hpp"

#include <algorithm>
#include <array>

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "core/trace/file/container.hpp"
#include "core/trace/import/formats.hpp"
#include "core/trace/import/unusable.hpp"
#include "core/trace/join/join.hpp"

namespace a2av {
namespace {

struct TextFormat {
  std::string_view name;
  Recognise* recognise;
  Read* read;
};

/// In the order in which they are tried.
constexpr auto text_formats = std::to_array<TextFormat>({
    {"Matrix Market", is_matrix_market, read_matrix_market},
    {"UCC", is_ucc, read_ucc},
    {"messages table", is_messages_table, read_messages_table},
    {"Intel APS report", is_aps_pairs, read_aps_pairs},
    {"htsim flows", is_htsim_flows, read_htsim_flows},
    {"dense matrix", is_bracketed_matrix, read_bracketed_matrix},
    {"METIS graph", is_metis_graph, read_metis_graph},
    {"dense matrix", [](const Source&) { return true; }, read_dense_matrix},
});

void refuse_flag(bool given, std::string_view flag, std::string_view source) {
  if (given) fail_usage("--{} does not apply to {}", flag, source);
}

Trace import_rank_logs(const std::string& path, const std::vector<std::string>& logs,
                       const ImportOptions& options) {
  refuse_flag(options.element_size.has_value(), "element-size", "rank logs");
  refuse_flag(!options.members.empty(), "members", "rank logs");
  const std::vector<LaunchLogs> jobs = sort_into_launches(logs);
  if (jobs.empty()) fail("the logs in {} are all empty", path);
  if (options.job ? *options.job > jobs.size() : jobs.size() > 1) {
    std::string list;
    for (std::size_t i = 0; i < jobs.size(); ++i)
      list += fmt::format("\n  --job {}: {}", i + 1, describe_launch(jobs[i]));
    fail("{} holds the logs of {}; choose one:{}", path, count_of(jobs.size(), "launch"), list);
  }
  Trace trace = join_logs(jobs[options.job.value_or(1) - 1], options.trust_senders);
  if (is_empty(trace)) fail("{}", explain_no_calls(trace));
  if (trace.calls.empty() && !trace.tallies.empty()) note(explain_no_calls(trace));
  return trace;
}

bool is_rank_log(const std::string& path) {
  return read_file(path, rank_log::magic.size()) == rank_log::magic;
}

/// A format with a file for each rank.
struct RankFormat {
  std::string_view name;
  bool (*recognise)(const std::string&);
  Trace (*read)(std::span<const std::string>, const ImportOptions&);
};

constexpr auto rank_formats = std::to_array<RankFormat>({
    {"PyTorch traces", is_pytorch_trace, read_pytorch_traces},
    {"Open MPI's monitoring output", is_monitoring_output, read_monitoring_output},
});

std::vector<std::string> files_in_format(const RankFormat& format, std::vector<std::string> paths) {
  std::erase_if(paths, [&](const std::string& path) {
    return !is_regular_file(path) || file_name(path).starts_with('.') || !format.recognise(path);
  });
  return paths;
}

bool can_import(const std::string& folder) try {
  return !find_rank_logs(folder).empty() || is_collective_profiler(folder) ||
         std::ranges::any_of(rank_formats, [&](const RankFormat& format) {
           return !files_in_format(format, list_folder(folder)).empty();
         });
} catch (const Error&) {
  return false;
}

[[noreturn]] void fail_empty_folder(const std::string& folder) {
  constexpr std::size_t most = 10;
  std::vector<std::string> found;
  for (const std::string& path : list_folder(folder)) {
    if (found.size() <= most && is_folder(path) && can_import(path))
      found.push_back(found.size() == most ? "..." : printable(shell_line({&path, 1})));
  }
  if (!found.empty())
    fail("{} holds no capture itself. Import one of its subfolders:\n  {}", folder, join(found, "\n  "));
  for (const std::string& path : list_folder(folder)) {
    if (is_regular_file(path) && is_archive(path))
      fail("{} holds no capture, but {} is an archive. Unpack it, and name what was inside", folder,
           excerpt(file_name(path)));
  }
  fail(
      "nothing was captured in {}: it holds no rank logs, PyTorch traces, monitoring output or "
      "collective_profiler's counters. If it should have logs, check that LD_PRELOAD and A2AV_OUTPUT reached "
      "the ranks",
      folder);
}

Trace import_any(std::span<const std::string> paths, const ImportOptions& options) {
  const std::string& path = paths[0];
  const bool is_one_folder = paths.size() == 1 && is_folder(path);
  const std::vector<std::string> files =
      is_one_folder ? list_folder(path) : std::vector(paths.begin(), paths.end());
  for (const std::string& each : paths) {
    if (paths.size() > 1 && !is_regular_file(each))
      fail("{} is not a file. Name one folder, or the files of all ranks", each);
    if (is_regular_file(each) && read_file(each, trace_magic.size()) == trace_magic)
      fail("{} is a trace already", each);
  }
  const bool is_monitored = !options.traffic || !files_in_format(rank_formats[1], files).empty();
  refuse_flag(!is_monitored, "traffic", "anything but Open MPI's monitoring output");
  if (is_one_folder) {
    if (const auto logs = find_rank_logs(path); !logs.empty()) return import_rank_logs(path, logs, options);
  } else if (is_regular_file(path) && std::ranges::all_of(files, is_rank_log)) {
    return import_rank_logs(files.size() == 1 ? path : "the list of files", files, options);
  }
  refuse_flag(options.job.has_value(), "job", "anything but rank logs");
  const auto refuse_table_flags = [&](std::string_view source) {
    refuse_flag(options.element_size.has_value(), "element-size", source);
    refuse_flag(!options.members.empty(), "members", source);
  };
  if (paths.size() == 1 && is_collective_profiler(path)) {
    refuse_table_flags("collective_profiler's files");
    return read_collective_profiler(path, options);
  }
  for (const RankFormat& format : rank_formats) {
    const std::vector<std::string> own = files_in_format(format, files);
    if (own.empty()) continue;
    refuse_table_flags(format.name);
    for (const std::string& each : paths) {
      if (!is_one_folder && std::ranges::count(own, each) == 0)
        fail("{} is not among {}, as {} is", each, format.name, own[0]);
    }
    return format.read(own, options);
  }
  for (const std::string& file : files) refuse_unusable(file);
  if (is_one_folder) fail_empty_folder(path);
  if (paths.size() > 1)
    fail_usage(
        "several files must be the rank logs, PyTorch traces or monitoring output of one job; import others "
        "one by one");
  return import_text(read_text(path), path, options);
}

}  // namespace

Rank checked_rank(std::uint64_t number) {
  if (number >= max_ranks)
    fail("rank {} is past the limit of {}", format_count(number), count_of(max_ranks, "rank"));
  return static_cast<Rank>(number);
}

Rank checked_rank_count(std::uint64_t count) {
  if (count == 0) fail("there must be at least 1 rank");
  if (count > max_ranks)
    fail("{} are past the limit of {}", count_of(count, "rank"), format_count(max_ranks));
  return static_cast<Rank>(count);
}

Trace import_text(std::string_view text, const std::string& name, const ImportOptions& options) {
  const Source source{text, name, options};
  const TextFormat& format =
      *std::ranges::find_if(text_formats, [&](const TextFormat& each) { return each.recognise(source); });
  refuse_flag(!options.members.empty() && format.read != read_messages_table, "members",
              fmt::format("a {} file", format.name));
  Trace trace = format.read(source);
  trace.provenance["source"] = fmt::format("{} {}", format.name, file_name(name));
  return trace;
}

Trace import_trace(const std::string& path, const ImportOptions& options) {
  return import_files({&path, 1}, options);
}

Trace import_files(std::span<const std::string> paths, const ImportOptions& options) {
  Trace trace = import_any(paths, options);
  if (options.ranks && *options.ranks != trace.ranks) {
    fail("{} has {}, not the {} of --ranks; `a2av derive --ranks` rescales a trace", paths[0],
         count_of(trace.ranks, "rank"), *options.ranks);
  }
  return trace;
}

}  // namespace a2av
