#pragma once

#include <array>
#include <vector>

#include "analysis/result.hpp"
#include "base/named.hpp"

namespace a2av {

enum class Match { content, origin, position };

inline constexpr auto match_names = std::to_array<Named<Match>>(
    {{"content", Match::content}, {"origin", Match::origin}, {"position", Match::position}});

struct VariantPair {
  Id baseline = 0;
  Id other = 0;
};

/// The variants that both results have, in the baseline's order. If they share none, the first of each.
std::vector<VariantPair> pair_variants(const Result& baseline, const Result& other);

struct CasePair {
  Id baseline = 0;
  Id other = 0;
};

/// Each case is used once. A case of the same form is preferred.
std::vector<CasePair> pair_cases(const Result& baseline, const Result& other, VariantPair variants,
                                 Match match);

}  // namespace a2av
