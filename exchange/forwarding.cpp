#include <algorithm>
#include <map>

#include "exchange/schedule.hpp"

namespace a2av::exchange {
namespace {

/// A message that this rank sends, receives or relays.
struct Parcel {
  Cell message;
  Place place{};  ///< where it is now
  Place goal{};   ///< where it belongs, if this rank is its receiver
  bool direct = false;
};

/// One stage's parcels, by the peer at the other end.
struct Bundles {
  std::map<Rank, std::vector<Parcel*>> leaving;
  std::map<Rank, std::vector<Parcel*>> arriving;
};

/// By sender, then receiver, so that both ends of a hop lay a bundle out alike.
std::vector<Parcel> parcels_of(const Members& members, const Call& call, std::span<const Cell> relayed) {
  std::vector<Parcel> parcels;
  for (const auto& [peer, bytes, offset] : call.sends) {
    if (peer != members.own) parcels.push_back({{members.own, peer, bytes}, {Area::send, offset}});
  }
  for (const auto& [peer, bytes, offset] : call.receives) {
    if (peer != members.own) parcels.push_back({{peer, members.own, bytes}, {}, {Area::receive, offset}});
  }
  for (const Cell& message : relayed) parcels.push_back({message});
  std::ranges::sort(parcels, {},
                    [](const Parcel& parcel) { return std::pair(parcel.message.src, parcel.message.dst); });
  return parcels;
}

/// Gives the parcels places end to end, and adds the `copies` that take them there, unless they come by wire.
Wire gather_in_scratch(Rank peer, std::span<Parcel* const> bundle, Bytes& scratch_bytes,
                       std::vector<Copy>* copies) {
  Wire wire{peer, {Area::scratch, scratch_bytes}};
  for (Parcel* parcel : bundle) {
    const Place place{Area::scratch, scratch_bytes};
    if (copies != nullptr) copies->push_back({parcel->place, place, parcel->message.bytes});
    parcel->place = place;
    scratch_bytes += parcel->message.bytes;
    wire.bytes += parcel->message.bytes;
  }
  return wire;
}

}  // namespace

Schedule forwarding_schedule(Route& route, const Members& members, const Call& call,
                             std::span<const Cell> relayed) {
  Schedule schedule{{{copy_to_self(members, call)}}};
  std::vector<Parcel> parcels = parcels_of(members, call, relayed);
  std::vector<Bundles> bundles(1);
  for (Parcel& parcel : parcels) {
    const auto [src, dst, bytes] = parcel.message;
    const std::vector<Hop> hops = route(members, src, dst);
    parcel.direct = hops.empty();
    if (parcel.direct && src == members.own) schedule.stages[0].sends.push_back({dst, parcel.place, bytes});
    if (parcel.direct && dst == members.own) schedule.stages[0].receives.push_back({src, parcel.goal, bytes});
    Rank at = src;
    for (const Hop hop : hops) {
      if (hop.stage >= bundles.size()) bundles.resize(hop.stage + 1);
      if (at == members.own) bundles[hop.stage].leaving[hop.to].push_back(&parcel);
      if (hop.to == members.own) bundles[hop.stage].arriving[at].push_back(&parcel);
      at = hop.to;
    }
  }

  schedule.stages.resize(bundles.size() + 1);
  for (std::size_t stage = 0; stage < bundles.size(); ++stage) {
    Stage& now = schedule.stages[stage];
    for (const auto& [peer, bundle] : bundles[stage].leaving)
      now.sends.push_back(gather_in_scratch(peer, bundle, schedule.scratch_bytes, &now.copies));
    for (const auto& [peer, bundle] : bundles[stage].arriving)
      now.receives.push_back(gather_in_scratch(peer, bundle, schedule.scratch_bytes, nullptr));
  }
  for (const Parcel& parcel : parcels) {
    if (parcel.message.dst == members.own && !parcel.direct)
      schedule.stages.back().copies.push_back({parcel.place, parcel.goal, parcel.message.bytes});
  }
  return schedule;
}

}  // namespace a2av::exchange
