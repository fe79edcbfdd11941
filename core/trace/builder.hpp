#pragma once

#include <map>
#include <unordered_map>

#include "core/trace/trace.hpp"

namespace a2av {

/// The index in `list` that `ids` has for `key`. For a new key, `value` is appended.
template <class Ids, class Key, class T, class Value>
Id interned(Ids& ids, Key&& key, std::vector<T>& list, Value&& value) {
  const auto [entry, added] = ids.try_emplace(std::forward<Key>(key), static_cast<Id>(list.size()));
  if (added) list.push_back(std::forward<Value>(value));
  return entry->second;
}

/// Adds to a trace that starts without patterns, so that equal ones are stored once.
class TraceBuilder {
 public:
  explicit TraceBuilder(Trace& trace) : trace_(trace) {}

  Id group(const Group& ranks);
  /// The cells may be in any order.
  Id pattern(Id group, std::vector<Cell> cells);
  /// The one plain communicator of a group, for sources that cannot tell several apart.
  Id communicator(Id group);
  /// Appends a blocking MPI_Alltoallv on that communicator.
  Call& call(Id pattern);

 private:
  Trace& trace_;
  std::map<Group, Id> groups_;
  std::unordered_multimap<std::uint64_t, Id> patterns_;
  std::unordered_map<Id, Id> communicators_;
};

/// A trace with one call of each matrix, all on ranks 0 to `ranks` - 1.
Trace trace_of_matrices(Rank ranks, std::vector<std::vector<Cell>> matrices);

}  // namespace a2av
