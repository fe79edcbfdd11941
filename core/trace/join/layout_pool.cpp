#include "core/trace/join/layout_pool.hpp"

#include "core/base/bytes.hpp"
#include "core/trace/builder.hpp"
#include "core/trace/file/shared_codes.hpp"

namespace a2av {

std::vector<Id> LayoutPool::add(const RankLog& log) {
  std::vector<Id> datatypes;
  for (const Datatype& type : log.datatypes) {
    ByteWriter key;
    write_datatype(type, [&](std::uint64_t number) { key.varint(number); });
    datatypes.push_back(interned(datatype_ids_, key.take(), layouts.datatypes, type));
  }
  std::vector<Id> buffers{no_id};
  for (BufferLayout buffer : log.layouts) {
    for (Displacement& message : buffer) {
      if (message.datatype != no_id) message.datatype = datatypes[message.datatype];
    }
    ByteWriter key;
    write_buffer_layout(buffer, [&](std::uint64_t number) { key.varint(number); });
    buffers.push_back(interned(buffer_ids_, key.take(), layouts.buffers, std::move(buffer)));
  }
  return buffers;
}

Id LayoutPool::layout_for(const std::vector<RankLayout>& ranks) {
  if (std::ranges::all_of(ranks, [](RankLayout rank) { return rank == RankLayout{}; })) return no_id;
  return interned(layout_ids_, ranks, layouts.layouts, ranks);
}

}  // namespace a2av
