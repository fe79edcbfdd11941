#pragma once

#include <array>
#include <span>

#include "analysis/explanation.hpp"
#include "base/named.hpp"
#include "trace/trace.hpp"

namespace a2av::replay {

/// What --explain sends in place of the trace's own bytes.
enum class Part { whole, balanced, even_links, on_node, off_node, empty };
inline constexpr auto part_names = std::to_array<Named<Part>>({{"whole", Part::whole},
                                                               {"balanced", Part::balanced},
                                                               {"even-links", Part::even_links},
                                                               {"on-node", Part::on_node},
                                                               {"off-node", Part::off_node},
                                                               {"empty", Part::empty}});

/// The same calls and timings with other matrices. `even_links` takes from a slow host's off-node messages
/// as much as its link falls short, so that they last as long as on a sound one.
Trace with_part(const Trace& trace, Part part, std::span<const Id> host_of_rank,
                std::span<const HostRates> shortfalls);

}  // namespace a2av::replay
