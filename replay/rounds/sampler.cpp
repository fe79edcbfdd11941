#include "replay/rounds/sampler.hpp"

#include <algorithm>
#include <numeric>

namespace a2av::replay {
namespace {

constexpr std::size_t min_rounds = 10;
constexpr std::size_t min_passes = 6;
/// A further pass is counted on only if there is time for this many.
constexpr double pass_margin = 1.25;
constexpr std::size_t max_rounds = 200;
constexpr double max_block_seconds = 0.01;
constexpr std::uint64_t max_block_samples = 50;
/// The first round is short, so that every case has samples before a busy machine can use the time up.
constexpr std::uint64_t max_first_samples = 5;
/// A pass is made in batches of about this long, so that the time limit is looked at often enough.
constexpr double batch_seconds = 0.25;
constexpr Id max_batch_calls = 1 << 16;
/// Beyond these, calls are drawn on any platform.
constexpr std::size_t max_repeated_kinds = 1'000;
constexpr std::size_t max_passed_calls = 50'000;
/// With fewer kinds, or in trace mode calls, drawing saves little.
constexpr std::size_t least_to_draw_from = 32;

}  // namespace

Sampler::Sampler(const SamplingOptions& options, CaseList list, StartPolicy starts, SamplerHooks& hooks)
    : options_(options),
      list_(std::move(list)),
      starts_(starts),
      hooks_(hooks),
      random_(options.seed),
      cases_(list_.weights.size() * list_.conditions.size()),
      rows_(cases_.size()),
      choice_(options.seed) {}

void Sampler::run() {
  began_ = hooks_.elapsed();
  drawing_ = draws_from_the_start();
  bool goes_on = !drawing_ && run_trials();
  if (drawing_) goes_on = run_drawn_trials();

  began_ = hooks_.elapsed();
  block_s_ = std::min(max_block_seconds,
                      (options_.max_time_s - began_) / static_cast<double>(min_rounds * cases_.size()));
  std::vector<Id> open = whole_group(static_cast<Id>(call_s_.size()));
  for (Id round = 1; goes_on && !open.empty() && begin_round(round); ++round) {
    random_.shuffle(open);
    if (!std::ranges::all_of(open, [&](Id unit) { return sample(unit, round); })) break;
    whole_rounds_ = round;
    close_finished(open);
  }
}

bool Sampler::run_trials() {
  call_s_.resize(repeats_cases() ? cases_.size() : list_.conditions.size());
  for (Id unit = 0; unit < call_s_.size(); ++unit) {
    if (!sample(unit, 0)) return false;
    if (repeats_cases() && turns_to_drawing((unit + 1.0) / static_cast<double>(cases_.size()))) return false;
  }
  return true;
}

bool Sampler::begin_round(Id round) {
  if (drawing_) stretches_ = list_.draw->next_round(choice_);
  if (drawing_ || repeats_cases() || round == 1) return true;
  const double pass_s =
      std::accumulate(call_s_.begin(), call_s_.end(), 0.0) * static_cast<double>(list_.kind_of_call.size());
  // Once there is a whole pass, another is begun only if it should fit.
  if (!has_time_for(pass_s)) return false;
  // A call whose every start was missed must not miss in what may be the last pass.
  if (hooks_.elapsed() + (1 + pass_margin) * pass_s > options_.max_time_s &&
      std::ranges::any_of(cases_, [](const CaseSamples& entry) { return entry.kept() == 0; }))
    starts_.fall_back();
  return true;
}

bool Sampler::sample(Id unit, Id round) {
  if (drawing_) return run_stretches(unit, round);
  return repeats_cases() ? repeat_case(unit, round) : run_pass(unit, round);
}

/// The conditions of a kind stop together, so that those to be compared have seen the same noise. A trace has
/// kinds of one call, whose own intervals would never be tight, so all its kinds stop together too.
void Sampler::close_finished(std::vector<Id>& open) {
  if (drawing_) return close_drawn(open);
  if (!repeats_cases()) {
    if (has_enough(0, static_cast<Id>(list_.weights.size()))) open.clear();
    return;
  }
  const auto conditions = static_cast<Id>(list_.conditions.size());
  std::vector<bool> finished(list_.weights.size());
  for (const Id id : open) {
    if (const Id kind = id / conditions; id % conditions == 0) finished[kind] = has_enough(kind, kind + 1);
  }
  std::erase_if(open, [&](Id id) { return finished[id / conditions]; });
}

/// Whether those kinds have the samples that were asked for; or else a tight total under each condition.
bool Sampler::has_enough(Id first_kind, Id end_kind) {
  const std::size_t conditions = list_.conditions.size();
  const std::span entries =
      std::span(cases_).subspan(first_kind * conditions, (end_kind - first_kind) * conditions);
  if (const auto samples = options_.samples) {
    if (repeats_cases())
      return std::ranges::all_of(entries, [&](const CaseSamples& entry) { return entry.kept() >= *samples; });
    return complete() || whole_rounds_ >= *samples + max_rounds;
  }
  if (whole_rounds_ >= max_rounds) return true;
  if (whole_rounds_ < (repeats_cases() ? min_rounds : min_passes)) return false;
  std::vector<double> slack(conditions);
  for (std::size_t id = 0; id < entries.size(); ++id)
    slack[id % conditions] +=
        static_cast<double>(list_.weights[first_kind + id / conditions]) * slack_of(entries[id].estimate());
  return std::ranges::all_of(slack, [](double each) { return each >= 0; });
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

std::vector<Measured> Sampler::measure(Task task, Id round) {
  if (const double now = hooks_.elapsed();
      now >= next_save_ && now + 3 * save_seconds_ < options_.max_time_s) {
    hooks_.save();
    save_seconds_ = hooks_.elapsed() - now;
    saved_rows_ = rows_;
    next_save_ = hooks_.elapsed() + std::max(2.0, 20 * save_seconds_);
  }
  task.round = round;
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

bool Sampler::repeat_case(Id id, Id round) {
  const auto conditions = static_cast<Id>(list_.conditions.size());
  CaseSamples& entry = cases_[id];
  Task task{Task::Type::repeat_kind, id % conditions, id / conditions, 1};
  if (round > 0) {
    const auto fit = static_cast<std::uint64_t>(block_s_ / std::max(call_s_[id], 1e-9));
    std::uint64_t count =
        std::clamp<std::uint64_t>(fit, 1, round == 1 ? max_first_samples : max_block_samples);
    if (options_.samples)
      count = std::min(
          {count, (*options_.samples + min_rounds - 1) / min_rounds, *options_.samples - entry.kept()});
    if (count == 0) return true;
    task.count = static_cast<Id>(count);
    // The case before has left other data in the caches. A long call does not feel that, unless it must reuse
    // its own.
    task.warm_up =
        call_s_[id] <= max_block_seconds || list_.conditions[task.condition].buffers == BufferState::reused;
    task.taken = entry.kept() + entry.dropped();
    task.weight = static_cast<double>(list_.weights[task.first]) / task.count;
    task.point = list_.point_of(task.first);
  }
  const double calls = task.count + (task.warm_up ? 1 : 0);
  if (!has_time_for(call_s_[id] * calls)) return false;
  const double began = hooks_.elapsed();
  for (const Measured& call : measure(task, round)) {
    if (round == 0) entry.add_trial(call, false);
    if (round > 0) entry.add(call, round);
  }
  call_s_[id] = (hooks_.elapsed() - began) / calls;
  return true;
}

bool Sampler::run_pass(Id condition, Id round) {
  const auto calls = static_cast<Id>(list_.kind_of_call.size());
  const double pass_began = hooks_.elapsed();
  // At least one call per communicator, so that those that ran side by side do so from the start.
  Id batch = std::min(std::max<Id>(list_.communicators, 4), max_batch_calls);
  if (round > 0)
    batch = std::max(batch,
                     static_cast<Id>(std::min<double>(batch_seconds / call_s_[condition], max_batch_calls)));
  for (Id first = 0, end = 0; first < calls; first = end) {
    if (!has_time_for(0)) return false;
    const Id point = list_.point_of(list_.kind_of_call[first]);
    const Id limit = std::min(calls, first + batch);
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
                                                    (list_.unfilled.empty() || !list_.unfilled[call]));
      if (round > 0) entry.add(measured[call - first], round);
    }
    if (round == 0 && turns_to_drawing((condition + static_cast<double>(end) / calls) /
                                       static_cast<double>(list_.conditions.size())))
      return false;
    const double fit = (end - first) * batch_seconds / std::max(hooks_.elapsed() - began, 1e-9);
    batch = static_cast<Id>(
        std::min({std::max<double>(fit, list_.communicators), 4.0 * batch, double{max_batch_calls}}));
  }
  call_s_[condition] = std::max(hooks_.elapsed() - pass_began, 1e-9) / calls;
  return true;
}

}  // namespace a2av::replay
