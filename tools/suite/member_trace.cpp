#include "tools/suite/member_trace.hpp"

#include <algorithm>
#include <numeric>

#include "core/trace/file/shipped.hpp"
#include "generators/families/families.hpp"
#include "generators/transforms/sweep.hpp"

namespace a2av::suite {
namespace {

/// Past this, a rank keeps a share of its partners, so that a trace grows with the ranks and not their
/// square.
constexpr Rank max_partners = 1024;

Trace fitted(const Kit& kit, const Member& member, Rank ranks) {
  std::vector<Trace> traces;
  std::vector<Rank> sizes;
  for (const MemberFile& file : member.files) sizes.push_back(traces.emplace_back(kit.trace_of(file)).ranks);
  // Scores compare results of any release, so a member of one size is fitted as it always was.
  return fitted_to(traces[nearest_size(sizes, ranks)],
                   {.ranks = ranks, .keep = member.keep, .by_kind = sizes.size() > 1});
}

Trace generated(const Synthetic& synthetic, Rank ranks, std::span<const Rank> ranks_by_host) {
  const Family* family = &row_named(families(), synthetic.family);
  if (ranks == 1) family = &row_named(families(), "uniform");
  Recipe recipe{ranks};
  recipe.skew = synthetic.skew.value_or(1);
  Rank partners = std::min(ranks, max_partners);
  if (family->by_node) {
    if (const auto [least, most] = std::ranges::minmax(ranks_by_host); least == most && most < ranks)
      recipe.ranks_per_node = most;
    partners = node_size(recipe);
  }
  recipe.density = std::min(1.0, static_cast<double>(max_partners) / ranks);
  recipe.bytes = std::clamp<Bytes>(synthetic.rank_bytes / partners, 1, synthetic.message_bytes);
  if (synthetic.imbalances.empty() || ranks == 1) return generate(*family, recipe);

  // At an imbalance of `ranks`, one rank would send everything.
  std::vector<double> imbalances = synthetic.imbalances;
  std::erase_if(imbalances, [&](double imbalance) { return !(imbalance < ranks); });
  if (imbalances.empty()) fail("none of its imbalances is below the number of ranks");
  recipe.peak_imbalance = std::ranges::max(imbalances);
  return sweep({{"imbalance", imbalances}}, [&](const Point& point) {
    recipe.imbalance = point.at("imbalance");
    return generate(*family, recipe);
  });
}

}  // namespace

Trace member_trace(const Kit& kit, const Member& member, std::span<const Rank> ranks_by_host) {
  const Rank ranks = std::accumulate(ranks_by_host.begin(), ranks_by_host.end(), Rank{0});
  return member.synthetic ? generated(*member.synthetic, ranks, ranks_by_host) : fitted(kit, member, ranks);
}

}  // namespace a2av::suite
