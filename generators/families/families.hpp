#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/base/random.hpp"
#include "core/trace/trace.hpp"
#include "generators/families/shape.hpp"

namespace a2av {

enum class Distribution { uniform, normal, lognormal };
inline constexpr auto distribution_names =
    std::to_array<Named<Distribution>>({{"uniform", Distribution::uniform},
                                        {"normal", Distribution::normal},
                                        {"lognormal", Distribution::lognormal},
                                        {"log-normal", Distribution::lognormal}});

/// What a user asks of a family. Each reads only the fields that its row of the table lists.
struct Recipe {
  Rank ranks = 0;
  Bytes bytes = 64 << 10;  ///< the mean non-empty message
  std::optional<double> imbalance{};
  /// The largest imbalance of the sweep that this is part of, so that all its points pick the same hot ranks.
  double peak_imbalance = 1;
  Side side = Side::send;
  double density = 1;
  std::uint64_t seed = 1;

  Distribution distribution = Distribution::uniform;
  double spread = 0.5;
  std::optional<Rank> hot{};
  std::optional<Rank> active{};
  std::optional<Rank> active_nodes{};
  std::optional<Rank> ranks_per_node{};
  std::vector<Rank> grid{};
  std::optional<std::size_t> dimensions{};
  std::optional<Rank> experts{};
  std::optional<Rank> top_k{};
  std::uint64_t tokens = 1024;
  std::optional<double> skew{};              ///< by default the family's
  std::vector<std::vector<double>> loads{};  ///< of the experts, for a call each
  std::uint64_t moving = 1;                  ///< calls, in each of which another expert is the hottest
  std::uint64_t call = 0;                    ///< which of all those is being made
};

using MakeShape = Shape(const Recipe&, Random&);

MakeShape uniform_shape, random_shape, hotspot_shape, zipf_shape, bimodal_shape, fan_out_shape, fan_in_shape,
    subset_shape;
MakeShape permutation_shape, stencil_shape, experts_shape, node_balanced_shape, node_unbalanced_shape;

/// `--ranks-per-node`, or else what gives four nodes, two, or one per rank.
Rank node_size(const Recipe& recipe);

struct Family {
  std::string_view name;
  std::string_view description;
  MakeShape* shape;
  std::string_view flags;      ///< those of its own, separated by spaces
  std::string_view imbalance;  ///< its range in words, for --list
  std::string_view remedy{};   ///< how to change that range
  bool fixed_sizes = false;    ///< no imbalance can be asked of it but its own
  bool returns = false;        ///< its transpose follows it
  bool by_node = false;        ///< it is defined on nodes, which its trace then names
};

std::span<const Family> families();

Trace generate(const Family& family, Recipe recipe);

}  // namespace a2av
