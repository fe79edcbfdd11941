#include "model/engine/costs.hpp"

#include <cmath>

namespace a2av::model {
namespace {

/// A node's messages under way. Leonardo bears the first, and Dane has collapsed at the second.
constexpr double uncrowded = 4096;
constexpr double crowded = 10'000;

}  // namespace

void ReachCounter::add_rank(Id host, double partners, double window) {
  Reach& reach = reaches_[host];
  ++reach.ranks;
  reach.partners += partners;
  reach.under_way += std::min(partners, window);
}

std::vector<Reach> ReachCounter::finish() {
  std::ranges::fill(last_sender_, no_id);
  for (Id from = 0; from < reaches_.size(); ++from) {
    double hosts = 1;
    for (const Id to : reached_[from]) hosts += std::exchange(last_sender_[to], from) != from ? 1 : 0;
    add_hosts(from, hosts);
  }
  return std::move(reaches_);
}

/// Partners count in whole nodes, so a halo exchange loses nothing by them. Two nodes are free of loss.
Losses losses_of(const Reach& reach, const Parameters& parameters) {
  const auto factor = [&](double nodes, double loss, double further_loss) {
    if (nodes <= 2) return 1.0;
    const double measured = std::min<double>(nodes, parameters.measured_nodes);
    return std::pow(1 + loss, std::log2(measured / 2)) *
           (1 + further_loss * parameters.doublings_beyond(nodes));
  };
  return {
      factor(1 + reach.partners / std::max(1.0, reach.ranks * reach.ranks), parameters.message_loss,
             parameters.further_message_loss),
      factor(reach.hosts, parameters.link_loss, parameters.further_link_loss),
      parameters.crowding_time * std::clamp((reach.under_way - uncrowded) / (crowded - uncrowded), 0.0, 1.0)};
}

}  // namespace a2av::model
