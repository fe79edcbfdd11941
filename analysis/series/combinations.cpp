#include "analysis/series/combinations.hpp"

#include "analysis/statistics/verdict.hpp"
#include "core/base/text.hpp"

namespace a2av {
namespace {

FactorEffect effect_of(const Combinations& all, std::size_t factor) {
  const std::size_t values = all.factors[factor].values.size();
  const std::size_t stride = count_combinations(std::span(all.factors).subspan(factor + 1));
  FactorEffect effect{factor};
  std::vector<std::vector<double>> rows;
  for (std::size_t first = 0; first < all.times.size(); ++first) {
    if (first / stride % values != 0) continue;
    std::vector<double>& row = rows.emplace_back();
    for (std::size_t value = 0; value < values; ++value)
      row.push_back(all.times[first + value * stride].value);
    const double ratio = std::ranges::max(row) / std::ranges::min(row);
    if (!(ratio <= effect.most))
      effect.fastest = static_cast<std::size_t>(std::ranges::min_element(row) - row.begin());
    effect.least = std::fmin(effect.least, ratio);
    effect.most = std::fmax(effect.most, ratio);
  }
  effect.always_fastest = std::ranges::all_of(rows, [&](const std::vector<double>& row) {
    return row[effect.fastest] <= (1 + usual_threshold) * std::ranges::min(row);
  });
  effect.matters = effect.most > 1 + usual_threshold;
  return effect;
}

}  // namespace

std::size_t count_combinations(std::span<const Factor> factors) {
  std::size_t count = 1;
  for (const Factor& factor : factors) count *= factor.values.size();
  return count;
}

std::vector<std::size_t> values_in(std::span<const Factor> factors, std::size_t combination) {
  std::vector<std::size_t> values;
  for (std::size_t each = 0; each < factors.size(); ++each)
    values.push_back(combination / count_combinations(factors.subspan(each + 1)) %
                     factors[each].values.size());
  return values;
}

std::vector<Factor> factors_of(std::span<const Result> results) {
  const auto value_in = [](const Result& result, const std::string& flag) {
    const std::vector<std::string> words = shell_words(result.command);
    const auto found = std::ranges::find(words, "--" + flag);
    return result.model() && words.end() - found > 1 ? found[1] : "";
  };
  std::vector<Factor> factors;
  for (const char* flag : factor_flags) {
    Factor factor{flag, {}};
    for (const Result& result : results) {
      if (std::ranges::count(factor.values, value_in(result, flag)) == 0)
        factor.values.push_back(value_in(result, flag));
    }
    if (factor.values.size() > 1) factors.push_back(std::move(factor));
  }
  if (count_combinations(factors) != results.size()) return {};
  for (std::size_t id = 0; id < results.size(); ++id) {
    for (std::size_t each = 0; const std::size_t value : values_in(factors, id)) {
      if (factors[each].values[value] != value_in(results[id], factors[each].name)) return {};
      ++each;
    }
  }
  return factors;
}

Combinations combinations_of(std::vector<Factor> factors, std::span<const Platform> platforms) {
  Combinations all{std::move(factors)};
  all.of_whole_run = std::ranges::all_of(platforms, [](const Platform& platform) {
    return platform.whole_run && !platform.whole_run->runs.empty();
  });
  for (const Platform& platform : platforms)
    all.times.push_back(all.of_whole_run ? platform.whole_run->runs[0].seconds : platform.total);
  for (std::size_t each = 0; each < platforms.size(); ++each)
    all.values.push_back(values_in(all.factors, each));
  for (std::size_t factor = 0; factor < all.factors.size(); ++factor)
    all.effects.push_back(effect_of(all, factor));
  std::ranges::stable_sort(all.effects, std::greater(),
                           [](const FactorEffect& each) { return std::fmax(each.most, 0); });
  return all;
}

}  // namespace a2av
