#pragma once

#include <utility>
#include <vector>

#include "model/platform/parameters.hpp"

namespace a2av::model {

/// How far a host's messages spread in a call.
struct Reach {
  double ranks = 0;      ///< its own
  double hosts = 1;      ///< that they send to, with itself
  double partners = 0;   ///< on other hosts, summed over its ranks
  double under_way = 0;  ///< the messages to those, at once
};

class ReachCounter {
 public:
  explicit ReachCounter(Id hosts) : reaches_(hosts), reached_(hosts), last_sender_(hosts, no_id) {}

  void add_rank(Id host, double partners, double window);
  void add_message(Id from, Id to) {
    if (from != to && std::exchange(last_sender_[to], from) != from) reached_[from].push_back(to);
  }
  /// In the place of messages to each of that many.
  void add_hosts(Id host, double hosts) { reaches_[host].hosts = std::max(reaches_[host].hosts, hosts); }
  std::vector<Reach> finish();

 private:
  std::vector<Reach> reaches_;
  std::vector<std::vector<Id>> reached_;
  std::vector<Id> last_sender_;
};

/// What that does to the messages that leave the host.
struct Losses {
  double message = 1;  ///< a factor, like the next
  double bytes = 1;
  double crowding_time = 0;
};
Losses losses_of(const Reach& reach, const Parameters& parameters);

/// Of one message. The first three are seconds.
struct Cost {
  double core = 0;  ///< at each end
  double latency = 0;
  double node = 0;  ///< of the link at each end
  double byte_factor = 1;
};

inline Cost on_node_cost(double bytes, const Parameters& p) {
  const double factor = p.on_node_factors.at(bytes);
  return {p.message_time * factor, p.on_node_latency * factor, 0, factor};
}

inline Cost off_node_cost(double bytes, const Losses& losses, const Parameters& p) {
  const double factor = p.off_node_factors.at(bytes);
  const double slower = factor * losses.message;
  return {p.message_time * slower, p.off_node_latency * slower,
          p.node_message_time * slower + losses.crowding_time, factor * losses.bytes};
}

}  // namespace a2av::model
