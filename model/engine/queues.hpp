#pragma once

#include <algorithm>
#include <unordered_map>

#include "model/engine/wiring.hpp"
#include "model/platform/parameters.hpp"

namespace a2av::model {

/// The links between pairs of hosts, each asked of the wiring once.
class Paths {
 public:
  explicit Paths(const Wiring& wiring) : wiring_(wiring) {}

  /// Where they start in `links`; none within a host.
  Id between(Id from, Id to) {
    if (from == to) return no_id;
    const auto [known, added] =
        starts_.try_emplace(std::uint64_t{from} << 32 | to, static_cast<Id>(links.size()));
    if (added) {
      std::ranges::copy(wiring_.path(from, to), std::back_inserter(links));
      links.push_back(no_id);
    }
    return known->second;
  }

  std::vector<Id> links;  ///< each path ends with `no_id`

 private:
  const Wiring& wiring_;
  std::unordered_map<std::uint64_t, Id> starts_;
};

/// Cores, memories and links are queues. A transfer moves in chunks, one at a time, and each chunk joins the
/// queues of all that it needs. The busiest of them sets its pace, which shares them out max-min fairly.
class Queues {
 public:
  struct Chunk {
    Id sender = 0;  ///< a core, like the receiver. They are the same for a copy.
    Id receiver = 0;
    Id host = 0;               ///< the receiver's
    const Id* path = nullptr;  ///< off-node, its links
    double bytes = 0;
    double faults_per_byte = 0;
  };

  Queues(const Wiring& wiring, const Parameters& parameters, std::size_t cores)
      : wiring_(wiring),
        p_(parameters),
        cores_(cores),
        memories_(wiring.hosts),
        links_(wiring.links.size()) {}

  /// Between two hosts, or within one.
  [[nodiscard]] double latency(Id from, Id to) const {
    return from == to ? p_.on_node_latency : p_.off_node_latency + wiring_.detour(from, to);
  }

  /// Chunks must come in the order of time. Returns when it is through.
  double move(double time, const Chunk& chunk) {
    double end = time;
    const auto join = [&](double& queue, double seconds) {
      queue = std::max(queue, time) + seconds;
      end = std::max(end, queue);
    };
    const bool is_copy = chunk.sender == chunk.receiver;
    const double rate = is_copy ? p_.copy_rate : chunk.path == nullptr ? p_.on_node_rate : p_.off_node_rate;
    join(cores_[chunk.receiver].receiving, chunk.bytes * (1 / rate + chunk.faults_per_byte * p_.fault_time));
    if (!is_copy) join(cores_[chunk.sender].sending, chunk.bytes / rate);
    if (chunk.path == nullptr) join(memories_[chunk.host], chunk.bytes / p_.memory_rate);
    for (const Id* link = chunk.path; link != nullptr && *link != no_id; ++link) {
      const double seconds = chunk.bytes / (p_.link_rate * wiring_.links[*link]);
      join(links_[*link], seconds);
      if (wiring_.paired) join(links_[*link ^ 1], seconds * p_.two_way_cost);
    }
    return end;
  }

 private:
  /// Until when it is busy, as with the other queues.
  struct Core {
    double receiving = 0;
    double sending = 0;
  };

  const Wiring& wiring_;
  const Parameters& p_;
  std::vector<Core> cores_;
  std::vector<double> memories_;
  std::vector<double> links_;
};

}  // namespace a2av::model
