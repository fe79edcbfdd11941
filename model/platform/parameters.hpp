#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <vector>

#include "model/platform/library.hpp"
#include "model/platform/size_factors.hpp"

namespace a2av::model {

/// Seconds, and bytes per second. The defaults are round figures for two-socket nodes on 100 Gbit/s
/// InfiniBand. Those from `node_message_time` on are from published machines (docs/method.md).
struct Parameters {
  Library library{};
  double call_time = 1e-6;
  double message_time = 0.15e-6;
  double on_node_latency = 0.5e-6;
  double off_node_latency = 1.5e-6;
  double fault_time = 1e-6;
  double copy_rate = 5e9;
  double on_node_rate = 4e9;
  double off_node_rate = 6e9;
  double link_rate = 12.5e9;
  double memory_rate = 80e9;
  double two_way_cost = 0.01;
  double node_message_time = 30e-9;
  double link_loss = 0.06;
  double message_loss = 0.17;
  double further_link_loss = 0.06;
  double further_message_loss = 0.17;
  double crowding_time = 0.5e-6;
  double collective_factor = 1;
  Rank measured_nodes = 2;  ///< the further losses begin there

  SizeFactors on_node_factors{};
  SizeFactors off_node_factors{};
  std::map<std::string, SizeFactors> function_factors{};  ///< by names such as "allreduce"

  /// On what its algorithm gives for a collective other than MPI_Alltoallv.
  [[nodiscard]] double factor_on(const std::string& function, Bytes bytes, Id nodes) const;
  [[nodiscard]] double doublings_beyond(double nodes) const {
    return std::max(0.0, std::log2(nodes / measured_nodes));
  }
};

/// "allreduce"
std::string short_name(RestFunction function);

enum class Unit { seconds, bytes_per_s, share };

/// Which inputs can tell a parameter.
enum class Told { by_any, by_tables, by_none };

struct ParameterRow {
  std::string_view name;
  double Parameters::*field;
  Unit unit;
  std::string_view meaning;
  Told told = Told::by_any;
  /// For the others: the factors between which the published machines lie.
  double least = 1;
  double most = 1;

  /// Makes it that many times as slow.
  void slow_down(Parameters& parameters, double factor) const {
    parameters.*field *= unit == Unit::bytes_per_s ? 1 / factor : factor;
    if (field == &Parameters::two_way_cost) parameters.*field = std::min(parameters.*field, 1.0);
  }
  /// "1.50 us", "12.5 GB/s" or "1%"
  [[nodiscard]] std::string text(double value) const;
};

inline constexpr auto parameter_table = std::to_array<ParameterRow>({
    {"call_time", &Parameters::call_time, Unit::seconds, "a call, before its first message"},
    {"message_time", &Parameters::message_time, Unit::seconds,
     "a core, for each message that it sends or receives"},
    {"on_node_latency", &Parameters::on_node_latency, Unit::seconds, "an empty message within a node"},
    {"off_node_latency", &Parameters::off_node_latency, Unit::seconds, "an empty message through one switch"},
    {"fault_time", &Parameters::fault_time, Unit::seconds, "a page fault"},
    {"copy_rate", &Parameters::copy_rate, Unit::bytes_per_s, "a core, copying to itself"},
    {"on_node_rate", &Parameters::on_node_rate, Unit::bytes_per_s, "a core, with ranks of its node"},
    {"off_node_rate", &Parameters::off_node_rate, Unit::bytes_per_s, "a core, with other nodes"},
    {"link_rate", &Parameters::link_rate, Unit::bytes_per_s, "a node's link, in each direction"},
    {"memory_rate", &Parameters::memory_rate, Unit::bytes_per_s, "all copying within a node"},
    {"two_way_cost", &Parameters::two_way_cost, Unit::share,
     "what traffic takes of a link's other direction"},
    {"node_message_time", &Parameters::node_message_time, Unit::seconds, "a node's link, for each message"},
    {"link_loss", &Parameters::link_loss, Unit::share,
     "added to bytes, when the nodes that one sends to double", Told::by_tables},
    {"message_loss", &Parameters::message_loss, Unit::share,
     "added to a message, when a rank's partners double", Told::by_tables},
    {"further_link_loss", &Parameters::further_link_loss, Unit::share, "the first, beyond the measured nodes",
     Told::by_none, 0.1, 5},
    {"further_message_loss", &Parameters::further_message_loss, Unit::share, "the second, likewise",
     Told::by_none, 0.02, 9},
    {"crowding_time", &Parameters::crowding_time, Unit::seconds,
     "a message, if its node has thousands under way", Told::by_tables, 0.001, 3},
    {"collective_factor", &Parameters::collective_factor, Unit::share,
     "other collectives, over what their algorithms give", Told::by_none, 0.5, 2},
});

/// Even two runs of one job on one cluster differ, so no prediction is taken to be closer than this.
inline constexpr double least_error = 0.05;

/// What a platform file holds.
struct ParameterSets {
  std::string name;  ///< where it came from, in a few words
  Parameters best{};
  std::vector<Parameters> alternatives{};  ///< that fit about as well, the furthest first
  double error = least_error;              ///< of the model itself, which widens every range
  Rank ranks_per_node = 0;                 ///< if the cluster has its own

  /// Fixes something in every parameter set.
  template <class T>
  void set(T Parameters::*field, const T& value) {
    best.*field = value;
    for (Parameters& alternative : alternatives) alternative.*field = value;
  }
  /// The eager limits stay.
  void set_algorithm(Library library);
  /// The error grows with the distance from what was measured.
  [[nodiscard]] double error_on(std::size_t nodes) const;
};

/// Of their numbers. Two predictions with the same have the same doubts.
std::uint64_t identity_of(const ParameterSets& platform);

/// The default parameters. Its alternatives are clusters whose cores are half, and twice, as fast, and
/// clusters where only a message that leaves its node costs more, or less.
ParameterSets usual_platform();

}  // namespace a2av::model
