#include "analysis/compare/case_matching.hpp"

#include <algorithm>

namespace a2av {
namespace {

using Key = std::pair<std::uint64_t, std::string>;

Key key_of(const Result& result, const Case& entry, Match match) {
  const PatternSummary& pattern = result.patterns[entry.pattern];
  if (match == Match::position) return {entry.pattern, ""};
  if (match == Match::content) return {pattern.identity, ""};
  // All points of a sweep have the same origin, so the point must agree too.
  return {pattern.origin, point_name(result.sweep, pattern.point)};
}

}  // namespace

std::vector<ConditionPair> pair_conditions(const Result& baseline, const Result& other) {
  std::vector<ConditionPair> pairs;
  for (Id id = 0; id < baseline.conditions.size() && !baseline.capture() == !other.capture(); ++id) {
    const auto found = std::ranges::find(other.conditions, baseline.conditions[id]);
    if (found != other.conditions.end())
      pairs.push_back({id, static_cast<Id>(found - other.conditions.begin())});
  }
  if (!pairs.empty()) return pairs;
  const auto most_like = [](const Result& result, const Result& model) {
    ConditionNames wanted = model.conditions[0];
    // Where an application was launched is, in a replay, the placement `recorded`.
    if (model.capture() && std::ranges::count(result.conditions, "recorded", &ConditionNames::placement) > 0)
      wanted.placement = "recorded";
    return static_cast<Id>(std::ranges::max_element(result.conditions, {},
                                                    [&](const ConditionNames& own) {
                                                      return std::array{own.traffic == wanted.traffic,
                                                                        own.exchange == wanted.exchange,
                                                                        own.placement == wanted.placement,
                                                                        own.arrival == wanted.arrival,
                                                                        own.buffers == wanted.buffers};
                                                    }) -
                           result.conditions.begin());
  };
  return {other.conditions.size() == 1 ? ConditionPair{most_like(baseline, other), 0}
                                       : ConditionPair{0, most_like(other, baseline)}};
}

std::vector<CasePair> pair_cases(const Result& baseline, const Result& other, ConditionPair conditions,
                                 Match match) {
  std::multimap<Key, Id> unused;
  for (Id id = 0; id < other.cases.size(); ++id) {
    if (other.cases[id].condition == conditions.other)
      unused.emplace(key_of(other, other.cases[id], match), id);
  }
  std::vector<Id> partners(baseline.cases.size(), no_id);
  for (const bool same_form : {true, false}) {
    for (Id id = 0; id < baseline.cases.size(); ++id) {
      const Case& entry = baseline.cases[id];
      if (entry.condition != conditions.baseline || partners[id] != no_id) continue;
      const auto [first, last] = unused.equal_range(key_of(baseline, entry, match));
      const auto found = std::find_if(first, last, [&](const auto& candidate) {
        return !same_form || other.cases[candidate.second].form == entry.form;
      });
      if (found == last) continue;
      partners[id] = found->second;
      unused.erase(found);
    }
  }
  std::vector<CasePair> pairs;
  for (Id id = 0; id < partners.size(); ++id) {
    if (partners[id] != no_id) pairs.push_back({id, partners[id]});
  }
  return pairs;
}

}  // namespace a2av
