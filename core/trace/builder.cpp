#include "core/trace/builder.hpp"

#include <xxhash.h>

#include "core/base/error.hpp"
#include "core/base/units.hpp"

namespace a2av {

Id TraceBuilder::group(const Group& ranks) { return interned(groups_, ranks, trace_.groups, ranks); }

Id TraceBuilder::pattern(Id group, std::vector<Cell> cells) {
  static_assert(sizeof(Cell) == 16, "cells are hashed as bytes, so they must have no padding");
  normalise(cells);
  const std::uint64_t hash = XXH3_64bits_withSeed(cells.data(), cells.size() * sizeof(Cell), group);
  for (auto [entry, end] = patterns_.equal_range(hash); entry != end; ++entry) {
    const Pattern& known = trace_.patterns[entry->second];
    if (known.group == group && known.cells.listed() == cells) return entry->second;
  }
  const auto id = static_cast<Id>(trace_.patterns.size());
  trace_.patterns.push_back({group, std::move(cells)});
  patterns_.emplace(hash, id);
  return id;
}

Id TraceBuilder::communicator(Id group) {
  return interned(communicators_, group, trace_.communicators, Communicator{group});
}

Call& TraceBuilder::call(Id pattern) {
  if (trace_.calls.size() >= max_calls)
    fail("there are more calls than the limit of {}", format_count(max_calls));
  return trace_.calls.emplace_back(Call{pattern, communicator(trace_.patterns[pattern].group)});
}

Trace trace_of_matrices(Rank ranks, std::vector<std::vector<Cell>> matrices) {
  Trace trace;
  trace.ranks = ranks;
  TraceBuilder builder(trace);
  const Id group = builder.group(whole_group(ranks));
  for (auto& cells : matrices) builder.call(builder.pattern(group, std::move(cells)));
  return trace;
}

}  // namespace a2av
