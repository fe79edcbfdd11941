#include "replay/rounds/case_samples.hpp"

#include <algorithm>

#include "analysis/statistics/cases.hpp"
#include "analysis/statistics/estimates.hpp"

namespace a2av::replay {
namespace {

constexpr std::uint64_t least_for_interval = 2;
constexpr std::size_t max_missed_in_reserve = 100;

}  // namespace

void CaseSamples::add_trial(const Measured& call, bool comparable) {
  if (!tried()) {
    first_ = call.times.time;
  } else if (comparable && !call.missed) {
    trial_.push_back(call);
  }
}

void CaseSamples::add(const Measured& call, std::size_t round) {
  if (call.missed) {
    if (kept_ < least_for_interval && missed_.size() < max_missed_in_reserve) missed_.push_back(call);
    ++dropped_;
    return;
  }
  if (round != last_round_) rounds_.emplace_back();
  last_round_ = round;
  rounds_.back().push_back(call.times);
  doubts_.push_back(call.doubt_s);
  ++kept_;
}

Estimate CaseSamples::estimate() {
  while (round_medians_.size() < rounds_.size())
    round_medians_.push_back(median_times(rounds_[round_medians_.size()]).time);
  return estimate_median(round_medians_);
}

Rounds CaseSamples::summarise(Case& entry, bool blocking, double clock_error) const {
  Rounds rounds = rounds_;
  std::vector<double> doubts = doubts_;
  const std::vector<Measured>& reserve = kept_ == 0 && !trial_.empty() ? trial_ : missed_;
  if (kept_ < least_for_interval && !reserve.empty()) {
    rounds.emplace_back();
    for (const Measured& call : reserve) {
      rounds.back().push_back(call.times);
      doubts.push_back(call.doubt_s);
    }
  }
  // Skew adds its doubt at most, so the median without it is no lower than that of these.
  Rounds least = rounds;
  auto doubt = doubts.begin();
  for (std::size_t round = 0; round < rounds.size(); ++round) {
    for (CallTimes& sample : least[round]) sample.time = std::max(sample.time - *doubt++, sample.time / 1000);
    for (CallTimes& sample : rounds[round]) sample.transfer = blocking ? sample.transfer : unknown;
  }
  a2av::summarise(entry, rounds, clock_error);
  if (std::ranges::any_of(doubts, [](double each) { return each > 0; })) {
    Case without_skew;
    a2av::summarise(without_skew, std::move(least), clock_error);
    entry.time.low = std::min(entry.time.low, without_skew.time.low);
  }
  entry.dropped = dropped_;
  entry.first = first_;
  return rounds;
}

double reach_of(const Estimate& estimate) {
  return std::isnan(estimate.low) ? INFINITY
                                  : std::max(estimate.high - estimate.value, estimate.value - estimate.low);
}

}  // namespace a2av::replay
