#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/ids.hpp"

// Measured times of collectives with equal messages, as vendors send them.

namespace a2av::model {

struct TimesRow {
  std::string function;   ///< "alltoallv"
  std::string algorithm;  ///< empty for the library's own choice
  std::string library;    ///< if it is known
  Rank nodes = 0;
  Rank ranks_per_node = 0;
  Bytes bytes = 0;  ///< for each pair of an all-to-all call, and otherwise as the benchmark gives it
  double seconds = 0;
};

struct TimesTable {
  std::string name;
  std::vector<TimesRow> rows;  ///< repeats are reduced to their median
};

/// What the file may not say.
struct TableFacts {
  std::string library{};
  std::optional<Rank> ranks_per_node{};
  std::optional<Rank> nodes{};  ///< only with the ranks per node
};

/// OSU's or IMB's output, or a table with the columns function, nodes, ranks_per_node, bytes and time_s.
TimesTable parse_times(std::string_view text, const std::string& name, const TableFacts& facts);

}  // namespace a2av::model
