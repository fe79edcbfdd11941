#include "replay/sample_book.hpp"

namespace a2av::replay {

void CaseSamples::add_trial(const Measured& call, bool comparable) {
  if (!tried()) {
    first_ = call.times.time;
  } else if (comparable && !call.missed) {
    trial_.push_back(call.times);
  }
}

void CaseSamples::add(const Measured& call, std::size_t round) {
  if (call.missed) {
    ++dropped_;
    return;
  }
  if (round != last_round_) rounds_.emplace_back();
  last_round_ = round;
  rounds_.back().push_back(call.times);
  ++kept_;
}

Rounds CaseSamples::rounds() const { return rounds_.empty() && !trial_.empty() ? Rounds{trial_} : rounds_; }

Estimate CaseSamples::estimate() {
  while (round_medians_.size() < rounds_.size())
    round_medians_.push_back(median_times(rounds_[round_medians_.size()]).time);
  return estimate_median(round_medians_);
}

double reach_of(const Estimate& estimate) {
  return std::isnan(estimate.low) ? INFINITY
                                  : std::max(estimate.high - estimate.value, estimate.value - estimate.low);
}

}  // namespace a2av::replay
