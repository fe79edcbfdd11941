// The sections that say what a call found, and how its messages lay.

#include "core/trace/file/section_coder.hpp"
#include "core/trace/file/sections.hpp"
#include "core/trace/file/shared_codes.hpp"

namespace a2av {
namespace {

/// The list has no length: it ends with its section.
template <class T, class CodeValue>
void code_of_ranks(SectionCoder& coder, std::vector<OfRankInCall<T>>& list, CodeValue code_value) {
  OfRankInCall<T> last;
  for (std::size_t i = 0; coder.reading() ? !coder.reader().done() : i < list.size(); ++i) {
    OfRankInCall<T>& entry = coder.reading() ? list.emplace_back() : list[i];
    coder.below(entry.call, no_id, last.call);
    coder.below(entry.position, max_ranks, entry.call == last.call ? last.position : 0);
    code_value(entry.value);
    last = entry;
  }
}

}  // namespace

void code_page_faults(SectionCoder& coder, Trace& trace) {
  if (coder.reading()) trace.timings.page_faults.resize(trace.timings.spans.size());
  for (std::uint32_t& count : trace.timings.page_faults) coder.below(count, UINT32_MAX);
}

std::string encode_faults_counted(const Trace& trace) {
  const std::vector<bool>& counted = trace.timings.faults_counted;
  std::string bits((counted.size() + 7) / 8, '\0');
  for (std::size_t span = 0; span < counted.size(); ++span) {
    if (counted[span]) bits[span / 8] = static_cast<char>(bits[span / 8] | 1 << span % 8);
  }
  return bits;
}

void decode_faults_counted(std::string_view bytes, Trace& trace) {
  std::vector<bool>& counted = trace.timings.faults_counted;
  counted.resize(trace.timings.spans.size());
  const std::string_view bits = ByteReader(bytes).raw((counted.size() + 7) / 8);
  for (std::size_t span = 0; span < counted.size(); ++span)
    counted[span] = (bits[span / 8] >> span % 8 & 1) != 0;
}

void code_states(SectionCoder& coder, Trace& trace) {
  code_of_ranks(coder, trace.timings.states, [&](State& state) {
    StateCode code = state_code(state);
    for (std::uint64_t& number : code) coder.number(number);
    if (coder.reading()) state = state_of_code(code);
  });
}

void code_flights(SectionCoder& coder, Trace& trace) {
  code_of_ranks(coder, trace.timings.flights, [&](Flight& flight) {
    coder.number(flight.returned_ns);
    coder.number(flight.awaited_ns);
  });
}

void code_layouts(SectionCoder& coder, Trace& trace) {
  Layouts& all = trace.layouts;
  if (!coder.reading() && all.of_call.empty()) return;
  const auto put = [&](std::uint64_t number) { coder.writer().varint(number); };
  for (Datatype& type : coder.list(all.datatypes)) {
    if (coder.reading()) type = read_datatype(coder.reader());
    if (!coder.reading()) write_datatype(type, put);
  }
  for (BufferLayout& buffer : coder.list(all.buffers)) {
    if (coder.reading()) buffer = read_buffer_layout(coder.reader(), all.datatypes.size());
    if (!coder.reading()) write_buffer_layout(buffer, put);
  }
  for (std::vector<RankLayout>& layout : coder.list(all.layouts)) {
    for (RankLayout& rank : coder.list(layout)) {
      coder.optional(rank.send, all.buffers.size());
      coder.optional(rank.receive, all.buffers.size());
    }
  }
  if (coder.reading()) all.of_call.resize(trace.calls.size());
  for (Id& layout : all.of_call) coder.optional(layout, all.layouts.size());
}

}  // namespace a2av
