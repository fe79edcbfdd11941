#include "core/trace/import/pytorch/rank_file.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <tuple>
#include <utility>

#include "core/base/error.hpp"
#include "core/base/json_stream.hpp"
#include "core/base/text.hpp"
#include "core/trace/import/pytorch/entries.hpp"

namespace a2av::pytorch {
namespace {

/// What the backend says fills in what the call's own arguments lack.
void merge_into(RankCall& call, RankCall comms) {
  if (!call.sizes) call.sizes = std::move(comms.sizes);
  call.cut = call.cut || comms.cut;
  if (call.element_bytes == 0) {
    call.element_bytes = comms.element_bytes;
    call.datatype = comms.datatype;
  }
  call.group = std::move(comms.group);
}

/// Of entries in the order of their beginnings, the calls, each with what is inside and around it.
std::vector<Event> nest_calls(std::vector<Event>& entries) {
  struct Thread {
    std::vector<const Event*> scopes;
    std::optional<std::size_t> call;
  };
  std::map<std::string, Thread> threads;
  std::vector<Event> calls;
  for (Event& entry : entries) {
    Thread& thread = threads[entry.thread];
    while (!thread.scopes.empty() && thread.scopes.back()->end < entry.end) thread.scopes.pop_back();
    if (entry.kind == Event::Kind::scope) thread.scopes.push_back(&entry);
    if (entry.kind != Event::Kind::call && entry.kind != Event::Kind::comms) continue;
    // Releases before 2.0 have only the backend's entry.
    const auto open = std::exchange(thread.call, std::nullopt);
    const bool is_inside = entry.kind == Event::Kind::comms && open && entry.end <= calls[*open].end;
    Event& call = is_inside ? calls[*open] : calls.emplace_back(entry);
    if (is_inside) {
      call.external_id = entry.external_id;
      merge_into(call.call, std::move(entry.call));
    } else if (call.kind == Event::Kind::call) {
      thread.call = calls.size() - 1;
    }
    GroupHints& own = call.call.group;
    for (auto scope = thread.scopes.rbegin(); scope != thread.scopes.rend() && own.ranks.empty(); ++scope) {
      own.ranks = (*scope)->call.group.ranks;
      if (own.name.empty()) own.name = (*scope)->call.group.name;
    }
  }
  return calls;
}

/// Gloo's work follows its call in the order of function ids. A kernel has the external id of NCCL's entry.
void add_durations(const std::vector<Event>& entries, std::vector<Event>& calls) {
  std::map<std::uint64_t, RankCall*> by_function;
  std::map<std::uint64_t, RankCall*> by_external;
  for (Event& call : calls) {
    if (call.function_id) by_function[*call.function_id] = &call.call;
    if (call.external_id) by_external[*call.external_id] = &call.call;
  }
  const auto add = [](RankCall& call, const RankCall& work) {
    call.duration_ns = std::max(call.duration_ns, work.duration_ns);
    if (!call.datatype.empty()) return;
    call.element_bytes = work.element_bytes;
    call.datatype = work.datatype;
  };
  for (const Event& entry : entries) {
    if (entry.kind == Event::Kind::work && entry.function_id) {
      const auto next = by_function.upper_bound(*entry.function_id);
      if (next != by_function.begin()) add(*std::prev(next)->second, entry.call);
    } else if (entry.kind == Event::Kind::kernel && entry.external_id &&
               by_external.contains(*entry.external_id)) {
      add(*by_external[*entry.external_id], entry.call);
    }
  }
}

}  // namespace

RankFile read_rank_file(const std::string& path) try {
  constexpr auto lists = std::to_array<std::string_view>({"nodes", "traceEvents"});
  RankFile file{path};
  std::vector<Event> entries;
  stream_json(path, lists, [&](std::string_view key, std::string_view text) {
    file.of_profiler = file.of_profiler || key == lists[1];
    if (key == "distributedInfo") parse_distributed_info(text, file);
    if (key == "host_name" && !words(text, " \t\r\n\"").empty()) file.host = words(text, " \t\r\n\"")[0];
    if (std::ranges::count(lists, key) == 0 || !may_matter(text)) return;
    Event entry = key == lists[0] ? parse_node(text, entries.size()) : parse_event(text);
    if (!entry.groups.empty()) file.groups = std::move(entry.groups);
    file.has_annotation =
        file.has_annotation || entry.kind == Event::Kind::annotation || entry.kind == Event::Kind::work;
    if (entry.kind != Event::Kind::other) entries.push_back(std::move(entry));
  });
  std::ranges::stable_sort(entries, {}, [](const Event& entry) {
    return std::tuple(entry.begin, -entry.end, entry.kind != Event::Kind::scope, entry.kind);
  });
  std::vector<Event> calls = nest_calls(entries);
  add_durations(entries, calls);
  // A list has an entry for each rank, so in a job of no more ranks than this none was too long.
  constexpr Rank longest_list = 30;
  for (Event& call : calls) {
    if (!call.call.sizes && file.ranks > 0 && file.ranks <= longest_list)
      call.call.sizes = call.call.sizes_if_even;
    file.calls.push_back(std::move(call.call));
  }
  return file;
} catch (const Error& error) {
  fail("{}: {}", path, error.what());
}

}  // namespace a2av::pytorch
