#include "trace/import/import.hpp"

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/units.hpp"
#include "trace/file/container.hpp"
#include "trace/import/formats.hpp"
#include "trace/join/join.hpp"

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
  if (trace.calls.empty()) fail("{}", explain_no_calls(trace));
  return trace;
}

Trace import_any(const std::string& path, const ImportOptions& options) {
  if (is_folder(path)) {
    if (const auto logs = find_rank_logs(path); !logs.empty()) return import_rank_logs(path, logs, options);
  } else if (is_regular_file(path)) {
    const std::string start = read_file(path, trace_magic.size());
    if (start == trace_magic) fail("{} is a trace already", path);
    if (start == rank_log::magic) return import_rank_logs(path, {path}, options);
  }
  refuse_flag(options.job.has_value(), "job", "anything but rank logs");
  if (is_collective_profiler(path)) {
    refuse_flag(options.element_size.has_value(), "element-size",
                "collective_profiler's files, which give their own");
    refuse_flag(!options.members.empty(), "members", "collective_profiler's files");
    return read_collective_profiler(path, options);
  }
  if (is_folder(path)) {
    fail(
        "nothing was captured in {}: it holds neither rank logs nor collective_profiler's counters. If it "
        "should have logs, check that LD_PRELOAD and A2AV_OUTPUT reached the ranks",
        path);
  }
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
  Trace trace = import_any(path, options);
  if (options.ranks && *options.ranks != trace.ranks) {
    fail("{} has {}, not the {} of --ranks; `a2av derive --ranks` rescales a trace", path,
         count_of(trace.ranks, "rank"), *options.ranks);
  }
  return trace;
}

}  // namespace a2av
