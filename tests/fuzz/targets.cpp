#include "tests/fuzz/targets.hpp"

#include <xxhash.h>

#include <cstring>
#include <filesystem>
#include <fstream>

#include "analysis/series/trend.hpp"
#include "core/base/bytes.hpp"
#include "core/base/units.hpp"
#include "core/placement/launcher_files.hpp"
#include "core/result_format/result_folder.hpp"
#include "core/trace/builder.hpp"
#include "core/trace/file/rank_log_format.hpp"
#include "core/trace/file/trace_file.hpp"
#include "core/trace/import/import.hpp"
#include "core/trace/overlap.hpp"
#include "core/trace/rest_patterns.hpp"
#include "generators/families/expert_loads.hpp"
#include "generators/families/families.hpp"
#include "model/platform/platform_file.hpp"
#include "replay/job/job_plan.hpp"
#include "replay/plan/planner.hpp"
#include "report/export/result_export.hpp"
#include "report/page/figure_files.hpp"
#include "report/pictures/pictures.hpp"
#include "tools/cli/assembly.hpp"
#include "tools/tuning/settings.hpp"

namespace a2av::fuzz {
namespace {

using Files = std::vector<std::pair<std::string, std::string>>;

/// Several files in one input, each after a line "@@@ NAME".
Files files_in(std::string_view input) {
  constexpr std::string_view mark = "\n@@@ ";
  Files files;
  for (std::size_t at = input.find(mark); at != std::string_view::npos;) {
    const std::size_t next = input.find(mark, at + 1);
    const std::string_view part = input.substr(0, next).substr(at + mark.size());
    const std::string name(part.substr(0, part.find('\n')));
    const bool plain = name.size() < 99 && !name.starts_with('.') &&
                       name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789._-") == std::string::npos;
    if (plain && !name.empty()) files.emplace_back(name, part.substr(std::min(part.size(), name.size() + 1)));
    at = next;
  }
  return files;
}

std::string folder_with(const Files& files) {
  std::string folder = "fuzzed-files";
  std::filesystem::remove_all(folder);
  make_folder(folder);
  for (const auto& [name, bytes] : files) std::ofstream(folder + "/" + name) << bytes;
  return folder;
}

/// Whatever a reader accepts must be safe for every command, and must come back from its own file.
void use_trace(const Trace& trace) {
  if (trace.ranks > 2000 || trace.calls.size() > 2000) return;
  try {
    if (decode_trace(encode_trace(trace), "copy").patterns != trace.patterns) fail("it comes back changed");
  } catch (const Error& error) {
    throw std::logic_error(error.what());
  }
  if (trace.calls.empty()) {
    const Trace stand_in = stand_in_for(trace);  // as every command reads it
    return stand_in.calls.empty() ? void() : use_trace(stand_in);
  }
  report::TraceInput input{"t", "t", trace, profile_of(trace), {}, waits_of(trace)};
  input.findings = findings_of(trace, input.profile, {}, input.waits);
  report::Document document = trace_document(input, report::SortBy::time, 8);
  terminal_text(document);
  draw_patterns(document, input, distributions_of(trace, input.profile), 1);
  draw_times(document, input, distributions_of(trace, input.profile), 1);
  figure_files(report::page_of("t", {document}));
  if (orders_are_safe(trace)) replay::encode_plan(replay::Planner(trace).plan_for(trace.ranks - 1));
  try {
    if (trace.timings.timeline) replay::decode_job_plan(replay::JobPlans(trace, 1).encoded[0]);
  } catch (const Unplayable&) {
    return;
  }
}

/// Or nearly every mutation would end the log at that chunk.
void mend_checksums(std::string& log) try {
  ByteReader reader(std::string_view(log).substr(std::min(log.size(), rank_log::magic.size() + 4)));
  while (!reader.done()) {
    const std::size_t begin = log.size() - reader.rest().size();
    const std::string_view payload = reader.text();
    const auto end = static_cast<std::size_t>(reader.raw(4).data() - log.data());
    const XXH64_hash_t sum = XXH3_64bits_withSeed(payload.data(), payload.size(), begin);
    std::memcpy(log.data() + end, &sum, 4);
  }
} catch (const Error&) {
  return;
}

void fuzz_rank_logs(std::string_view input) {
  Files files = files_in(input);
  for (auto& [name, log] : files) mend_checksums(log);
  use_trace(import_trace(folder_with(files), {}));
}

/// The seeds decide which reader is reached.
void fuzz_folder(std::string_view input) { use_trace(import_trace(folder_with(files_in(input)), {})); }

void fuzz_members(std::string_view input) {
  const std::string folder = folder_with(files_in(input));
  use_trace(import_trace(folder + "/messages.csv", {.members = folder + "/members.csv"}));
}

void fuzz_result(std::string_view input) {
  const std::string folder = folder_with(files_in(input));
  const report::Page page = report::page_of("r", cli::assemble({{folder, folder}, 0.05}));
  terminal_text(page.documents);
  page_html(page);
  figure_files(page);
  trends_of(std::vector(3, read_platforms(folder)[0]), 0.05);
  osu_text(read_result(folder));
}

void fuzz_fabric(std::string_view input) {
  const std::size_t split = input.find("\n@@@");
  Fabric fabric = parse_fabric(input.substr(0, split), "fabric");
  if (split != std::string_view::npos) apply_name_map(fabric, input.substr(split), "names");
  merge_adapters(fabric);
  std::vector<std::string> hosts = host_names(fabric);
  hosts.resize(3);
  Network network(std::move(fabric), hosts);
  network.path(0, 2);
  link_loads(network, loads_of(trace_of_matrices(3, {{{0, 1, 5}, {2, 0, 7}}}),
                               std::vector{HostId{0}, HostId{1}, HostId{2}}, &network));
}

void fuzz_placement(std::string_view input) {
  const std::vector<Node> nodes{{"a", 2}, {"b", 2}};
  bool by_name = false;
  processes_for(on_nodes(parse_launcher_file(input, "file", 4, nodes), nodes, by_name),
                packed_hosts(nodes, 4));
}

/// The first byte chooses the parser.
void fuzz_values(std::string_view input) {
  const std::array<Target, 8> parsers{[](std::string_view text) { parse_sizes(text); },
                                      [](std::string_view text) { parse_numbers(text); },
                                      [](std::string_view text) { parse_count(text); },
                                      [](std::string_view text) { format_time(parse_time(text)); },
                                      [](std::string_view text) { parse_percent(text); },
                                      [](std::string_view text) { parse_rate(text); },
                                      [](std::string_view text) { parse_ranges(text, 100'000); },
                                      [](std::string_view text) { format_bytes(parse_number(text)); }};
  if (!input.empty()) parsers[static_cast<unsigned char>(input[0]) % parsers.size()](input.substr(1));
}

}  // namespace

std::span<const Named<Target>> targets() {
  static const auto table = std::to_array<Named<Target>>({
      {"trace", [](std::string_view input) { use_trace(decode_trace(input, "input")); }},
      {"rank-logs", fuzz_rank_logs},
      {"text", [](std::string_view input) { use_trace(import_text(input, "input", {})); }},
      {"members", fuzz_members},
      {"profiler", fuzz_folder},
      {"pytorch", fuzz_folder},
      {"monitoring", fuzz_folder},
      {"result", fuzz_result},
      {"fabric", fuzz_fabric},
      {"hosts", [](std::string_view input) { parse_nodes(input, "input", {}, 2); }},
      {"placement", fuzz_placement},
      {"settings",
       [](std::string_view input) {
         tuning::parse_settings(input, "input", {{"B", "b"}});
       }},
      {"suite", [](std::string_view input) { suite::encode_record(suite::decode_record(input, "input")); }},
      {"platform",
       [](std::string_view input) { model::platform_file_text({model::parse_platform(input, "input")}); }},
      {"loads",
       [](std::string_view input) {
         Recipe recipe{.ranks = 3, .tokens = 2, .loads = parse_expert_loads(input, "input")};
         generate(row_named(families(), "experts"), std::move(recipe));
       }},
      {"values", fuzz_values},
  });
  return table;
}

}  // namespace a2av::fuzz
