// The sections that say what was exchanged and in what order.

#include <utility>

#include "core/base/bytes.hpp"
#include "core/base/machine.hpp"
#include "core/trace/file/sections.hpp"

namespace a2av {
namespace {

/// Neighbouring ranks and calls differ little, so lists of them are stored as differences.
class Deltas {
 public:
  std::uint64_t encode(std::uint32_t value) {
    return zigzag(std::int64_t{value} - std::exchange(last_, value));
  }
  std::uint32_t decode(std::uint64_t code) { return last_ += static_cast<std::uint32_t>(unzigzag(code)); }

 private:
  std::uint32_t last_ = 0;
};

template <class T>
void resize_for(std::vector<T>& list, ByteReader& reader) {
  const std::uint32_t length = reader.length();
  require_memory(static_cast<double>(length) * sizeof(T), "the trace");
  list.resize(length);
}

void encode_cells(const std::vector<Cell>& cells, ByteWriter& writer) {
  writer.varint(cells.size());
  Cell last;
  for (const Cell& cell : cells) {
    writer.varint(cell.src - last.src);
    writer.varint(cell.src == last.src ? cell.dst - last.dst : cell.dst);
    writer.varint(cell.bytes);
    last = cell;
  }
}

void decode_cells(std::vector<Cell>& cells, ByteReader& reader) {
  resize_for(cells, reader);
  Cell last;
  for (Cell& cell : cells) {
    cell.src = last.src + reader.below(max_ranks);
    cell.dst = (cell.src == last.src ? last.dst : 0) + reader.below(max_ranks);
    cell.bytes = reader.varint();
    last = cell;
  }
}

/// Stored one higher, so that `no_id` is 0.
void put_optional(ByteWriter& writer, Id id) { writer.varint(static_cast<Id>(id + 1)); }
Id get_optional(ByteReader& reader) { return reader.below(no_id) - 1; }

}  // namespace

std::string encode_patterns(const Trace& trace) {
  ByteWriter writer;
  writer.varint(trace.groups.size());
  for (const Group& group : trace.groups) {
    writer.varint(group.size());
    Deltas deltas;
    for (const Rank rank : group) writer.varint(deltas.encode(rank));
  }
  writer.varint(trace.patterns.size());
  for (const Pattern& pattern : trace.patterns) {
    writer.varint(pattern.group);
    writer.varint(pattern.point);
    put_optional(writer, pattern.origin ? pattern.origin->pattern : no_id);
    if (pattern.origin) writer.fixed(pattern.origin->identity, 8);
    encode_cells(pattern.cells, writer);
  }
  return writer.take();
}

void decode_patterns(std::string_view bytes, Trace& trace) {
  ByteReader reader(bytes);
  resize_for(trace.groups, reader);
  for (Group& group : trace.groups) {
    resize_for(group, reader);
    Deltas deltas;
    for (Rank& rank : group) rank = deltas.decode(reader.varint());
  }
  resize_for(trace.patterns, reader);
  for (Pattern& pattern : trace.patterns) {
    pattern.group = reader.below(trace.groups.size());
    pattern.point = reader.below(no_id);
    if (const Id origin = get_optional(reader); origin != no_id) pattern.origin = {origin, reader.fixed(8)};
    decode_cells(pattern.cells, reader);
  }
}

std::string encode_calls(const Trace& trace) {
  ByteWriter writer;
  writer.varint(trace.communicators.size());
  for (const Communicator& communicator : trace.communicators) {
    writer.varint(communicator.group);
    writer.varint(communicator.first_side);
  }
  writer.varint(trace.calls.size());
  for (const Call& call : trace.calls) {
    writer.varint(call.pattern);
    writer.varint(call.communicator);
    writer.varint(form_code(call.form));
    put_optional(writer, call.site);
    put_optional(writer, call.request);
  }
  return writer.take();
}

void decode_calls(std::string_view bytes, Trace& trace) {
  ByteReader reader(bytes);
  resize_for(trace.communicators, reader);
  for (Communicator& communicator : trace.communicators) {
    communicator = {reader.below(trace.groups.size()), reader.below(max_ranks)};
  }
  resize_for(trace.calls, reader);
  for (Call& call : trace.calls) {
    call = {reader.below(trace.patterns.size()), reader.below(trace.communicators.size()),
            form_of_code(reader.varint()), get_optional(reader), get_optional(reader)};
  }
}

std::string encode_orders(const Trace& trace) {
  if (trace.orders.empty()) return {};
  ByteWriter writer;
  writer.varint(trace.orders.size());
  for (const auto& [rank, events] : trace.orders) {
    writer.varint(rank);
    writer.varint(events.size());
    Deltas deltas;
    for (const Event event : events)
      writer.varint(deltas.encode(event.call) << 1 | (event.completes ? 1 : 0));
  }
  return writer.take();
}

void decode_orders(std::string_view bytes, Trace& trace) {
  ByteReader reader(bytes);
  for (std::uint32_t left = reader.length(); left > 0; --left) {
    std::vector<Event>& events = trace.orders[reader.below(max_ranks)];
    resize_for(events, reader);
    Deltas deltas;
    for (Event& event : events) {
      const std::uint64_t code = reader.varint();
      event = {deltas.decode(code >> 1), (code & 1) != 0};
    }
  }
}

}  // namespace a2av
