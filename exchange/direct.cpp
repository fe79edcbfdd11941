#include <algorithm>
#include <map>
#include <utility>

#include "exchange/schedule.hpp"

namespace a2av::exchange {
std::vector<Copy> copy_to_self(const Members& members, const Call& call) {
  const auto sent = std::ranges::find(call.sends, members.own, &Message::peer);
  if (sent == call.sends.end()) return {};
  const auto received = std::ranges::find(call.receives, members.own, &Message::peer);
  return {{{Area::send, sent->offset}, {Area::receive, received->offset}, sent->bytes}};
}

Schedule stepped_schedule(const Members& members, const Call& call, Steps steps) {
  const auto distance = [&](Rank from, Rank to) {
    return ((steps.downwards ? from - to : to - from) + members.size) % members.size;
  };
  std::map<Rank, std::pair<const Message*, const Message*>> by_distance;
  for (const Message& message : call.sends) by_distance[distance(members.own, message.peer)].first = &message;
  for (const Message& message : call.receives)
    by_distance[distance(message.peer, members.own)].second = &message;
  by_distance.erase(0);

  Schedule schedule{{{copy_to_self(members, call)}}};
  for (const auto& [apart, messages] : by_distance) {
    if (apart / steps.window != schedule.stages.back().step)
      schedule.stages.push_back({.step = apart / steps.window});
    Stage& stage = schedule.stages.back();
    const auto [sent, received] = messages;
    if (sent != nullptr) stage.sends.push_back({sent->peer, {Area::send, sent->offset}, sent->bytes});
    if (received != nullptr)
      stage.receives.push_back({received->peer, {Area::receive, received->offset}, received->bytes});
  }
  return schedule;
}

Schedule sparse_schedule(const Members& members, const Call& call) {
  return stepped_schedule(members, call, {members.size});
}

Schedule windowed_schedule(const Members& members, const Call& call, Rank window) {
  Schedule schedule = sparse_schedule(members, call);
  for (const Wire& wire : std::exchange(schedule.stages[0].sends, {})) {
    if (schedule.stages.back().sends.size() == window) {
      schedule.stages.back().leaves_receives = true;
      schedule.stages.emplace_back();
    }
    schedule.stages.back().sends.push_back(wire);
  }
  return schedule;
}

Schedule pairwise_schedule(const Members& members, const Call& call) {
  return stepped_schedule(members, call, {1});
}

}  // namespace a2av::exchange
