#pragma once

#include <string>
#include <string_view>

#include "core/trace/file/container.hpp"
#include "core/trace/trace.hpp"

// The contents of each section (docs/formats.md). A decoder may rely on the sections declared above it.

namespace a2av {

class JsonRecord;
class SectionCoder;

/// A result has them too.
void sweep_fields(JsonRecord& record, Sweep& sweep);

std::string encode_metadata(const Trace& trace);
void decode_metadata(std::string_view bytes, Trace& trace);

void code_patterns(SectionCoder& coder, Trace& trace);
void code_calls(SectionCoder& coder, Trace& trace);
void code_orders(SectionCoder& coder, Trace& trace);

/// It is by far the largest, and is written piece by piece.
void stream_timings(const Trace& trace, SectionWriter& section);
void decode_timings(std::string_view bytes, Trace& trace);

void code_page_faults(SectionCoder& coder, Trace& trace);

std::string encode_faults_counted(const Trace& trace);
void decode_faults_counted(std::string_view bytes, Trace& trace);

void code_states(SectionCoder& coder, Trace& trace);
void code_flights(SectionCoder& coder, Trace& trace);
void code_layouts(SectionCoder& coder, Trace& trace);
void code_rest(SectionCoder& coder, Trace& trace);
void code_timeline(SectionCoder& coder, Trace& trace);

}  // namespace a2av
