#include <algorithm>
#include <map>

#include "exchange/schedule.hpp"

namespace a2av::exchange {
namespace {

/// At distance d a rank sends to the rank d above it, and receives from the one d below. So no rank is
/// everybody's first partner.
std::map<Rank, Stage> stages_by_distance(const Members& members, const Call& call) {
  const Rank own = members.own;
  const Rank size = members.size;
  std::map<Rank, Stage> stages;
  for (const auto& [peer, bytes, offset] : call.sends) {
    if (peer != own) stages[(peer + size - own) % size].sends.push_back({peer, {Area::send, offset}, bytes});
  }
  for (const auto& [peer, bytes, offset] : call.receives) {
    if (peer != own)
      stages[(own + size - peer) % size].receives.push_back({peer, {Area::receive, offset}, bytes});
  }
  return stages;
}

}  // namespace

std::vector<Copy> copy_to_self(const Members& members, const Call& call) {
  const auto sent = std::ranges::find(call.sends, members.own, &Message::peer);
  if (sent == call.sends.end()) return {};
  const auto received = std::ranges::find(call.receives, members.own, &Message::peer);
  return {{{Area::send, sent->offset}, {Area::receive, received->offset}, sent->bytes}};
}

Schedule sparse_schedule(const Members& members, const Call& call) {
  Stage all{copy_to_self(members, call)};
  for (const auto& [distance, stage] : stages_by_distance(members, call)) {
    all.receives.insert(all.receives.end(), stage.receives.begin(), stage.receives.end());
    all.sends.insert(all.sends.end(), stage.sends.begin(), stage.sends.end());
  }
  return {{all}};
}

Schedule pairwise_schedule(const Members& members, const Call& call) {
  Schedule schedule{{{copy_to_self(members, call)}}};
  for (auto& [distance, stage] : stages_by_distance(members, call))
    schedule.stages.push_back(std::move(stage));
  return schedule;
}

}  // namespace a2av::exchange
