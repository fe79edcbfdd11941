#pragma once

#include <functional>
#include <optional>

#include "core/base/files.hpp"
#include "core/trace/trace.hpp"

namespace a2av {

/// The matrix of one pattern, in its own ranks, or else the sum, in world ranks.
struct Matrix {
  Group ranks;
  std::vector<Cell> cells;
};
Matrix matrix_of(const Trace& trace, std::optional<Id> pattern);

struct Profile;
struct Waits;

struct Export {
  const Trace& trace;
  std::optional<Id> pattern;
  Output& output;
  std::function<Profile()> profile{};  ///< works it out, for a table that needs it
  std::function<Waits()> waits{};      ///< likewise
};

using Write = void(const Export&);
Write write_dense, write_matrix_market, write_ucc;

/// One pattern as nccl-tests' alltoallv_perf takes it. That program rounds sizes down to 16 bytes, which
/// would lose small messages, so here they are rounded up.
struct NcclMatrix {
  Matrix matrix;
  Bytes added_bytes = 0;
  std::size_t rounded_messages = 0;
  Bytes buffer_bytes = 0;  ///< the most that a rank sends or receives
};
NcclMatrix nccl_matrix(const Trace& trace, Id pattern);
Write write_nccl_tests;

}  // namespace a2av
