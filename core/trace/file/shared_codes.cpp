#include "core/trace/file/shared_codes.hpp"

#include "core/base/bytes.hpp"

namespace a2av {
namespace {

/// Unsigned, so that a damaged file wraps around and is then refused.
std::int64_t read_difference(ByteReader& reader, std::int64_t from) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(from) + unzigzag(reader.varint()));
}

}  // namespace

Datatype read_datatype(ByteReader& reader) {
  Datatype type{.extent = unzigzag(reader.varint())};
  type.blocks.resize(reader.length());
  std::int64_t last = 0;
  for (Datatype::Block& block : type.blocks) block = {last = read_difference(reader, last), reader.varint()};
  type.loops.resize(reader.length());
  for (Datatype::Loop& loop : type.loops) loop = {reader.varint(), unzigzag(reader.varint())};
  if (!type.within_limits()) fail("a datatype is empty or too large");
  return type;
}

BufferLayout read_buffer_layout(ByteReader& reader, std::size_t datatypes) {
  BufferLayout layout(reader.length());
  Displacement last;
  for (Displacement& message : layout) {
    last = message = {last.peer + reader.below(max_ranks - last.peer), read_difference(reader, last.offset),
                      reader.below(datatypes + 1) - 1};
  }
  return layout;
}

State read_state(ByteReader& reader) {
  StateCode code{};
  for (std::uint64_t& number : code) number = reader.varint();
  return state_of_code(code);
}

}  // namespace a2av
