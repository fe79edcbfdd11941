#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "base/files.hpp"
#include "trace/model/trace.hpp"

namespace a2av {

/// The matrix of one pattern, in its own ranks, or else the sum, in world ranks.
struct Matrix {
  Group ranks;
  std::vector<Cell> cells;
};
Matrix matrix_of(const Trace& trace, std::optional<Id> pattern);

struct Export {
  const Trace& trace;
  std::optional<Id> pattern;
  Output& output;
};

using Write = void(const Export&);
Write write_dense, write_matrix_market, write_ucc;

}  // namespace a2av
