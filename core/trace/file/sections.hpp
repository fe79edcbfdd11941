#pragma once

#include <string>
#include <string_view>

#include "core/trace/file/container.hpp"
#include "core/trace/trace.hpp"

// The contents of each section (docs/formats.md). A decoder may rely on the sections declared above it.

namespace a2av {

class JsonRecord;
/// A result has them too.
void sweep_fields(JsonRecord& record, Sweep& sweep);

std::string encode_metadata(const Trace& trace);
void decode_metadata(std::string_view bytes, Trace& trace);

std::string encode_patterns(const Trace& trace);
void decode_patterns(std::string_view bytes, Trace& trace);

std::string encode_calls(const Trace& trace);
void decode_calls(std::string_view bytes, Trace& trace);

std::string encode_orders(const Trace& trace);
void decode_orders(std::string_view bytes, Trace& trace);

/// It is by far the largest, and is written piece by piece.
void stream_timings(const Trace& trace, SectionWriter& section);
void decode_timings(std::string_view bytes, Trace& trace);

std::string encode_page_faults(const Trace& trace);
void decode_page_faults(std::string_view bytes, Trace& trace);

std::string encode_faults_counted(const Trace& trace);
void decode_faults_counted(std::string_view bytes, Trace& trace);

std::string encode_states(const Trace& trace);
void decode_states(std::string_view bytes, Trace& trace);

std::string encode_flights(const Trace& trace);
void decode_flights(std::string_view bytes, Trace& trace);

std::string encode_layouts(const Trace& trace);
void decode_layouts(std::string_view bytes, Trace& trace);

std::string encode_rest(const Trace& trace);
void decode_rest(std::string_view bytes, Trace& trace);

std::string encode_timeline(const Trace& trace);
void decode_timeline(std::string_view bytes, Trace& trace);

}  // namespace a2av
