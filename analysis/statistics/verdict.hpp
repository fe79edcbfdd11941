#pragma once

#include <algorithm>
#include <array>

#include "core/base/named.hpp"
#include "core/base/quantile.hpp"

namespace a2av {

enum class Verdict { faster, slower, same, inconclusive };

inline constexpr auto verdict_names =
    std::to_array<Named<Verdict>>({{"faster", Verdict::faster},
                                   {"slower", Verdict::slower},
                                   {"same", Verdict::same},
                                   {"inconclusive", Verdict::inconclusive}});

/// The least difference that matters, unless the user says otherwise.
inline constexpr double usual_threshold = 0.05;

/// `slower` and `faster` lie wholly beyond 1 ± `threshold`, and `same` wholly inside.
Verdict verdict_of(const Estimate& ratio, double threshold);

struct Ratio {
  double baseline = unknown;  ///< seconds
  double other = unknown;
  Estimate ratio;
  Verdict verdict = Verdict::inconclusive;

  [[nodiscard]] bool stands_out() const { return verdict == Verdict::slower || verdict == Verdict::faster; }
};

/// The exit status of `--fail-if-slower` for a ratio of times: 3 if it is clearly past `limit`, 0 if clearly
/// within it, otherwise 4.
int gate_status(const Estimate& ratio, double limit);
/// What two of those statuses come to together.
inline int worse_status(int a, int b) { return a == 3 || b == 3 ? 3 : std::max(a, b); }

}  // namespace a2av
