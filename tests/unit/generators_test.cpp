#include <map>
#include <set>

#include "analysis/profile/pattern_metrics.hpp"
#include "core/base/units.hpp"
#include "core/trace/builder.hpp"
#include "core/trace/file/trace_file.hpp"
#include "core/trace/traffic.hpp"
#include "core/trace/validate.hpp"
#include "generators/families/families.hpp"
#include "generators/families/imbalance.hpp"
#include "generators/transforms/rescale.hpp"
#include "generators/transforms/variants.hpp"
#include "tests/unit/support.hpp"

using namespace a2av;
using namespace a2av::testing;

namespace {

Trace shipped(const std::string& name) { return read_trace(SOURCE_DIR "/patterns/" + name + ".a2av"); }

/// Worked out here, so that the generators are not judged by their own measure.
double busiest_over_mean(const std::vector<Cell>& cells, std::size_t ranks, Rank Cell::*end) {
  std::map<Rank, double> loads;
  double most = 0;
  double all = 0;
  for (const Cell& cell : cells) {
    most = std::max(most, loads[cell.*end] += static_cast<double>(cell.bytes));
    all += static_cast<double>(cell.bytes);
  }
  return most * static_cast<double>(ranks) / all;
}

bool has_imbalance(const std::vector<Cell>& cells, std::size_t ranks, double imbalance, Side side) {
  return (side == Side::recv || near(busiest_over_mean(cells, ranks, &Cell::src), imbalance, 0.01)) &&
         (side == Side::send || near(busiest_over_mean(cells, ranks, &Cell::dst), imbalance, 0.01));
}

Recipe draw_recipe(const Family& family) {
  const std::vector<Rank> counts{1, 2, 3, 4, 5, 7, 8, 12, 13, 16, 31, 64};
  Recipe recipe{counts[draw(family.by_node ? 1 : 0, counts.size() - 1)],
                draw(1000, Bytes{1} << draw(10, 40))};
  recipe.side = side_names[draw(0, 2)].value;
  recipe.seed = draw(0, 1000);
  recipe.distribution = distribution_names[draw(0, 2)].value;
  recipe.dimensions = draw(1, 3);
  if (contains(std::string(family.flags), "density") && recipe.ranks > 4 && draw(0, 1) == 1)
    recipe.density = static_cast<double>(draw(25, 99)) / 100;
  return recipe;
}

/// The range as a refusal states it to the user.
std::optional<ImbalanceRange> stated_range(const Family& family, Recipe recipe) {
  recipe.imbalance = 1e9;
  const std::string message = error_of([&] { generate(family, recipe); });
  if (!contains(message, "can have from ")) return std::nullopt;
  const auto parts = words(std::string_view(message).substr(message.find("can have from ")), " ;");
  return ImbalanceRange{parse_number(parts[3]), parse_number(parts[5])};
}

Bytes misplaced(const Trace& a, const Trace& b) {
  Bytes twice = 0;
  for (Id call = 0; call < a.calls.size(); ++call) {
    std::map<std::pair<Rank, Rank>, std::int64_t> difference;
    for (const Cell& cell : a.patterns[a.calls[call].pattern].cells)
      difference[{cell.src, cell.dst}] += static_cast<std::int64_t>(cell.bytes);
    for (const Cell& cell : b.patterns[b.calls[call].pattern].cells)
      difference[{cell.src, cell.dst}] -= static_cast<std::int64_t>(cell.bytes);
    for (const auto& [pair, bytes] : difference) twice += static_cast<Bytes>(std::abs(bytes));
  }
  return twice / 2;
}

}  // namespace

TEST_CASE("every family meets any request in the range that it states") {
  for (const Family& family : families()) {
    INFO(family.name);
    CHECK(holds([&]() -> std::string {
      Recipe recipe = draw_recipe(family);
      const Trace natural = generate(family, recipe);
      const Bytes total = recipe.bytes * natural.patterns[0].cells.size();
      if (natural.patterns[0].cells.bytes() != total) return "its own total is off";
      const auto range = stated_range(family, recipe);
      if (!range) return recipe.side == Side::both ? "" : "it states no range";
      recipe.imbalance =
          range->low +
          (range->high - range->low) * std::clamp((static_cast<double>(draw(0, 120)) - 10) / 100, 0.0, 1.0);
      const std::string request = fmt::format(
          "{} ranks, density {}, side {}, imbalance {} in {} to {}: ", recipe.ranks, recipe.density,
          name_in(side_names, recipe.side), *recipe.imbalance, range->low, range->high);
      Trace trace;
      if (const std::string error = error_of([&] { validate(trace = generate(family, recipe)); });
          error != "no error")
        return request + error;
      const std::vector<Cell>& cells = trace.patterns[0].cells;
      if (bytes_of(cells) != total || cells.size() != natural.patterns[0].cells.size())
        return request + "the total or the pairs changed";
      return has_imbalance(cells, recipe.ranks, *recipe.imbalance, recipe.side) ? "" : request + "missed";
    }));
  }
}

TEST_CASE("the families have their shapes") {
  const auto metrics = [](const char* name, Recipe recipe) {
    return pattern_metrics(generate(row_named(families(), name), recipe));
  };
  for (const char* name : {"uniform", "random", "hotspot", "zipf", "bimodal"})
    CHECK(metrics(name, {13})[0].messages == 169);
  CHECK(metrics("uniform", {8, 100})[0].message_bytes.max == 100);
  CHECK(metrics("uniform", {.ranks = 20, .density = 0.25})[0].recv_peers.max == 5);
  CHECK(metrics("fan-out", {8})[0].shape == "one-to-many");
  CHECK(metrics("fan-in", {64})[0].receivers == 8);
  CHECK(metrics("subset", {.ranks = 16, .active_nodes = 1, .ranks_per_node = 4})[0].nodes->idle_nodes == 3);
  CHECK(
      (metrics("permutation", {13})[0].recv_peers.max == 1 && metrics("permutation", {13})[0].to_self == 0));
  CHECK(metrics("stencil", {.ranks = 27, .dimensions = 3})[0].messages == 27 * 6);
  CHECK(metrics("experts", {16})[0].recv_imbalance > 2);
  CHECK(metrics("experts", {16})[0].recv_imbalance == metrics("experts", {16})[1].send_imbalance);
  for (const Rank nodes : {3U, 4U, 5U, 8U}) {
    const Recipe recipe{.ranks = nodes * 60, .ranks_per_node = 60};
    const PatternMetrics balanced = metrics("node-balanced", recipe)[0];
    const PatternMetrics crowded = metrics("node-unbalanced", recipe)[0];
    CHECK(balanced.senders == crowded.senders);
    CHECK(balanced.nodes->off_node == crowded.nodes->off_node);
    CHECK(near(balanced.nodes->imbalance, 1, 0.02));
    CHECK(near(crowded.nodes->imbalance, nodes / 2.0));
  }
}

TEST_CASE("the node families are the challenge's matrices, and are shipped") {
  using Blocks = std::vector<std::array<Rank, 4>>;
  for (const auto& [name, blocks] :
       std::map<std::string, Blocks>{{"node-unbalanced", {{0, 39, 40, 79}, {40, 79, 0, 39}}},
                                     {"node-balanced",
                                      {{0, 19, 40, 59},
                                       {0, 19, 80, 99},
                                       {40, 59, 100, 139},
                                       {80, 99, 140, 159},
                                       {80, 99, 0, 19},
                                       {120, 139, 20, 39},
                                       {120, 139, 60, 79}}}}) {
    std::vector<Cell> cells;
    for (const auto& block : blocks) {
      for (Rank src = block[0]; src <= block[1]; ++src) {
        for (Rank dst = block[2]; dst <= block[3]; ++dst) cells.push_back({src, dst, 1 << 20});
      }
    }
    normalise(cells);
    CHECK(generate(row_named(families(), name), {.ranks = 160, .bytes = 1 << 20, .ranks_per_node = 40})
              .patterns[0]
              .cells == cells);
    CHECK(shipped(name + "-160").patterns[0].cells == cells);
  }
}

TEST_CASE("a seed gives one matrix everywhere") {
  std::uint64_t hash = 0;
  for (const Family& family : families()) {
    Recipe recipe{.ranks = 24, .bytes = 54321, .seed = 7, .distribution = Distribution::lognormal};
    if (!family.fixed_sizes) recipe.imbalance = 9;
    recipe.skew = 1;
    hash = hash * 31 + trace_identity(generate(family, recipe));
  }
  CHECK(hash == 0xbe200185f67f843c);  // as GCC and Clang both give it
  CHECK(generate(families()[1], {.ranks = 4, .seed = 1}) != generate(families()[1], {.ranks = 4, .seed = 2}));
}

TEST_CASE("variants keep totals, calls and origins") {
  CHECK(holds([]() -> std::string {
    const Trace trace = draw_trace();
    const auto ranks = static_cast<Rank>(draw(1, 23));
    const Balance balance = balance_names[draw(0, 2)].value;
    const Trace balanced = with_balance(trace, balance);
    for (const Trace& variant :
         {rescaled(trace, {ranks}), balanced, with_transposed(rescaled(balanced, {ranks}))}) {
      validate(variant);
      if (variant.calls != trace.calls) return "the calls changed";
      for (Id id = 0; id < trace.patterns.size(); ++id) {
        if (variant.patterns[id].cells.bytes() != trace.patterns[id].cells.bytes()) return "a total changed";
        if (variant.patterns[id].origin != Origin{id, pattern_identities(trace)[id]})
          return "an origin is lost";
      }
    }
    for (const Pattern& pattern : balanced.patterns) {
      const bool level = balance != Balance::pairs && pattern.cells.bytes() > 10'000;
      if (level && !has_imbalance(pattern.cells, trace.group_of(pattern).size(), 1, Side::both))
        return "it is not balanced";
    }
    return "";
  }));
}

TEST_CASE("rescaling keeps symmetry, communicators, and the bytes per rank if asked") {
  Trace trace;
  trace.ranks = 4;
  TraceBuilder builder(trace);
  builder.call(builder.pattern(builder.group({3, 2}), {{0, 0, 1001}, {0, 1, 777}, {1, 0, 777}}))
      .form.in_place = true;
  const Trace larger = rescaled(trace, {14});
  CHECK(larger.groups[0] == Group{10, 11, 12, 13, 7, 8, 9});
  CHECK(larger.calls[0].form.in_place);
  CHECK(total_bytes(rescaled(trace, {12, Keep::per_rank})) == 3 * total_bytes(trace));
  CHECK(!with_skew(trace, 1.9, Side::send).calls[0].form.in_place);
}

TEST_CASE("WRF rescales on its process grid") {
  const Trace real = shipped("wrf-16");
  const auto share = [&](const Rescaling& rescaling) {
    return static_cast<double>(misplaced(rescaled(shipped("wrf-64"), rescaling), real)) /
           static_cast<double>(total_bytes(real));
  };
  CHECK(share({16, Keep::total, {8, 8}, {4, 4}}) <= 0.06);
  CHECK(share({16}) <= 0.06);
  CHECK(share({16, Keep::total, {64}}) > 0.8);
}

TEST_CASE("real patterns take any imbalance at the same total and number of messages") {
  for (const char* name : {"wrf-16", "wrf-160", "gpaw-4"}) {
    const Trace trace = shipped(name);
    for (const double imbalance : {1.0, 2.0, 3.5, 8.0}) {
      for (const Side side : {Side::send, Side::recv}) {
        if (imbalance > trace.ranks) continue;
        const Trace variant = with_skew(trace, imbalance, side);
        for (Id id = 0; id < trace.patterns.size(); ++id) {
          const std::vector<Cell>& before = trace.patterns[id].cells;
          const std::vector<Cell>& after = variant.patterns[id].cells;
          CHECK(bytes_of(after) == bytes_of(before));
          CHECK(after.size() == before.size());
          CHECK(has_imbalance(after, trace.ranks, imbalance, side));
          std::set<std::pair<Rank, Rank>> pairs;
          for (const auto* cells : {&before, &after}) {
            for (const Cell& cell : *cells) pairs.emplace(cell.src, cell.dst);
          }
          const PatternMetrics metrics = pattern_metrics(trace)[id];
          const double missing =
              std::ceil(trace.ranks / imbalance) - (side == Side::send ? metrics.senders : metrics.receivers);
          CHECK(static_cast<double>(pairs.size() - before.size()) == std::max(0.0, missing));
        }
      }
    }
  }
}
