#pragma once

#include <array>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "trace/trace.hpp"

namespace a2av {

/// Busiest ÷ mean over all `ranks`, at the `src` or the `dst` end. An empty pattern has 1.
double imbalance_of(std::span<const Cell> cells, Rank ranks, Rank Cell::*end);

/// Pattern ids by weight × bytes, then by id.
std::vector<Id> heaviest_first(const Trace& trace);

/// Σ pattern × weight, in world ranks.
std::vector<Cell> weighted_sum(const Trace& trace);

/// Whether every rank's host is known.
bool has_nodes(const Trace& trace);
/// Puts the ranks on hosts node0, node1, ..., filling each in turn.
void assume_packed_nodes(Trace& trace, Rank ranks_per_node);

struct Spread {
  double min = 0;
  double median = 0;
  double max = 0;
};

struct NodeMetrics {
  Rank nodes = 0;
  Rank idle_nodes = 0;
  Bytes on_node = 0;  ///< between different ranks
  Bytes off_node = 0;
  double imbalance = 1;
};

struct PatternMetrics {
  Rank ranks = 0;
  Bytes bytes = 0;
  std::uint64_t messages = 0;
  Rank senders = 0;
  Rank receivers = 0;
  Rank idle_ranks = 0;
  double send_imbalance = 1;
  double recv_imbalance = 1;
  double sparsity = 1;  ///< the share of cells that are empty
  Spread message_bytes;
  Spread send_peers;  ///< over the senders
  Spread recv_peers;  ///< over the receivers
  Bytes to_self = 0;
  std::optional<NodeMetrics> nodes;
  std::string_view
      shape;  ///< empty, self-only, one-to-many, few-to-many, many-to-one, many-to-few, sparse or dense
};

/// Takes time in proportion to the cells, however many ranks are idle.
std::vector<PatternMetrics> pattern_metrics(const Trace& trace);

struct Traffic {
  Bytes sent = 0;
  Bytes received = 0;
  Bytes off_node_sent = 0;
  Bytes off_node_received = 0;
};

/// Over the whole trace. The off-node bytes are 0 without `has_nodes`.
std::vector<Traffic> traffic_by_rank(const Trace& trace);
std::vector<Traffic> traffic_by_host(const Trace& trace);

}  // namespace a2av
