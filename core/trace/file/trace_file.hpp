#pragma once

#include <string>
#include <string_view>

#include "core/trace/trace.hpp"

namespace a2av {

enum class Load { everything, without_timings };

std::string encode_trace(const Trace& trace);
/// `name` is for messages.
Trace decode_trace(std::string_view file, std::string_view name, Load load = Load::everything);

void write_trace(const Trace& trace, const std::string& path);
/// It may have no calls.
Trace read_stored_trace(const std::string& path, Load load = Load::everything);
/// It has calls: a trace without gives its stand-in.
Trace read_trace(const std::string& path, Load load = Load::everything);

/// `has_overlapping_blocking_calls`, from the first bytes of the file alone, so
/// that every rank of a replay can ask before MPI_Init_thread.
bool trace_needs_threads(const std::string& path);

}  // namespace a2av
