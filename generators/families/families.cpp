#include "generators/families/families.hpp"

#include "core/base/units.hpp"
#include "core/trace/builder.hpp"
#include "core/trace/traffic.hpp"
#include "generators/families/imbalance.hpp"

namespace a2av {

std::span<const Family> families() {
  constexpr std::string_view up_to_ranks = "1 to ranks";
  constexpr std::string_view from_active = "ranks/active to ranks";
  constexpr std::string_view more_active = "--active sets the low end";
  constexpr std::string_view fewer_hot = "--hot sets the high end";
  static constexpr auto table = std::to_array<Family>({
      {"uniform", "every cell equal: the matrix of OSU's benchmark", uniform_shape, "density", "1",
       "hotspot and zipf have a range", true},
      {"random", "sizes from a uniform, normal or log-normal distribution", random_shape,
       "density distribution spread", up_to_ranks},
      {"hotspot", "a few ranks carry more; all cells non-empty", hotspot_shape, "density hot",
       "1 to ranks/hot", fewer_hot},
      {"zipf", "rank loads on a power law; all cells non-empty", zipf_shape, "density skew", up_to_ranks},
      {"bimodal", "a mix of light and heavy ranks", bimodal_shape, "density hot", "1 to ranks/hot",
       fewer_hot},
      {"fan-out", "few to many", fan_out_shape, "density active", from_active, more_active},
      {"fan-in", "many to few", fan_in_shape, "density active", up_to_ranks, more_active},
      {"subset", "only some ranks or nodes take part", subset_shape,
       "density active active-nodes ranks-per-node", from_active, more_active},
      {"permutation", "one partner each", permutation_shape, "", up_to_ranks},
      {"stencil", "neighbours on a periodic 1-, 2- or 3-D grid", stencil_shape, "grid dimensions",
       up_to_ranks},
      {.name = "experts",
       .description = "tokens routed to their top-k experts, and the transposed return",
       .shape = experts_shape,
       .flags = "experts top-k tokens skew loads moving-hot",
       .imbalance = up_to_ranks,
       .returns = true},
      {.name = "node-balanced",
       .description = "two nodes' worth of senders, spread over all nodes",
       .shape = node_balanced_shape,
       .flags = "ranks-per-node",
       .imbalance = "nodes/2 to ranks",
       .by_node = true},
      {.name = "node-unbalanced",
       .description = "the same bytes and senders, crowded onto two nodes",
       .shape = node_unbalanced_shape,
       .flags = "ranks-per-node",
       .imbalance = "nodes/2 to ranks",
       .by_node = true},
  });
  return table;
}

namespace {

std::vector<Cell> matrix_of(const Family& family, const Recipe& recipe) {
  Random random(recipe.seed);
  Shape shape = family.shape(recipe, random);
  const Bytes total = multiply_bytes(recipe.bytes, shape.shares.size());
  if (recipe.imbalance) {
    ImbalanceRange range = imbalance_range(shape, total, recipe.side);
    if (family.fixed_sizes) range.high = range.low;
    require_in_range(*recipe.imbalance, range,
                     fmt::format("{} on {}", family.name, count_of(recipe.ranks, "rank")), family.remedy);
  }
  return recipe.imbalance && !family.fixed_sizes
             ? with_imbalance(std::move(shape), total, *recipe.imbalance, recipe.side, false)
             : to_cells(shape, total);
}

}  // namespace

Trace generate(const Family& family, Recipe recipe) {
  const std::uint64_t calls = recipe.moving * std::max<std::size_t>(recipe.loads.size(), 1);
  if (calls > 1 && static_cast<double>(calls) * static_cast<double>(recipe.tokens) * recipe.ranks > max_cells)
    fail_usage("calls x ranks x tokens is past the limit of 1,000,000,000; use fewer --tokens");
  std::vector<std::vector<Cell>> matrices;
  for (recipe.call = 0; recipe.call < calls; ++recipe.call) {
    matrices.push_back(matrix_of(family, recipe));
    if (family.returns) matrices.push_back(transposed(matrices.back()));
  }
  Trace trace = trace_of_matrices(recipe.ranks, std::move(matrices));
  trace.provenance = {{"source", fmt::format("generated: {}", family.name)}};
  if (family.by_node || recipe.ranks_per_node) assume_packed_nodes(trace, node_size(recipe));
  return trace;
}

}  // namespace a2av
