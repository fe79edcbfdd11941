#include "core/trace/join/layout_pool.hpp"

#include "core/base/bytes.hpp"
#include "core/trace/file/shared_codes.hpp"

namespace a2av {
namespace {

template <class Ids, class Key, class T>
Id pooled(Ids& ids, Key key, std::vector<T>& list, T value) {
  const auto [entry, added] = ids.try_emplace(std::move(key), static_cast<Id>(list.size()));
  if (added) list.push_back(std::move(value));
  return entry->second;
}

}  // namespace

std::vector<Id> LayoutPool::add(const RankLog& log) {
  std::vector<Id> datatypes;
  for (const Datatype& type : log.datatypes) {
    ByteWriter key;
    write_datatype(type, [&](std::uint64_t number) { key.varint(number); });
    datatypes.push_back(pooled(datatype_ids_, key.take(), layouts.datatypes, type));
  }
  std::vector<Id> buffers{no_id};
  for (BufferLayout buffer : log.layouts) {
    for (Displacement& message : buffer) {
      if (message.datatype != no_id) message.datatype = datatypes[message.datatype];
    }
    ByteWriter key;
    write_buffer_layout(buffer, [&](std::uint64_t number) { key.varint(number); });
    buffers.push_back(pooled(buffer_ids_, key.take(), layouts.buffers, std::move(buffer)));
  }
  return buffers;
}

Id LayoutPool::layout_for(std::vector<RankLayout> ranks) {
  if (std::ranges::all_of(ranks, [](RankLayout rank) { return rank == RankLayout{}; })) return no_id;
  std::vector<RankLayout> key = ranks;
  return pooled(layout_ids_, std::move(key), layouts.layouts, std::move(ranks));
}

}  // namespace a2av
