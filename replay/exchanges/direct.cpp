// The exchanges in which every message goes straight to its receiver.

#include <map>

#include "replay/exchanges/stages.hpp"

namespace a2av::replay {
namespace {

/// At distance d a rank sends to the rank d above it, and receives from the one d below. So no rank is
/// everybody's first partner.
std::map<Rank, Stage> stages_by_distance(const Communicator& communicator, const PlannedKind& kind) {
  const Rank own = communicator.position;
  const Rank size = communicator.size();
  std::map<Rank, Stage> stages;
  for (const auto& [peer, bytes, offset] : kind.sends) {
    if (peer != own) stages[(peer + size - own) % size].sends.push_back({peer, {Area::send, offset}, bytes});
  }
  for (const auto& [peer, bytes, offset] : kind.receives) {
    if (peer != own)
      stages[(own + size - peer) % size].receives.push_back({peer, {Area::receive, offset}, bytes});
  }
  return stages;
}

}  // namespace

std::unique_ptr<Exchange> make_sparse(Communicator& communicator, const PlannedKind& kind) {
  Stage all{{copy_to_self(communicator, kind)}};
  for (const auto& [distance, stage] : stages_by_distance(communicator, kind)) {
    all.receives.insert(all.receives.end(), stage.receives.begin(), stage.receives.end());
    all.sends.insert(all.sends.end(), stage.sends.begin(), stage.sends.end());
  }
  return make_staged(communicator, {all});
}

std::unique_ptr<Exchange> make_pairwise(Communicator& communicator, const PlannedKind& kind) {
  std::vector<Stage> stages{{{copy_to_self(communicator, kind)}}};
  for (auto& [distance, stage] : stages_by_distance(communicator, kind)) stages.push_back(std::move(stage));
  return make_staged(communicator, std::move(stages));
}

}  // namespace a2av::replay
