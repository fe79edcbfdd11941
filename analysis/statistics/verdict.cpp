#include "analysis/statistics/verdict.hpp"

namespace a2av {

Verdict verdict_of(const Estimate& ratio, double threshold) {
  if (ratio.low > 1 + threshold) return Verdict::slower;
  if (ratio.high < 1 - threshold) return Verdict::faster;
  return ratio.low >= 1 - threshold && ratio.high <= 1 + threshold ? Verdict::same : Verdict::inconclusive;
}

int gate_status(const Estimate& ratio, double limit) {
  return ratio.low > 1 + limit ? 3 : ratio.high <= 1 + limit ? 0 : 4;
}

}  // namespace a2av
