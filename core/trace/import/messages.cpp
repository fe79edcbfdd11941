// The table `call,src,dst,bytes`, and its companion `call,position,rank`.

#include <algorithm>
#include <map>

#include "core/base/error.hpp"
#include "core/base/table.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "core/trace/builder.hpp"
#include "core/trace/import/formats.hpp"

namespace a2av {
namespace {

enum : std::size_t { call_column, src_column, dst_column, bytes_column };
enum : std::size_t { position_column = 1, rank_column };

Column call_names() { return {{"call", "call_id", "call_number", "call_index"}, false}; }

/// A column that says "bytes" is taken before one that only says "size" or "count".
std::vector<Column> message_columns(bool says_bytes) {
  return {call_names(),
          {{"src", "source", "sender", "from", "src_rank", "source_rank", "sender_rank", "from_rank"}},
          {{"dst", "dest", "destination", "receiver", "to", "target", "dst_rank", "dest_rank",
            "destination_rank", "receiver_rank", "to_rank"}},
          says_bytes ? Column{{"bytes", "byte", "nbytes", "size_bytes", "size_b", "bytes_b", "bytes_sent",
                               "message_bytes"}}
                     : Column{{"size", "count", "counts", "elements", "message_size"}}};
}

struct MessageRow {
  Cell cell;
  std::size_t line = 0;
};

struct Table {
  std::map<std::uint64_t, std::vector<MessageRow>> calls;
  Rank ranks = 0;
  Header header;
};

Table read_entries(const Source& source) {
  const auto found = [&](bool says_bytes) {
    return find_header(source.text, source.name, message_columns(says_bytes)).has_value();
  };
  const bool says_bytes = found(true) || !found(false);
  Table table;
  table.header = read_table(source.text, source.name, message_columns(says_bytes), [&](const TableRow& row) {
    const Cell cell{checked_rank(row.count(src_column)), checked_rank(row.count(dst_column)),
                    source.bytes(row.count(bytes_column))};
    table.ranks = std::max({table.ranks, cell.src + 1, cell.dst + 1});
    if (source.options.ranks && table.ranks > *source.options.ranks)
      fail("rank {} does not fit --ranks {}", table.ranks - 1, *source.options.ranks);
    table.calls[row.has(call_column) ? row.count(call_column) : 0].push_back({cell, row.line()});
  });
  return table;
}

std::map<std::uint64_t, Group> read_members(const std::string& path) {
  const std::vector<Column> columns{
      call_names(), {{"position", "index", "comm_rank"}, false}, {{"rank", "world_rank"}}};
  std::map<std::uint64_t, std::map<std::uint64_t, Rank>> positions;
  read_table(read_text(path), path, columns, [&](const TableRow& row) {
    const std::uint64_t call = row.has(call_column) ? row.count(call_column) : 0;
    const std::uint64_t position =
        row.has(position_column) ? row.count(position_column) : positions[call].size();
    if (!positions[call].emplace(position, checked_rank(row.count(rank_column))).second)
      fail("call {} has position {} twice", call, position);
  });
  std::map<std::uint64_t, Group> members;
  for (const auto& [call, ranks] : positions) {
    Group& group = members[call];
    for (const auto& [position, rank] : ranks) group.push_back(rank);
    Group sorted = group;
    std::ranges::sort(sorted);
    if (const auto twice = std::ranges::adjacent_find(sorted); twice != sorted.end())
      fail("{}: call {} has rank {} twice", path, call, *twice);
  }
  return members;
}

/// `positions` maps world ranks to the group's, with `no_id` for the others.
std::vector<Cell> cells_of(std::vector<MessageRow> entries, const Group& positions, const Source& source,
                           bool has_calls) {
  const auto pair = [](const MessageRow& entry) { return std::pair(entry.cell.src, entry.cell.dst); };
  if (!std::ranges::is_sorted(entries, {}, pair)) std::ranges::stable_sort(entries, {}, pair);
  if (const auto twice = std::ranges::adjacent_find(entries, {}, pair); twice != entries.end()) {
    fail("{}, line {}: the message from {} to {} is also on line {}; add the two up, or {}", source.name,
         twice[1].line, twice->cell.src, twice->cell.dst, twice->line,
         has_calls ? "give them different calls" : "tell them apart in a `call` column");
  }
  std::vector<Cell> cells;
  cells.reserve(entries.size());
  for (const auto& [cell, line] : entries) {
    for (const Rank rank : {cell.src, cell.dst}) {
      if (positions[rank] == no_id)
        fail("{}, line {}: rank {} is not a member of that call in {}", source.name, line, rank,
             source.options.members);
    }
    cells.push_back({positions[cell.src], positions[cell.dst], cell.bytes});
  }
  return cells;
}

void add_calls_with_members(Table& table, const Source& source, Trace& trace) {
  const auto members = read_members(source.options.members);
  for (const auto& [call, entries] : table.calls) {
    if (!members.contains(call))
      fail("{}, line {}: call {} is not in {}", source.name, entries[0].line, call, source.options.members);
  }
  for (const auto& [call, group] : members) {
    trace.ranks = std::max(trace.ranks, std::ranges::max(group) + 1);
    table.calls.try_emplace(call);  // a call that moves nothing has members and no messages
  }
  TraceBuilder builder(trace);
  Group positions(trace.ranks, no_id);
  for (const auto& [call, group] : members) {
    for (Rank position = 0; position < group.size(); ++position) positions[group[position]] = position;
    builder.call(builder.pattern(builder.group(group),
                                 cells_of(std::move(table.calls[call]), positions, source, true)));
    for (const Rank rank : group) positions[rank] = no_id;
  }
}

/// A title such as "bytes by sender and receiver" has the columns' names too. It is one unless the rows
/// below it are as wide, and do not form a square.
bool is_title(const Header& header, const Source& source) {
  if (header.separator != ' ' || header.other_names.empty()) return false;
  std::size_t rows = 0;
  bool as_wide = true;
  read_csv(source.text, ' ', source.name, [&](const CsvRow& row) {
    if (row.line <= header.line || is_comment(row)) return true;
    if (rows == 0) as_wide = row.fields.size() == header.width;
    return ++rows <= header.width;
  });
  return !as_wide || rows == header.width;
}

}  // namespace

bool is_messages_table(const Source& source) {
  const auto columns = message_columns(true);
  // Two of the three names are enough to know what was meant, and to say which is missing.
  for (const std::size_t absent : {src_column, dst_column, bytes_column}) {
    auto relaxed = columns;
    relaxed[absent].required = false;
    const auto header = find_header(source.text, source.name, relaxed);
    if (header && header->separator != ' ') return true;
  }
  return std::ranges::any_of(std::array{true, false}, [&](bool says_bytes) {
    const auto header = find_header(source.text, source.name, message_columns(says_bytes));
    return header && !is_title(*header, source);
  });
}

Trace read_messages_table(const Source& source) {
  Table table = read_entries(source);
  Trace trace;
  trace.ranks = source.options.ranks.value_or(table.ranks);
  if (!source.options.members.empty()) {
    add_calls_with_members(table, source, trace);
  } else if (!table.calls.empty()) {
    TraceBuilder builder(trace);
    const Group world = whole_group(trace.ranks);
    const Id group = builder.group(world);
    const bool has_calls = table.header.positions[call_column].has_value();
    for (auto& [call, entries] : table.calls)
      builder.call(builder.pattern(group, cells_of(std::move(entries), world, source, has_calls)));
    trace.notes.push_back(fmt::format("assumed one communicator of {}{}; --members gives others",
                                      count_of(trace.ranks, "rank"),
                                      source.options.ranks ? "" : " (the largest rank + 1)"));
  }
  if (trace.calls.empty())
    fail("{}, line {}: there are no messages below the header", source.name, table.header.line);
  if (table.calls.rbegin()->first + 1 != table.calls.size())
    trace.notes.emplace_back("the calls are renumbered from 0, in the order of their numbers");
  if (!table.header.other_names.empty())
    trace.notes.push_back("columns that were ignored: " + join(table.header.other_names, ", "));
  return trace;
}

}  // namespace a2av
