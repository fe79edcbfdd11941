#include "capture/log/type_maps.hpp"

namespace a2av::capture {
namespace {

void check_limits(const Datatype& type) {
  if (!type.within_limits()) throw IndescribableType();
}

void add_blocks(std::vector<Datatype::Block>& blocks, const Datatype& part, std::int64_t offset) {
  part.for_each_run(0, part.size(), [&](std::int64_t at, Bytes bytes) {
    if (!blocks.empty() &&
        blocks.back().offset + static_cast<std::int64_t>(blocks.back().bytes) == at + offset) {
      blocks.back().bytes += bytes;
    } else {
      if (blocks.size() == Datatype::max_blocks) throw IndescribableType();
      blocks.push_back({at + offset, bytes});
    }
  });
}

}  // namespace

std::int64_t times(std::int64_t a, std::int64_t b) {
  std::int64_t product = 0;
  if (__builtin_mul_overflow(a, b, &product)) throw IndescribableType();
  return product;
}

Datatype repeated(Datatype type, std::int64_t count, std::int64_t stride) {
  if (count <= 0 || type.blocks.empty()) return {};
  if (count == 1) return type;
  check_limits(type);
  if (type.loops.empty() && type.blocks.size() == 1 && static_cast<Bytes>(stride) == type.blocks[0].bytes) {
    type.blocks[0].bytes = static_cast<Bytes>(times(stride, count));
  } else if (!type.loops.empty() &&
             times(type.loops.back().stride, static_cast<std::int64_t>(type.loops.back().count)) == stride) {
    type.loops.back().count =
        static_cast<std::uint64_t>(times(static_cast<std::int64_t>(type.loops.back().count), count));
  } else {
    type.loops.push_back({static_cast<std::uint64_t>(count), stride});
  }
  check_limits(type);
  return type;
}

void append(Datatype& whole, const Datatype& part, std::int64_t offset) {
  if (part.blocks.empty()) return;
  check_limits(part);
  if (offset <= -Datatype::max_bytes || offset >= Datatype::max_bytes) throw IndescribableType();
  if (whole.blocks.empty()) {
    whole = part;
    for (Datatype::Block& block : whole.blocks) block.offset += offset;
    return;
  }
  if (!whole.loops.empty()) {
    Datatype unrolled;
    add_blocks(unrolled.blocks, whole, 0);
    whole = std::move(unrolled);
  }
  add_blocks(whole.blocks, part, offset);
}

}  // namespace a2av::capture
