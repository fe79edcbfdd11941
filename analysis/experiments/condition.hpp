#pragma once

#include <array>
#include <string>
#include <string_view>

#include "core/base/ids.hpp"
#include "core/base/named.hpp"

namespace a2av {

enum class BufferState { reused, rewritten, cold, fresh, recorded };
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

/// What --explain sends in place of the trace's own bytes.
enum class TrafficPart { whole, contiguous, balanced, even_links, on_node, off_node, empty };
inline constexpr auto traffic_names =
    std::to_array<Named<TrafficPart>>({{"whole", TrafficPart::whole},
                                       {"contiguous", TrafficPart::contiguous},
                                       {"balanced", TrafficPart::balanced},
                                       {"even-links", TrafficPart::even_links},
                                       {"on-node", TrafficPart::on_node},
                                       {"off-node", TrafficPart::off_node},
                                       {"empty", TrafficPart::empty}});

/// One way to make the trace's calls. A replay measures every kind of call under each of its conditions.
struct Condition {
  Id exchange = 0;   ///< in the catalogue
  Id placement = 0;  ///< in the design
  Arrival arrival{};
  BufferState buffers = BufferState::rewritten;
  TrafficPart traffic = TrafficPart::whole;
  Id plan = 0;         ///< conditions with the same placement and traffic share their plans
  Id against = no_id;  ///< under --explain, the condition that it is set beside

  /// A part of the traffic cannot change when the ranks arrive, so only its transfer tells anything.
  [[nodiscard]] bool is_part() const { return traffic >= TrafficPart::on_node; }
};

}  // namespace a2av
