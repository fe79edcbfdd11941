#pragma once

#include <algorithm>
#include <unordered_map>

#include "model/engine/costs.hpp"
#include "model/engine/wiring.hpp"

namespace a2av::model {

/// The links between pairs of hosts, each asked of the wiring once.
class Paths {
 public:
  explicit Paths(const Wiring& wiring) : wiring_(wiring) {}

  /// Where they start in `links`; none within a host, or through one switch.
  Id between(Id from, Id to) {
    if (from == to || !wiring_.path) return no_id;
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
    Id from = 0;  ///< their hosts
    Id to = 0;
    const Id* path = nullptr;  ///< on a fabric, its links
    double bytes = 0;
    Cost cost{};  ///< of its message
    bool is_last = true;
    double faults_per_byte = 0;
  };

  /// `reaches` are per host.
  Queues(const Wiring& wiring, const Parameters& parameters, std::size_t cores,
         std::span<const Reach> reaches)
      : wiring_(wiring), p_(parameters), cores_(cores), memories_(wiring.hosts), links_(wiring.links.size()) {
    for (const Reach& reach : reaches) losses_.push_back(losses_of(reach, parameters));
  }

  /// Of a message between two hosts, or within one.
  [[nodiscard]] Cost cost(Id from, Id to, double bytes) const {
    if (from == to) return on_node_cost(bytes, p_);
    Cost cost = off_node_cost(bytes, losses_[from], p_);
    cost.latency += wiring_.detour(from, to);
    return cost;
  }

  /// Chunks should come in the order of time. Returns when it is through.
  double move(double time, const Chunk& chunk) {
    double end = time;
    const auto join = [&](Queue& queue, double seconds) { end = std::max(end, queue.join(time, seconds)); };
    const bool is_copy = chunk.sender == chunk.receiver;
    const double bytes = is_copy ? chunk.bytes : chunk.bytes * chunk.cost.byte_factor;
    const double on_core = bytes / (is_copy                  ? p_.copy_rate
                                    : chunk.from == chunk.to ? p_.on_node_rate
                                                             : p_.off_node_rate);
    join(cores_[chunk.receiver].receiving, on_core + chunk.bytes * chunk.faults_per_byte * p_.fault_time);
    if (!is_copy) join(cores_[chunk.sender].sending, on_core);
    if (chunk.from == chunk.to) {
      join(memories_[chunk.to], bytes / p_.memory_rate);
      return end;
    }
    const std::array through_switch{2 * chunk.from, 2 * chunk.to + 1, no_id};
    const Id* first = chunk.path == nullptr ? through_switch.data() : chunk.path;
    const double on_wire = bytes / p_.link_rate;
    for (const Id* link = first; *link != no_id; ++link) {
      const double seconds = chunk.path == nullptr ? on_wire : on_wire / wiring_.links[*link];
      const bool of_node = chunk.is_last && (link == first || link[1] == no_id);
      join(links_[*link], seconds + (of_node ? chunk.cost.node : 0));
      if (wiring_.paired) join(links_[*link ^ 1], seconds * p_.two_way_cost);
    }
    return end;
  }

 private:
  struct Queue {
    double busy_from = 0;
    double busy_until = 0;

    /// What comes out of order, and is through before the queue got busy, does not wait.
    double join(double time, double seconds) {
      if (time + seconds < busy_from) return time + seconds;
      if (time > busy_until) busy_from = busy_until = time;
      return busy_until += seconds;
    }
  };
  struct Core {
    Queue receiving;
    Queue sending;
  };

  const Wiring& wiring_;
  const Parameters& p_;
  std::vector<Losses> losses_;
  std::vector<Core> cores_;
  std::vector<Queue> memories_;
  std::vector<Queue> links_;
};

}  // namespace a2av::model
