#pragma once

#include <array>

#include "core/base/named.hpp"
#include "core/trace/trace.hpp"
#include "generators/grid.hpp"

namespace a2av {

enum class Keep { total, per_rank };
inline constexpr auto keep_names =
    std::to_array<Named<Keep>>({{"total", Keep::total}, {"per-rank", Keep::per_rank}});

struct Rescaling {
  Rank ranks = 0;
  Keep keep = Keep::total;
  Grid from{};          ///< empty: the trace's own grid, or else its ranks in a line
  Grid to{};            ///< empty: the one most like `from`
  bool overlay = true;  ///< on more ranks, a sparse pattern stays sparse; see overlay.hpp
};

/// The old and the new ranks each tile the same line or grid. A message is shared out among the new pairs
/// in proportion to how much their tiles overlap its sender's and its receiver's.
Trace rescaled(const Trace& trace, Rescaling rescaling);

}  // namespace a2av
