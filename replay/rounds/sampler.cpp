#include "replay/rounds/sampler.hpp"

#include <algorithm>
#include <numeric>

#include "base/units.hpp"

namespace a2av::replay {
namespace {

constexpr std::size_t min_rounds = 10;
constexpr std::size_t min_passes = 6;
/// A further pass is counted on only if there is time for this many.
constexpr double pass_margin = 1.25;
constexpr std::size_t max_rounds = 200;
constexpr double block_seconds = 0.01;
constexpr std::uint64_t max_block_samples = 50;
/// How long a stretch of the trace should take, so that the time limit is looked at often enough.
constexpr double stretch_seconds = 0.25;
constexpr Id max_stretch_calls = 1 << 16;
/// Beyond these, calls are drawn on any platform.
constexpr std::size_t max_repeated_kinds = 1'000;
constexpr std::size_t max_passed_calls = 50'000;
/// With fewer kinds, or in trace mode calls, drawing saves little.
constexpr std::size_t least_to_draw_from = 32;

std::vector<Id> numbers(std::size_t count) {
  std::vector<Id> all(count);
  std::iota(all.begin(), all.end(), Id{0});
  return all;
}

}  // namespace

Sampler::Sampler(const SamplingOptions& options, CaseList list, StartPolicy starts, SamplerHooks hooks)
    : options_(options),
      list_(std::move(list)),
      starts_(starts),
      hooks_(std::move(hooks)),
      random_(options.seed),
      cases_(list_.weights.size() * list_.conditions.size()),
      costs_(cases_.size()),
      rows_(cases_.size()) {}

void Sampler::run() {
  began_ = hooks_.elapsed();
  drawing_ = draws_from_the_start();
  if (!drawing_ && options_.mode == ReplayMode::patterns) run_patterns();
  if (!drawing_ && options_.mode == ReplayMode::trace) run_trace();
  if (drawing_) run_drawn();
}

bool Sampler::draws_from_the_start() const {
  return list_.draw &&
         (options_.draw_s || list_.conditions.back().against != no_id ||
          (options_.mode == ReplayMode::patterns ? list_.draw->cohorts().count < list_.weights.size() &&
                                                       list_.weights.size() > max_repeated_kinds
                                                 : list_.kind_of_call.size() > max_passed_calls));
}

bool Sampler::turns_to_drawing(double share_done) {
  const bool by_pass = options_.mode == ReplayMode::trace;
  // A round of repeated kinds makes each call at least twice.
  const double allowed = (options_.max_time_s - began_) / (by_pass ? 4 : 8);
  const double taken = hooks_.elapsed() - began_;
  drawing_ = list_.draw && taken > allowed / 3 && taken > allowed * share_done &&
             (by_pass ? list_.kind_of_call.size() : list_.weights.size()) >
                 std::max<std::size_t>(
                     least_to_draw_from * (list_.point_of(static_cast<Id>(list_.weights.size() - 1)) + 1),
                     2 * list_.draw->cohorts().count);
  return drawing_;
}

bool Sampler::complete() const {
  if (drawing_) return whole_rounds_ >= 2;
  const bool by_pass = options_.mode == ReplayMode::trace;
  const std::uint64_t wanted = by_pass ? 1 : options_.samples.value_or(1);
  return std::ranges::all_of(cases_, [&](const CaseSamples& entry) { return entry.kept() >= wanted; }) &&
         (!by_pass || whole_rounds_ >= options_.samples.value_or(1));
}

/// The last save must fit in as well.
bool Sampler::has_time_for(double seconds) {
  const double saving =
      1.25 * save_seconds_ * std::min(4.0, static_cast<double>(rows_) / static_cast<double>(saved_rows_));
  out_of_time_ = out_of_time_ || hooks_.elapsed() + seconds + saving > options_.max_time_s;
  return !out_of_time_;
}

std::vector<Measured> Sampler::measure(Task task, std::size_t round) {
  if (const double now = hooks_.elapsed();
      now >= next_save_ && now + 3 * save_seconds_ < options_.max_time_s) {
    hooks_.save();
    save_seconds_ = hooks_.elapsed() - now;
    saved_rows_ = rows_;
    next_save_ = hooks_.elapsed() + std::max(2.0, 20 * save_seconds_);
  }
  hooks_.show(fmt::format("{}, {:.0f} s of at most {:.0f} s",
                          round == 0 ? "first calls" : fmt::format("round {}", round), hooks_.elapsed(),
                          options_.max_time_s));
  task.round = static_cast<Id>(round);
  task.drawn = drawing_;
  if (round == 0) task.weight = 0;
  if (!drawing_) rows_ += task.count;
  task.trial = round == 0;
  task.serial = ++serial_;
  task.start = starts_.rule();
  std::vector<Measured> calls = hooks_.measure(task);
  starts_.observe(calls);
  return calls;
}

void Sampler::run_patterns() {
  const std::size_t conditions = list_.conditions.size();
  std::vector<Id> open = numbers(cases_.size());
  for (std::size_t round = 0; !open.empty(); ++round) {
    if (round > 0) random_.shuffle(open);
    for (const Id id : open) {
      if (!repeat_case(id, round)) return;
      if (round == 0 && turns_to_drawing((id + 1.0) / static_cast<double>(open.size()))) return;
    }
    whole_rounds_ = static_cast<Id>(round);
    // The cases of a pattern stop together, so that those to be compared have seen the same noise.
    std::vector<Id> going_on;
    for (const Id id : open) {
      const auto kind = static_cast<Id>(id / conditions);
      if (id % conditions != 0 || kind_is_done(kind, round)) continue;
      for (Id each = id; each < id + conditions; ++each) going_on.push_back(each);
    }
    open = std::move(going_on);
  }
}

bool Sampler::repeat_case(Id id, std::size_t round) {
  const auto conditions = static_cast<Id>(list_.conditions.size());
  CaseSamples& entry = cases_[id];
  Task task{Task::Type::repeat_kind, id % conditions, id / conditions, 1};
  if (round > 0) {
    const auto fit = static_cast<std::uint64_t>(block_seconds / std::max(costs_[id], 1e-9));
    std::uint64_t count = std::clamp<std::uint64_t>(fit, 1, max_block_samples);
    if (options_.samples)
      count = std::min(
          {count, (*options_.samples + min_rounds - 1) / min_rounds, *options_.samples - entry.kept()});
    if (count == 0) return true;
    task.count = static_cast<Id>(count);
    // The case before has left other data in the caches. A long call does not feel that, unless it must reuse
    // its own.
    task.warm_up = fit > 0 || list_.conditions[task.condition].buffers == BufferState::reused;
    task.taken = entry.kept() + entry.dropped();
    task.weight = static_cast<double>(list_.weights[task.first]) / task.count;
    task.point = list_.point_of(task.first);
  }
  const double calls = task.count + (task.warm_up ? 1 : 0);
  if (!has_time_for(costs_[id] * calls)) return false;
  const double began = hooks_.elapsed();
  for (const Measured& call : measure(task, round)) {
    if (round == 0) entry.add_trial(call, false);
    if (round > 0) entry.add(call, round);
  }
  costs_[id] = (hooks_.elapsed() - began) / calls;
  return true;
}

bool Sampler::kind_is_done(Id kind, std::size_t rounds) {
  const std::size_t conditions = list_.conditions.size();
  return std::ranges::all_of(
      std::span(cases_).subspan(kind * conditions, conditions), [&](CaseSamples& entry) {
        if (options_.samples) return entry.kept() >= *options_.samples;
        if (rounds < min_rounds) return false;
        const Estimate estimate = entry.estimate();
        return rounds >= max_rounds || reach_of(estimate) <= tight_reach * estimate.value;
      });
}

void Sampler::run_trace() {
  std::vector<Id> conditions = numbers(list_.conditions.size());
  for (std::size_t round = 0; round == 0 || !trace_is_done(whole_rounds_); ++round) {
    const double pass_s = std::accumulate(costs_.begin(), costs_.end(), 0.0);
    // Once there is a whole pass, another is begun only if it should fit.
    if (round > 1 && !has_time_for(pass_s)) return;
    // A call whose every start was missed must not miss in what may be the last pass.
    if (round > 1 && hooks_.elapsed() + (1 + pass_margin) * pass_s > options_.max_time_s &&
        std::ranges::any_of(cases_, [](const CaseSamples& entry) { return entry.kept() == 0; }))
      starts_.fall_back();
    if (round > 0) random_.shuffle(conditions);
    for (const Id condition : conditions) {
      if (!run_pass(condition, round)) return;
    }
    whole_rounds_ = static_cast<Id>(round);
  }
}

bool Sampler::run_pass(Id condition, std::size_t round) {
  const auto calls = static_cast<Id>(list_.kind_of_call.size());
  const double pass_began = hooks_.elapsed();
  // At least one call per communicator, so that those that ran side by side do so from the start.
  Id stretch = std::min(std::max<Id>(list_.communicators, 4), max_stretch_calls);
  if (round > 0)
    stretch = std::max(stretch, static_cast<Id>(std::min<double>(calls * stretch_seconds / costs_[condition],
                                                                 max_stretch_calls)));
  for (Id first = 0, end = 0; first < calls; first = end) {
    if (!has_time_for(0)) return false;
    const Id point = list_.point_of(list_.kind_of_call[first]);
    const Id limit = std::min(calls, first + stretch);
    for (end = first + 1; end < limit && list_.point_of(list_.kind_of_call[end]) == point;) ++end;
    while (end < calls && list_.epochs[end] == list_.epochs[end - 1]) ++end;
    const double began = hooks_.elapsed();
    const std::vector<Measured> measured = measure({.type = Task::Type::run_calls,
                                                    .condition = condition,
                                                    .first = first,
                                                    .count = end - first,
                                                    .weight = 1,
                                                    .point = point},
                                                   round);
    for (Id call = first; call < end; ++call) {
      CaseSamples& entry = cases_[list_.kind_of_call[call] * list_.conditions.size() + condition];
      if (round == 0)
        entry.add_trial(measured[call - first], list_.conditions[condition].buffers != BufferState::reused &&
                                                    (list_.pipelined.empty() || !list_.pipelined[call]));
      if (round > 0) entry.add(measured[call - first], round);
    }
    if (round == 0 && turns_to_drawing((condition + static_cast<double>(end) / calls) /
                                       static_cast<double>(list_.conditions.size())))
      return false;
    const double fit = (end - first) * stretch_seconds / std::max(hooks_.elapsed() - began, 1e-9);
    stretch = static_cast<Id>(
        std::min({std::max<double>(fit, list_.communicators), 4.0 * stretch, double{max_stretch_calls}}));
  }
  costs_[condition] = std::max(hooks_.elapsed() - pass_began, 1e-9);
  return true;
}

/// A trace has patterns of one call, whose own intervals would never be tight. So the total's must be.
bool Sampler::trace_is_done(std::size_t passes) {
  if (options_.samples)
    return passes >= *options_.samples && (complete() || passes >= *options_.samples + max_rounds);
  if (passes < min_passes || passes >= max_rounds) return passes >= max_rounds;
  const std::size_t conditions = list_.conditions.size();
  std::vector<double> slack(conditions);
  for (Id id = 0; id < cases_.size(); ++id) {
    const Estimate estimate = cases_[id].estimate();
    slack[id % conditions] += static_cast<double>(list_.weights[id / conditions]) *
                              (tight_reach * estimate.value - reach_of(estimate));
  }
  return std::ranges::all_of(slack, [](double each) { return each >= 0; });
}

}  // namespace a2av::replay
