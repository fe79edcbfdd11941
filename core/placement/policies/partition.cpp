#include "core/placement/policies/partition.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <numeric>

// Scotch's header needs those above.
#include <scotch.h>

#include "core/base/error.hpp"

// Scotch leaves its messages to the program. Its return codes say all that is needed here.
extern "C" void SCOTCH_errorPrint(const char* /*format*/, ...) {}
extern "C" void SCOTCH_errorPrintW(const char* /*format*/, ...) {}

namespace a2av {
namespace {

template <class T, auto Init, auto Exit>
struct Scoped {
  Scoped() { Init(&value); }
  Scoped(const Scoped&) = delete;
  Scoped& operator=(const Scoped&) = delete;
  ~Scoped() { Exit(&value); }
  T value{};
};

void check(int code) {
  if (code != 0) fail("Scotch could not cut the trace's graph; it may lack memory");
}

}  // namespace

std::optional<std::vector<Id>> partition(Rank vertices, std::span<const Cell> edges,
                                         std::span<const Rank> sizes) {
  // Scotch adds weights up in its own integers, which may have 32 bits.
  constexpr double weight_in_all = 1 << 27;
  if (edges.size() > 1 << 29) fail("the trace has too many pairs of ranks for Scotch");
  double bytes = 0;
  for (const Cell& edge : edges) bytes += static_cast<double>(edge.bytes);
  std::vector<SCOTCH_Num> starts(vertices + 1);
  std::vector<SCOTCH_Num> ends;
  std::vector<SCOTCH_Num> weights;
  for (const Cell& edge : edges) {
    ++starts[edge.src + 1];
    ends.push_back(static_cast<SCOTCH_Num>(edge.dst));
    weights.push_back(
        static_cast<SCOTCH_Num>(std::ceil(static_cast<double>(edge.bytes) / bytes * weight_in_all)));
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  ends.push_back(0);  // so that the array is not null

  Scoped<SCOTCH_Graph, SCOTCH_graphInit, SCOTCH_graphExit> graph;
  Scoped<SCOTCH_Arch, SCOTCH_archInit, SCOTCH_archExit> parts;
  Scoped<SCOTCH_Strat, SCOTCH_stratInit, SCOTCH_stratExit> strategy;
  const std::vector<SCOTCH_Num> proportions(sizes.begin(), sizes.end());
  const auto count = static_cast<SCOTCH_Num>(sizes.size());
  check(SCOTCH_graphBuild(&graph.value, 0, static_cast<SCOTCH_Num>(vertices), starts.data(), nullptr, nullptr,
                          nullptr, starts.back(), ends.data(), weights.data()));
  check(SCOTCH_archCmpltw(&parts.value, count, proportions.data()));
  check(SCOTCH_stratGraphMapBuild(&strategy.value, SCOTCH_STRATBALANCE | SCOTCH_STRATRECURSIVE, count, 0.01));
  std::vector<SCOTCH_Num> part_of(vertices);
  SCOTCH_randomReset();
#if SCOTCH_VERSION >= 7
  // Its threads would make the answer differ from run to run.
  Scoped<SCOTCH_Context, SCOTCH_contextInit, SCOTCH_contextExit> context;
  Scoped<SCOTCH_Graph, SCOTCH_graphInit, SCOTCH_graphExit> bound;
  check(SCOTCH_contextThreadSpawn(&context.value, 1, nullptr));
  check(SCOTCH_contextBindGraph(&context.value, &graph.value, &bound.value));
  check(SCOTCH_graphMap(&bound.value, &parts.value, &strategy.value, part_of.data()));
#else
  check(SCOTCH_graphMap(&graph.value, &parts.value, &strategy.value, part_of.data()));
#endif
  return std::vector<Id>(part_of.begin(), part_of.end());
}

}  // namespace a2av
