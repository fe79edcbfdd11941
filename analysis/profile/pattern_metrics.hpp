#pragma once

#include <array>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/trace/traffic.hpp"

namespace a2av {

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

}  // namespace a2av
