#pragma once

#include <span>
#include <vector>

#include "exchange/call.hpp"

// Point-to-point exchanges are worked out beforehand, without MPI, and methods/scheduled.cpp runs them all.

namespace a2av::exchange {

enum class Area { send, receive, scratch };

struct Place {
  Area area = Area::scratch;
  Bytes offset = 0;
};

struct Copy {
  Place from;
  Place to;
  Bytes bytes = 0;
};

struct Wire {
  Rank peer = 0;
  Place place;
  Bytes bytes = 0;
};

/// Its copies are made, then its messages move together. Those between two ranks match in order.
struct Stage {
  std::vector<Copy> copies{};
  std::vector<Wire> receives{};
  std::vector<Wire> sends{};
  Rank step = 0;  ///< of a stepped schedule, which leaves out the steps that have no bytes
  /// It waits for its sends alone. Receives, which only the first stage then has, stay open until the last.
  bool leaves_receives = false;
};

/// What one rank does in one call.
struct Schedule {
  std::vector<Stage> stages;
  Bytes scratch_bytes = 0;
};

/// Which of a communicator's ranks share a node.
class Nodes {
 public:
  /// Per rank, a number that is equal for the ranks of one node.
  explicit Nodes(std::span<const std::uint64_t> node_of_rank);

  /// The lowest rank on its node.
  [[nodiscard]] Rank leader_of(Rank rank) const { return members_[node_[rank]][0]; }
  /// The rank on the node of `other` that has the same slot. A smaller node's slots go round.
  [[nodiscard]] Rank counterpart(Rank rank, Rank other) const {
    const std::vector<Rank>& there = members_[node_[other]];
    return there[slot_[rank] % there.size()];
  }

 private:
  std::vector<Id> node_;
  std::vector<Rank> slot_;
  std::vector<std::vector<Rank>> members_;
};

/// A communicator, as one of its ranks sees it.
struct Members {
  Rank own = 0;
  Rank size = 0;
  const Nodes* nodes = nullptr;  ///< only for exchanges that ask for them
};

/// The copy of a rank's message to itself, if it has one.
std::vector<Copy> copy_to_self(const Members& members, const Call& call);

// Direct exchanges: every message goes straight to its receiver.

using MakeSchedule = Schedule(const Members&, const Call&);
MakeSchedule sparse_schedule, pairwise_schedule;

/// Posts all receives, and then sends `window` non-empty messages at a time, in the order of
/// `stepped_schedule`. Receives cannot go in such lots too: a lot might wait for a send whose receiver waits
/// for an earlier lot.
Schedule windowed_schedule(const Members& members, const Call& call, Rank window);

/// At distance d a rank sends to the rank d above it, and receives from the one d below. So no rank is
/// everybody's first partner. It takes a window of distances in each step, from 0.
struct Steps {
  Rank window = 1;
  bool downwards = false;  ///< above and below change places
};
Schedule stepped_schedule(const Members& members, const Call& call, Steps steps);

// Forwarding exchanges: messages travel in bundles, by way of other ranks. Such an exchange is just its
// route.

struct Hop {
  Id stage = 0;
  Rank to = 0;
};

/// The hops from `src` to another rank `dst`, in rising stages. None if the message goes directly, on its
/// own.
using Route = std::vector<Hop>(const Members&, Rank src, Rank dst);
Route bruck_route, node_route, two_level_route;

/// `relayed` are the messages of other ranks whose route leads through this one.
Schedule forwarding_schedule(Route& route, const Members& members, const Call& call,
                             std::span<const Cell> relayed);

}  // namespace a2av::exchange
