#pragma once

#include "core/trace/import/import.hpp"

// Each format has a test of whether a text is meant as one, and a reader.

namespace a2av {

struct Source {
  std::string_view text;
  const std::string& name;
  const ImportOptions& options;

  [[nodiscard]] Bytes bytes(std::uint64_t count) const {
    return multiply_bytes(count, options.element_size.value_or(1));
  }
};

using Recognise = bool(const Source&);
using Read = Trace(const Source&);

Recognise is_matrix_market, is_ucc, is_messages_table, is_bracketed_matrix, is_aps_pairs, is_htsim_flows,
    is_metis_graph;
Read read_matrix_market, read_ucc, read_messages_table, read_dense_matrix, read_bracketed_matrix,
    read_aps_pairs, read_htsim_flows, read_metis_graph;

/// A folder with collective_profiler's counters in either layout, or one such file.
bool is_collective_profiler(const std::string& path);
Trace read_collective_profiler(const std::string& path, const ImportOptions& options);

// Formats with a file for each rank. Each test takes a regular file.

bool is_pytorch_trace(const std::string& path);
Trace read_pytorch_traces(std::span<const std::string> paths, const ImportOptions& options);

bool is_monitoring_output(const std::string& path);
Trace read_monitoring_output(std::span<const std::string> paths, const ImportOptions& options);

/// A rank number as a file gives it.
Rank checked_rank(std::uint64_t number);
/// A number of ranks as a file gives it.
Rank checked_rank_count(std::uint64_t count);

}  // namespace a2av
