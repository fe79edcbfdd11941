#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "model/platform/library.hpp"

namespace a2av::model {

/// Seconds, and bytes per second. The defaults are round figures for two-socket nodes on 100 Gbit/s
/// InfiniBand.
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
};

enum class Unit { seconds, bytes_per_s, share };

struct ParameterRow {
  std::string_view name;
  double Parameters::*field;
  Unit unit;
  std::string_view meaning;

  /// Makes it that many times as slow.
  void slow_down(Parameters& parameters, double factor) const {
    parameters.*field *= unit == Unit::bytes_per_s ? 1 / factor : factor;
    if (unit == Unit::share) parameters.*field = std::min(parameters.*field, 1.0);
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
});

/// Even two runs of one job on one cluster differ, so no prediction is taken to be closer than this.
inline constexpr double least_error = 0.05;

/// What a platform file holds.
struct ParameterSets {
  std::string name;  ///< where it came from, in a few words
  Parameters best{};
  std::vector<Parameters> alternatives{};  ///< that fit about as well, the furthest first
  double error = least_error;              ///< of the model itself, which widens every range

  /// Fixes something in every parameter set.
  template <class T>
  void set(T Parameters::*field, const T& value) {
    best.*field = value;
    for (Parameters& alternative : alternatives) alternative.*field = value;
  }
  /// The eager limit stays.
  void set_algorithm(Library library);
};

/// Of their numbers. Two predictions with the same have the same doubts.
std::uint64_t identity_of(const ParameterSets& platform);

/// The default parameters. Its alternatives are clusters whose cores are half, and twice, as fast, and
/// clusters where only a message that leaves its node costs more, or less.
ParameterSets usual_platform();

}  // namespace a2av::model
