#pragma once

#include <map>
#include <span>
#include <vector>

#include "core/base/ids.hpp"

namespace a2av {

struct Trace;

/// `most` ÷ the mean of `count` that add up to `total`; 1 if that is 0.
double ratio_to_mean(Bytes most, Bytes total, std::size_t count);
/// Busiest ÷ mean over all `ranks`, at the `src` or the `dst` end. An empty pattern has 1.
double imbalance_of(std::span<const Cell> cells, Rank ranks, Rank Cell::*end);

/// Pattern ids by weight × bytes, then by id.
std::vector<Id> heaviest_first(const Trace& trace);

/// The share of the bytes that go to another rank; 0 if there are none.
double share_between_ranks(const Trace& trace);

/// The most other ranks that one sends to in a call.
Rank most_partners(const Trace& trace);

/// Σ pattern × weight, in world ranks.
std::vector<Cell> weighted_sum(const Trace& trace);

/// Whether every rank's host is known.
bool has_nodes(const Trace& trace);
/// Puts the ranks on hosts node0, node1, ..., filling each in turn.
void assume_packed_nodes(Trace& trace, Rank ranks_per_node);

/// Per rank. Empty unless `has_nodes`.
std::vector<HostId> recorded_hosts(const Trace& trace);

/// How many of the group's ranks each host has. Empty if `host_of_rank` is.
std::map<HostId, Rank> ranks_by_host(const Group& group, std::span<const HostId> host_of_rank);

struct Traffic {
  Bytes sent = 0;
  Bytes received = 0;
  Bytes off_node_sent = 0;
  Bytes off_node_received = 0;
};

/// Over the whole trace. The off-node bytes are 0 if `host_of_rank` is empty.
std::vector<Traffic> traffic_by_rank(const Trace& trace, std::span<const HostId> host_of_rank);

}  // namespace a2av
