#pragma once

#include <array>
#include <vector>

#include "core/base/named.hpp"
#include "core/result_format/result.hpp"

namespace a2av {

enum class Match { content, origin, position };

inline constexpr auto match_names = std::to_array<Named<Match>>(
    {{"content", Match::content}, {"origin", Match::origin}, {"position", Match::position}});

struct ConditionPair {
  Id baseline = 0;
  Id other = 0;
};

/// The conditions that both results have, in the baseline's order. If they share none, or one is an
/// application, the two that are most alike.
std::vector<ConditionPair> pair_conditions(const Result& baseline, const Result& other);

struct CasePair {
  Id baseline = 0;
  Id other = 0;
};

/// Each case is used once. A case of the same form is preferred.
std::vector<CasePair> pair_cases(const Result& baseline, const Result& other, ConditionPair conditions,
                                 Match match);

}  // namespace a2av
