// A real pattern at another imbalance.

#include <algorithm>
#include <cmath>
#include <queue>

#include "generators/families/imbalance.hpp"
#include "generators/transforms/variants.hpp"

namespace a2av {
namespace {

/// Imbalance X needs at least ranks / X senders. Where there are fewer, each missing one takes over a single
/// message from the sender that has most, which is the fewest moves that can do it.
void recruit_senders(Shape& shape, double imbalance) {
  std::vector<std::vector<Share*>> rows(shape.ranks);
  for (Share& share : shape.shares) rows[share.src].push_back(&share);
  Group idle;
  std::priority_queue<std::pair<std::size_t, Rank>> donors;
  for (Rank rank = 0; rank < shape.ranks; ++rank) {
    if (rows[rank].empty()) idle.push_back(rank);
    if (rows[rank].size() > 1) donors.emplace(rows[rank].size(), rank);
  }
  const auto needed = static_cast<std::size_t>(std::ceil(shape.ranks / imbalance / 1.002));
  const std::size_t missing = needed - std::min(needed, shape.ranks - idle.size());

  std::vector<Rank> moved_to(shape.ranks);
  std::vector<Share*> moving;
  while (moving.size() < missing && !donors.empty()) {
    const Rank donor = donors.top().second;
    donors.pop();
    // A moved message grows to a whole sender's load, so they go to as many different receivers as can be.
    const auto chosen = std::ranges::min_element(
        rows[donor], {}, [&](const Share* share) { return std::pair(moved_to[share->dst], -share->weight); });
    ++moved_to[moving.emplace_back(*chosen)->dst];
    rows[donor].erase(chosen);
    if (rows[donor].size() > 1) donors.emplace(rows[donor].size(), donor);
  }
  // The new senders are spread evenly over the idle ranks, in the order of the old ones.
  std::ranges::sort(moving);
  for (std::size_t i = 0; i < moving.size(); ++i) moving[i]->src = idle[i * idle.size() / moving.size()];
  sort_shares(shape);
}

bool has_skew(const Trace& trace, const Pattern& pattern) {
  return !pattern.cells.empty() && trace.group_of(pattern).size() > 1;
}

Shape shape_for(const Trace& trace, const Pattern& pattern, double imbalance, Side side) {
  Shape shape = shape_of(pattern.cells, static_cast<Rank>(trace.group_of(pattern).size()));
  if (side != Side::recv) recruit_senders(shape, imbalance);
  if (side == Side::send) return shape;
  transpose(shape);
  recruit_senders(shape, imbalance);
  transpose(shape);
  return shape;
}

/// What every pattern can reach.
ImbalanceRange common_range(const Trace& trace, Side side) {
  std::optional<ImbalanceRange> common;
  for (const Pattern& pattern : trace.patterns) {
    if (!has_skew(trace, pattern)) continue;
    const Bytes total = pattern.cells.bytes();
    const double low = imbalance_range(shape_for(trace, pattern, 1, side), total, side).low;
    const double high = imbalance_range(shape_for(trace, pattern, max_ranks, side), total, side).high;
    common = {std::max(low, common ? common->low : low), std::min(high, common ? common->high : high)};
  }
  return common.value_or(ImbalanceRange{});
}

}  // namespace

Trace with_skew(const Trace& trace, double imbalance, Side side) {
  require_in_range(imbalance, common_range(trace, side), "the patterns of this trace",
                   "--top leaves out the small ones");
  Trace variant =
      begin_variant(trace, fmt::format("imbalance {:g} ({})", imbalance, name_in(side_names, side)));
  for (Pattern& pattern : variant.patterns) {
    if (!has_skew(trace, pattern)) continue;
    pattern.cells = with_imbalance(shape_for(trace, pattern, imbalance, side), pattern.cells.bytes(),
                                   imbalance, side, true);
  }
  fit_forms(variant);
  return variant;
}

}  // namespace a2av
