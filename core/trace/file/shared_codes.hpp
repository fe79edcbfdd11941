#pragma once

#include <span>

#include "core/base/varint.hpp"
#include "core/trace/layouts.hpp"
#include "core/trace/state.hpp"

// What traces and rank logs store alike. The writers give each number to `put`, and need no library.

namespace a2av {

template <class Put>
void write_datatype(const Datatype& type, Put put) {
  put(zigzag(type.extent));
  put(type.blocks.size());
  std::int64_t last = 0;
  for (const auto [offset, bytes] : type.blocks) {
    put(zigzag(offset - last));
    put(bytes);
    last = offset;
  }
  put(type.loops.size());
  for (const auto [count, stride] : type.loops) {
    put(count);
    put(zigzag(stride));
  }
}

template <class Put>
void write_buffer_layout(std::span<const Displacement> layout, Put put) {
  put(layout.size());
  Displacement last;
  for (const Displacement& message : layout) {
    put(message.peer - last.peer);
    put(zigzag(static_cast<std::int64_t>(static_cast<std::uint64_t>(message.offset) - last.offset)));
    put(Id{message.datatype + 1});
    last = message;
  }
}

class ByteReader;

Datatype read_datatype(ByteReader& reader);
/// `datatypes` is how many there are.
BufferLayout read_buffer_layout(ByteReader& reader, std::size_t datatypes);
State read_state(ByteReader& reader);

}  // namespace a2av
