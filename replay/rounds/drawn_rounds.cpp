// The sampler's rounds of drawn calls. Every condition makes the same calls in a round, so they can be
// paired.
//
// A missed start is kept, less the waiting that it caused. An experiment is settled once it has a verdict and
// an interval within ±2.5 percentage points, or else within ±1. Parts of the traffic are compared by
// transfer, since leaving out bytes cannot change who comes late.

#include <algorithm>
#include <set>

#include "analysis/explain/outcomes.hpp"
#include "replay/rounds/sampler.hpp"

namespace a2av::replay {
namespace {

constexpr Id min_paired_rounds = 10;
constexpr Id min_drawn_rounds = 40;
/// A machine's speed wanders from one second to the next, and a shorter look would not see it.
constexpr double min_paired_seconds = 2;
constexpr double min_drawn_seconds = 5;
/// Calls that take longer hardly feel what the last condition left in the caches.
constexpr double max_warmed_seconds = 0.01;
/// Beyond this many, a call is added to its case only if that has next to none. It still counts as spent.
constexpr std::uint64_t max_kept_samples = 200'000;
/// A case's samples are taken together by time, since a round is too short to count as independent.
constexpr double slices_of_time = 200;

}  // namespace

/// One call of each cohort pays for connections and registration.
bool Sampler::run_drawn_trials() {
  drawn_.resize(list_.kind_of_call.size());
  call_s_.assign(list_.conditions.size(), 0);
  std::set<Id> tried;
  for (Id cohort = 0; cohort < list_.draw->cohorts().count; ++cohort) {
    const Stretch& example = list_.draw->examples_of(cohort)[0];
    if (!tried.insert(example.first).second) continue;  // a window may hold several cohorts
    for (Id condition = 0; condition < list_.conditions.size(); ++condition) {
      if (!run_stretch(example, 0, condition)) return false;
    }
  }
  return true;
}

/// Light cohorts are seldom drawn, and still need a figure of their own.
bool Sampler::run_examples() {
  const Cohorts& cohorts = list_.draw->cohorts();
  const std::size_t conditions = list_.conditions.size();
  std::vector<std::uint64_t> kept(cohorts.count);
  for (Id kind = 0; kind < list_.weights.size(); ++kind)
    kept[cohorts.of_kind[kind]] += cases_[kind * conditions].kept() + cases_[kind * conditions].dropped();
  for (Id cohort = 0; cohort < cohorts.count; ++cohort) {
    for (const Stretch& example :
         list_.draw->examples_of(cohort).subspan(std::min(kept[cohort], Draw::examples))) {
      for (Id condition = 0; condition < conditions; ++condition) {
        if (!run_stretch(example, whole_rounds_, condition)) return false;
      }
    }
  }
  return true;
}

bool Sampler::run_stretches(Id condition, Id round) {
  const Stretch commonest = std::ranges::max(stretches_, {}, &Stretch::weight);
  if (list_.conditions.size() > 1 && (call_s_[condition] * commonest.count < max_warmed_seconds ||
                                      list_.conditions[condition].buffers == BufferState::reused)) {
    if (!has_time_for(0)) return false;
    measure({Task::Type::run_calls, condition, commonest.first, commonest.count}, round);
  }
  const double began = hooks_.elapsed();
  double calls = 0;
  for (const Stretch& stretch : stretches_) {
    if (!run_stretch(stretch, round, condition)) return false;
    calls += stretch.count;
  }
  call_s_[condition] = (hooks_.elapsed() - began) / calls;
  return true;
}

bool Sampler::run_stretch(const Stretch& stretch, Id round, Id condition) {
  if (!has_time_for(call_s_[condition] * stretch.count)) return false;
  const std::vector<Measured> measured = measure({.type = Task::Type::run_calls,
                                                  .condition = condition,
                                                  .first = stretch.first,
                                                  .count = stretch.count,
                                                  .weight = stretch.weight,
                                                  .point = list_.point_of(list_.kind_of_call[stretch.first])},
                                                 round);
  const auto slice = static_cast<std::size_t>(slices_of_time * hooks_.elapsed() / options_.max_time_s);
  for (Id call = stretch.first; const Measured& times : measured) {
    CaseSamples& entry = cases_[list_.kind_of_call[call] * list_.conditions.size() + condition];
    if (round == 0) entry.add_trial(times, false);
    if (round > 0 && condition == 0) drawn_[call] = true;
    if (round > 0 && !stretch.outlier && (rows_ < cases_.size() + max_kept_samples || entry.kept() == 0)) {
      entry.add(times, slice);
      ++rows_;
    }
    ++call;
  }
  return true;
}

/// Experiments stop one by one, and leave their time to those that are still undecided. Other conditions stop
/// together, so that they have seen the same calls and the same noise.
void Sampler::close_drawn(std::vector<Id>& open) {
  const Id round = whole_rounds_;
  const bool timed_out = options_.draw_s && round >= 2 && hooks_.elapsed() > began_ + *options_.draw_s;
  const bool needs_examples = round == Draw::examples || (timed_out && round < Draw::examples);
  if ((needs_examples && !run_examples()) || timed_out) return open.clear();

  const bool paired = list_.conditions.back().against != no_id;
  const double least_s =
      std::min(paired ? min_paired_seconds : min_drawn_seconds, (options_.max_time_s - began_) / 2);
  if (options_.draw_s || round < std::max(next_look_, paired ? min_paired_rounds : min_drawn_rounds) ||
      hooks_.elapsed() < began_ + least_s)
    return;
  next_look_ = round + round / 4;

  const RoundEstimates estimates = hooks_.estimate(round);
  if (!paired) {
    if (std::ranges::all_of(estimates.spent, [](const Spent& spent) { return slack_of(spent.time) >= 0; }))
      open.clear();
    return;
  }
  std::vector<bool> needed(list_.conditions.size());
  for (const Id id : open) {
    const Id against = list_.conditions[id].against;
    if (against != no_id && !is_decided(estimates.ratios[id]))
      needed[id] = needed[against] = needed[0] = true;
  }
  std::erase_if(open, [&](Id id) { return !needed[id]; });
}

std::vector<std::uint64_t> Sampler::drawn_calls() const {
  std::vector<std::uint64_t> calls(list_.weights.size());
  for (Id call = 0; call < drawn_.size(); ++call) calls[list_.kind_of_call[call]] += drawn_[call] ? 1 : 0;
  return calls;
}

}  // namespace a2av::replay
