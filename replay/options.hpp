#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "base/named.hpp"
#include "base/options.hpp"
#include "placement/flags.hpp"
#include "trace/trace.hpp"

namespace a2av::replay {

enum class ReplayMode { patterns, trace };
enum class Sync { clock, barrier };
enum class BufferState { reused, rewritten, cold, fresh, recorded };

inline constexpr auto mode_names =
    std::to_array<Named<ReplayMode>>({{"patterns", ReplayMode::patterns}, {"trace", ReplayMode::trace}});
inline constexpr auto sync_names =
    std::to_array<Named<Sync>>({{"clock", Sync::clock}, {"barrier", Sync::barrier}});
inline constexpr auto buffer_names = std::to_array<Named<BufferState>>({{"reused", BufferState::reused},
                                                                        {"rewritten", BufferState::rewritten},
                                                                        {"cold", BufferState::cold},
                                                                        {"fresh", BufferState::fresh},
                                                                        {"recorded", BufferState::recorded}});

struct Arrival {
  enum class Kind { together, recorded, late, random };
  Kind kind = Kind::together;
  Rank rank = 0;
  std::int64_t delay_ns = 0;
};

struct NamedArrival {
  std::string name;
  Arrival arrival{};

  bool operator==(const NamedArrival& other) const { return name == other.name; }
};

/// "together", "recorded", "late:RANK:TIME" or "random:TIME".
NamedArrival parse_arrival(std::string_view text);

struct Options {
  std::string command;
  std::string trace;
  std::string output;  ///< empty: a new folder named after the trace
  std::string label;
  bool force = false;
  ReplayMode mode = ReplayMode::patterns;
  bool rescale = false;
  std::optional<double> scale_bytes;
  double max_time_s = 60;
  std::optional<std::uint64_t> samples;
  std::optional<Sync> sync;
  std::vector<Id> exchanges{0};
  std::vector<std::string> placements{"launched"};
  std::vector<NamedArrival> arrivals;  ///< empty until the trace gives the default
  std::vector<BufferState> buffers;
  std::uint64_t seed = 1;
  bool explain = false;
  std::optional<FabricSource> fabric;
};

Usage replay_usage();
/// `words` starts with the program's name.
Options read_options(const Arguments& arguments, std::span<const std::string> words);

bool uses_open_mpi_algorithms(const Options& options);

/// One combination of the lists in the options.
struct Setting {
  Id exchange = 0;
  Arrival arrival;
  BufferState buffers = BufferState::rewritten;
  Id staging = 0;
};

}  // namespace a2av::replay
