// The sections that say what a call found, and how its messages lay.

#include "core/base/bytes.hpp"
#include "core/trace/file/sections.hpp"
#include "core/trace/file/shared_codes.hpp"

namespace a2av {
namespace {

template <class T, class Write>
std::string encode_of_ranks(const std::vector<OfRankInCall<T>>& list, Write write) {
  ByteWriter writer;
  OfRankInCall<T> last;
  for (const OfRankInCall<T>& entry : list) {
    writer.varint(entry.call - last.call);
    writer.varint(entry.position - (entry.call == last.call ? last.position : 0));
    write(writer, entry.value);
    last = entry;
  }
  return writer.take();
}

template <class T, class Read>
void decode_of_ranks(std::string_view bytes, std::vector<OfRankInCall<T>>& list, Read read) {
  OfRankInCall<T> last;
  for (ByteReader reader(bytes); !reader.done();) {
    const Id call = last.call + reader.below(no_id);
    const Rank position = (call == last.call ? last.position : 0) + reader.below(max_ranks);
    last = list.emplace_back(OfRankInCall<T>{call, position, read(reader)});
  }
}

}  // namespace

std::string encode_page_faults(const Trace& trace) {
  ByteWriter writer;
  for (const std::uint32_t count : trace.timings.page_faults) writer.varint(count);
  return writer.take();
}

void decode_page_faults(std::string_view bytes, Trace& trace) {
  ByteReader reader(bytes);
  trace.timings.page_faults.resize(trace.timings.spans.size());
  for (std::uint32_t& count : trace.timings.page_faults) count = reader.below(UINT32_MAX);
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

std::string encode_states(const Trace& trace) {
  return encode_of_ranks(trace.timings.states, [](ByteWriter& writer, const State& state) {
    for (const std::uint64_t number : state_code(state)) writer.varint(number);
  });
}

void decode_states(std::string_view bytes, Trace& trace) {
  decode_of_ranks(bytes, trace.timings.states, read_state);
}

std::string encode_flights(const Trace& trace) {
  return encode_of_ranks(trace.timings.flights, [](ByteWriter& writer, const Flight& flight) {
    writer.varint(static_cast<std::uint64_t>(flight.returned_ns));
    writer.varint(static_cast<std::uint64_t>(flight.awaited_ns));
  });
}

void decode_flights(std::string_view bytes, Trace& trace) {
  decode_of_ranks(bytes, trace.timings.flights, [](ByteReader& reader) {
    return Flight{static_cast<std::int64_t>(reader.varint()), static_cast<std::int64_t>(reader.varint())};
  });
}

std::string encode_layouts(const Trace& trace) {
  const Layouts& all = trace.layouts;
  if (all.of_call.empty()) return {};
  ByteWriter writer;
  const auto put = [&](std::uint64_t number) { writer.varint(number); };
  put(all.datatypes.size());
  for (const Datatype& type : all.datatypes) write_datatype(type, put);
  put(all.buffers.size());
  for (const BufferLayout& buffer : all.buffers) write_buffer_layout(buffer, put);
  put(all.layouts.size());
  for (const std::vector<RankLayout>& layout : all.layouts) {
    put(layout.size());
    for (const auto [send, receive] : layout) {
      put(Id{send + 1});
      put(Id{receive + 1});
    }
  }
  for (const Id layout : all.of_call) put(Id{layout + 1});
  return writer.take();
}

void decode_layouts(std::string_view bytes, Trace& trace) {
  Layouts& all = trace.layouts;
  ByteReader reader(bytes);
  const auto optional = [&](const auto& list) { return reader.below(list.size() + 1) - 1; };
  for (Id left = reader.length(); left > 0; --left) all.datatypes.push_back(read_datatype(reader));
  for (Id left = reader.length(); left > 0; --left)
    all.buffers.push_back(read_buffer_layout(reader, all.datatypes.size()));
  for (Id left = reader.length(); left > 0; --left) {
    for (RankLayout& rank : all.layouts.emplace_back(reader.length()))
      rank = {optional(all.buffers), optional(all.buffers)};
  }
  all.of_call.resize(trace.calls.size());
  for (Id& layout : all.of_call) layout = optional(all.layouts);
}

}  // namespace a2av
