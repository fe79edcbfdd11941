#include "replay/plan/plan.hpp"

#include <cstring>

#include "core/base/bytes.hpp"
#include "core/trace/file/shared_codes.hpp"

namespace a2av::replay {
namespace {

// A plan only travels between the ranks of one program, so its plain structs go as they lie in memory.

template <class T>
void put_list(ByteWriter& writer, const std::vector<T>& list) {
  static_assert(std::is_trivially_copyable_v<T>);
  writer.text({reinterpret_cast<const char*>(list.data()), list.size() * sizeof(T)});
}

template <class T>
std::vector<T> get_list(ByteReader& reader) {
  const std::string_view bytes = reader.text();
  std::vector<T> list(bytes.size() / sizeof(T));
  if (!list.empty()) std::memcpy(list.data(), bytes.data(), bytes.size());
  return list;
}

}  // namespace

std::string encode_plan(const Plan& plan) {
  ByteWriter writer;
  writer.varint(plan.rank);
  writer.varint(plan.splits);
  writer.varint(plan.kept_exchanges);
  put_list(writer, plan.communicators);
  writer.varint(plan.graphs.size());
  for (const exchange::Neighbors& graph : plan.graphs) {
    put_list(writer, graph.destinations);
    put_list(writer, graph.sources);
  }
  writer.varint(plan.kinds.size());
  for (const PlannedKind& kind : plan.kinds) {
    writer.varint(kind.id);
    writer.varint(kind.pattern);
    writer.varint(form_code(kind.form));
    writer.varint(kind.needs_alltoallw ? 1 : 0);
    put_list(writer, kind.sends);
    put_list(writer, kind.receives);
  }
  put_list(writer, plan.calls);
  writer.varint(plan.datatypes.size());
  for (const Datatype& type : plan.datatypes)
    write_datatype(type, [&](std::uint64_t number) { writer.varint(number); });
  writer.varint(plan.layouts.size());
  for (const PlannedLayout& layout : plan.layouts) {
    writer.varint(layout.kind);
    put_list(writer, layout.send);
    put_list(writer, layout.receive);
  }
  put_list(writer, plan.states);
  put_list(writer, plan.requests);
  put_list(writer, plan.order);
  return writer.take();
}

Plan decode_plan(std::string_view bytes) {
  ByteReader reader(bytes);
  Plan plan;
  plan.rank = reader.below(no_id);
  plan.splits = reader.below(no_id);
  plan.kept_exchanges = reader.below(no_id);
  plan.communicators = get_list<PlannedCommunicator>(reader);
  plan.graphs.resize(reader.length());
  for (exchange::Neighbors& graph : plan.graphs) graph = {get_list<Rank>(reader), get_list<Rank>(reader)};
  plan.kinds.resize(reader.length());
  for (PlannedKind& kind : plan.kinds) {
    kind.id = reader.below(no_id);
    kind.pattern = reader.below(no_id);
    kind.form = form_of_code(reader.varint());
    kind.needs_alltoallw = reader.varint() != 0;
    kind.sends = get_list<Message>(reader);
    kind.receives = get_list<Message>(reader);
  }
  plan.calls = get_list<PlannedCall>(reader);
  plan.datatypes.resize(reader.length());
  for (Datatype& type : plan.datatypes) type = read_datatype(reader);
  plan.layouts.resize(reader.length());
  for (PlannedLayout& layout : plan.layouts)
    layout = {reader.below(no_id), get_list<Displacement>(reader), get_list<Displacement>(reader)};
  plan.states = get_list<State>(reader);
  plan.requests = get_list<Id>(reader);
  plan.order = get_list<Event>(reader);
  return plan;
}

}  // namespace a2av::replay
