#pragma once

#include "analysis/launches/platform.hpp"

namespace a2av {

/// The flags of `a2av simulate` that take several values, in the order of a combination's number.
inline constexpr std::array factor_flags{"fabric", "link-rate", "latency", "algorithm", "compute-ratio"};

/// Something that a buyer can choose.
struct Factor {
  std::string name;
  std::vector<std::string> values;
};

/// What one factor does to the time, where all the others stay.
struct FactorEffect {
  std::size_t factor = 0;
  double least = unknown;  ///< its slowest value's time over its fastest's, like the most
  double most = unknown;
  std::size_t fastest = 0;  ///< its value, where it does most
  bool always_fastest = true;
  bool matters = false;
};

/// One trace, simulated with each combination of some factors' values.
struct Combinations {
  std::vector<Factor> factors;
  std::vector<Estimate> times{};                   ///< as `values_in` numbers them
  bool of_whole_run = false;                       ///< otherwise they are typical totals
  std::vector<std::vector<std::size_t>> values{};  ///< likewise
  std::vector<FactorEffect> effects{};             ///< the largest first
};

std::size_t count_combinations(std::span<const Factor> factors);
/// For each factor, the place of its value. The last factor changes fastest.
std::vector<std::size_t> values_in(std::span<const Factor> factors, std::size_t combination);

/// What the commands of these simulations varied, if they are every combination of it, in order.
std::vector<Factor> factors_of(std::span<const Result> results);

/// There is a platform for each combination.
Combinations combinations_of(std::vector<Factor> factors, std::span<const Platform> platforms);

}  // namespace a2av
