#include "replay/plan/laid_out.hpp"

#include <algorithm>
#include <climits>
#include <map>

namespace a2av::replay {
namespace {

using exchange::MessageTypes;

/// The gaps between a buffer's messages are mapped too, so they must stay in proportion.
bool is_compact(Bytes reach, Bytes bytes) { return reach <= INT_MAX && reach <= (256 << 20) + 16 * bytes; }

bool share_bytes(std::span<const Message> messages, const MessageTypes& types, Reach reach) {
  if (types.empty()) {
    std::vector<Message> sorted(messages.begin(), messages.end());
    std::ranges::sort(sorted, {}, &Message::offset);
    return std::ranges::adjacent_find(sorted, [](const Message& a, const Message& b) {
             return a.offset + a.bytes > b.offset;
           }) != sorted.end();
  }
  std::vector<bool> taken(reach.bytes());
  Bytes bytes = 0;
  for (std::size_t i = 0; i < messages.size(); ++i) {
    const auto take = [&](std::int64_t offset, Bytes length) {
      std::fill_n(taken.begin() + (static_cast<std::int64_t>(messages[i].offset) + offset - reach.begin),
                  length, true);
    };
    if (types[i]) types[i]->for_each_run(0, messages[i].bytes, take);
    if (!types[i]) take(0, messages[i].bytes);
    bytes += messages[i].bytes;
  }
  return static_cast<Bytes>(std::count(taken.begin(), taken.end(), true)) != bytes;
}

/// Whether the call's own MPI function can name these messages.
bool suits(Collective collective, std::span<const Message> messages, const MessageTypes& types) {
  if (collective == Collective::alltoallw) return true;
  Bytes end = 0;
  for (std::size_t i = 0; i < messages.size(); ++i) {
    const Datatype* type = types.empty() ? nullptr : types[0].get();
    if (!types.empty() &&
        (types[i] != types[0] || type->extent <= 0 || messages[i].offset % type->extent != 0))
      return false;
    if (collective == Collective::alltoall && messages[i].offset != end) return false;
    end += type == nullptr ? messages[i].bytes : messages[i].bytes / type->size() * type->extent;
  }
  return true;
}

/// Moves packed `messages` to their places. Returns false, and leaves them, if that cannot be done.
bool lay_out(const BufferLayout& layout, const MessageTypes& datatypes, Collective collective,
             std::vector<Message>& messages, MessageTypes& types) {
  if (layout.empty() || messages.empty()) return true;
  const Bytes bytes = exchange::buffer_bytes(messages);
  if (bytes > INT_MAX) return false;
  std::vector<Message> placed = messages;
  MessageTypes own;
  std::int64_t least = INT64_MAX;
  for (Message& message : placed) {
    const auto found = std::ranges::lower_bound(layout, message.peer, {}, &Displacement::peer);
    if (found == layout.end() || found->peer != message.peer) return false;
    const auto& type = own.emplace_back(found->datatype == no_id ? nullptr : datatypes[found->datatype]);
    if (type && (message.bytes % type->size() != 0 ||
                 (message.bytes > type->size() && std::abs(type->extent) > INT_MAX)))
      return false;
    message.offset = static_cast<Bytes>(found->offset);
    least = std::min(least, found->offset);
  }
  for (Message& message : placed) {
    if ((message.offset -= static_cast<Bytes>(least)) > INT_MAX) return false;
  }
  if (std::ranges::all_of(own, [](const auto& type) { return !type; })) own.clear();
  if (collective != Collective::alltoallw && !own.empty() && !own[0]) return false;
  const Reach reach = exchange::reach_of(placed, own);
  if (!suits(collective, placed, own) || !is_compact(reach.bytes(), bytes) || share_bytes(placed, own, reach))
    return false;
  messages = std::move(placed);
  types = std::move(own);
  return true;
}

}  // namespace

void add_layouts(const Trace& trace, Plan& plan) {
  const Layouts& all = trace.layouts;
  std::map<std::pair<Id, RankLayout>, Id> layouts;
  std::map<Id, Id> datatypes;
  for (PlannedCall& call : plan.calls) {
    call.joint_layout = all.layout_of(call.id);
    if (call.joint_layout == no_id) continue;
    const PlannedCommunicator& communicator = plan.communicators[call.communicator];
    const RankLayout own = all.layouts[call.joint_layout][communicator.position];
    if (own == RankLayout{}) continue;
    const auto [entry, added] = layouts.try_emplace({call.kind, own}, static_cast<Id>(plan.layouts.size()));
    call.layout = entry->second;
    if (!added) continue;
    const auto planned = [&](Id buffer) {
      BufferLayout layout = buffer == no_id ? BufferLayout() : all.buffers[buffer];
      for (Displacement& message : layout) {
        if (communicator.position < communicator.first_side) message.peer += communicator.first_side;
        if (message.datatype == no_id) continue;
        const auto [known, unseen] =
            datatypes.try_emplace(message.datatype, static_cast<Id>(datatypes.size()));
        if (unseen) plan.datatypes.push_back(all.datatypes[message.datatype]);
        message.datatype = known->second;
      }
      return layout;
    };
    plan.layouts.push_back({call.kind, planned(own.send), planned(own.receive)});
  }
}

LaidOutCalls::LaidOutCalls(const Plan& plan) : plan_(plan) {
  MessageTypes datatypes;
  for (const Datatype& type : plan.datatypes) datatypes.push_back(std::make_shared<const Datatype>(type));
  for (const PlannedLayout& layout : plan.layouts) {
    exchange::Call& call = calls_.emplace_back(static_cast<const exchange::Call&>(plan.kinds[layout.kind]));
    const Collective collective = call.form.collective;
    const bool receives = lay_out(layout.receive, datatypes, collective, call.receives, call.receive_types);
    const bool sends = lay_out(call.form.in_place ? layout.receive : layout.send, datatypes, collective,
                               call.sends, call.send_types);
    any_packed_ = any_packed_ || !receives || !sends;
  }
}

}  // namespace a2av::replay
