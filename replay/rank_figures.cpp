#include "replay/rank_figures.hpp"

namespace a2av::replay {

RankFigures figures_of(const Plan& plan, Rank process, std::span<const Id> host_of_process,
                       std::span<const CallTimes> medians) {
  std::vector<std::uint64_t> weights(plan.kinds.size());
  std::vector<Id> communicators(plan.kinds.size());
  for (const PlannedCall& call : plan.calls) {
    ++weights[call.kind];
    communicators[call.kind] = call.communicator;
  }
  RankFigures figures{plan.rank, process};
  for (Id kind = 0; kind < plan.kinds.size(); ++kind) {
    const Group& peers = plan.communicators[communicators[kind]].ranks;
    const auto add = [&](const std::vector<Message>& messages, Bytes& all, Bytes& off_node) {
      for (const Message& message : messages) {
        all += weights[kind] * message.bytes;
        if (host_of_process[peers[message.peer]] != host_of_process[process])
          off_node += weights[kind] * message.bytes;
      }
    };
    add(plan.kinds[kind].sends, figures.sent, figures.sent_off_node);
    add(plan.kinds[kind].receives, figures.received, figures.received_off_node);
    figures.time += static_cast<double>(weights[kind]) * medians[kind].time;
    figures.wait += static_cast<double>(weights[kind]) * medians[kind].wait;
  }
  return figures;
}

}  // namespace a2av::replay
