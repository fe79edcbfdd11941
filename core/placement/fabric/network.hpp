#pragma once

#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/placement/fabric/fabric.hpp"

namespace a2av {

/// One direction of a link: twice the link's number, plus 1 if it runs from `to` to `from`.
using Way = Id;

/// A job's hosts on a fabric, and the shortest paths between them. Hosts do not forward.
class Network {
 public:
  static constexpr Id unreachable = UINT16_MAX;

  /// The part of a message's bytes that takes a way.
  struct Share {
    Way way = 0;
    double part = 0;
  };

  /// Hosts are found by name. Those of a shape are taken in order.
  Network(Fabric fabric, std::span<const std::string> hosts);

  [[nodiscard]] const Fabric& fabric() const { return fabric_; }
  /// Hosts that the map lacks or does not connect. Their bytes load no link.
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

  /// What a byte on this way counts as: more on a link that is slower than the fastest host's.
  [[nodiscard]] double cost_of(Way way) const { return host_rate_ / fabric_.links[way / 2].rate; }

  /// Grows with the work of finding routes that were not known.
  [[nodiscard]] double effort() const { return effort_; }

  /// The number of links between two different hosts, or `unreachable`.
  Id hops(Id from, Id to);
  /// Each switch divides the bytes among its shortest ways on, by their rates. Valid until the next call.
  std::span<const Share> route(Id from, Id to);
  /// One shortest path, chosen by the destination as static routing does.
  std::vector<Way> path(Id from, Id to);

 private:
  /// A host with one link, to a switch, shares its routes with that switch's other hosts.
  struct Anchor {
    Id device = no_id;
    Way up = no_id;
  };

  [[nodiscard]] Id end_of(Way way) const;
  const std::vector<std::uint16_t>& distances_to(Id device);
  std::vector<Way> ways_on(Id device, Id destination);
  const std::vector<Share>& between(Id from, Id to);
  void add_warnings(std::span<const std::string> hosts);

  Fabric fabric_;
  std::vector<std::vector<Way>> ways_from_;
  std::vector<Id> devices_;
  std::vector<Anchor> anchors_;
  double host_rate_ = 0;
  double effort_ = 0;
  std::vector<std::string> warnings_;
  std::unordered_map<Id, std::vector<std::uint16_t>> distances_;
  std::unordered_map<std::uint64_t, std::vector<Share>> routes_;
  std::size_t cached_shares_ = 0;
  std::vector<Share> route_;
};

}  // namespace a2av
