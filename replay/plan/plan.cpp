#include "replay/plan/plan.hpp"

#include <cstring>

#include "core/base/bytes.hpp"

namespace a2av::replay {
namespace {

auto fields_of(Datatype& type) { return std::tie(type.extent, type.blocks, type.loops); }
auto fields_of(exchange::Neighbors& graph) { return std::tie(graph.destinations, graph.sources); }
auto fields_of(PlannedLayout& layout) { return std::tie(layout.kind, layout.send, layout.receive); }
auto fields_of(PlannedKind& kind) {
  return std::tie(kind.id, kind.pattern, kind.form, kind.needs_alltoallw, kind.sends, kind.receives);
}
auto fields_of(Plan& plan) {
  return std::tie(plan.rank, plan.splits, plan.kept_exchanges, plan.communicators, plan.graphs, plan.groups,
                  plan.has_transients, plan.kinds, plan.calls, plan.datatypes, plan.layouts, plan.states,
                  plan.requests, plan.order);
}

/// A plan only travels between the ranks of one program, so its plain structs go as they lie in memory.
/// `move` writes or reads so many bytes at an address.
template <class T, class Move>
void move_all(T& value, Move move) {
  if constexpr (std::is_trivially_copyable_v<T>) {
    move(&value, sizeof value);
  } else if constexpr (std::ranges::range<T>) {
    auto count = static_cast<Id>(value.size());
    move_all(count, move);
    value.resize(count);
    for (auto& each : value) move_all(each, move);
  } else {
    std::apply([&](auto&... fields) { (move_all(fields, move), ...); }, fields_of(value));
  }
}

}  // namespace

std::string encode_plan(Plan plan) {
  std::string bytes;
  move_all(plan,
           [&](const void* from, std::size_t size) { bytes.append(static_cast<const char*>(from), size); });
  return bytes;
}

Plan decode_plan(std::string_view bytes) {
  ByteReader reader(bytes);
  Plan plan;
  move_all(plan, [&](void* to, std::size_t size) { std::memcpy(to, reader.raw(size).data(), size); });
  return plan;
}

}  // namespace a2av::replay
