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
  bool by_kind = true;  ///< a halo, an overlay and an MPI_Alltoall each stay what they are
};

/// The old and the new ranks each tile the same line or grid. A message is shared out among the new pairs
/// in proportion to how much their tiles overlap its sender's and its receiver's.
Trace rescaled(const Trace& trace, Rescaling rescaling);
/// The same, but ranks that merge do not come to send most of their bytes to themselves.
Trace fitted_to(const Trace& trace, const Rescaling& rescaling);

}  // namespace a2av
