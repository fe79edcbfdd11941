#include "replay/conductor.hpp"

#include <numeric>

#include "base/units.hpp"

namespace a2av::replay {
namespace {

constexpr std::size_t min_rounds = 10;
constexpr std::size_t min_passes = 6;
constexpr std::size_t max_rounds = 200;
constexpr double block_seconds = 0.01;
constexpr std::uint64_t max_block_samples = 50;
/// How long a stretch of the trace should take, so that the time limit is looked at often enough.
constexpr double stretch_seconds = 0.25;
constexpr Id max_stretch_calls = 1 << 16;

std::vector<Id> numbers(std::size_t count) {
  std::vector<Id> all(count);
  std::iota(all.begin(), all.end(), Id{0});
  return all;
}

}  // namespace

Conductor::Conductor(const Options& options, Score score, Stagehands hands)
    : options_(options),
      score_(std::move(score)),
      hands_(std::move(hands)),
      random_(options.seed),
      cases_(score_.weights.size() * score_.settings.size()),
      costs_(cases_.size()) {}

void Conductor::run() {
  if (options_.mode == ReplayMode::patterns) {
    run_patterns();
  } else {
    run_trace();
  }
}

bool Conductor::complete() const {
  const bool by_pass = options_.mode == ReplayMode::trace;
  const std::uint64_t wanted = by_pass ? 1 : options_.samples.value_or(1);
  return std::ranges::all_of(cases_, [&](const CaseSamples& entry) { return entry.kept() >= wanted; }) &&
         (!by_pass || passes_ >= options_.samples.value_or(1));
}

bool Conductor::has_time_for(double seconds) {
  out_of_time_ = out_of_time_ || hands_.elapsed() + seconds > options_.max_time_s;
  return !out_of_time_;
}

std::vector<Measured> Conductor::measure(Task task, std::size_t round) {
  if (const double now = hands_.elapsed(); now >= next_save_) {
    hands_.save();
    next_save_ = hands_.elapsed() + std::max(2.0, 20 * (hands_.elapsed() - now));
  }
  hands_.show(fmt::format("{}, {:.0f} s of at most {:.0f} s",
                          round == 0 ? "first calls" : fmt::format("round {}", round), hands_.elapsed(),
                          options_.max_time_s));
  task.trial = round == 0;
  task.serial = ++serial_;
  return hands_.measure(task);
}

void Conductor::run_patterns() {
  const std::size_t settings = score_.settings.size();
  std::vector<Id> open = numbers(cases_.size());
  for (std::size_t round = 0; !open.empty(); ++round) {
    if (round > 0) random_.shuffle(open);
    for (const Id id : open) {
      if (!repeat_case(id, round)) return;
    }
    // The cases of a pattern stop together, so that those to be compared have seen the same noise.
    std::vector<Id> going_on;
    for (const Id id : open) {
      const auto kind = static_cast<Id>(id / settings);
      if (id % settings != 0 || kind_is_done(kind, round)) continue;
      for (Id each = id; each < id + settings; ++each) going_on.push_back(each);
    }
    open = std::move(going_on);
  }
}

bool Conductor::repeat_case(Id id, std::size_t round) {
  const auto settings = static_cast<Id>(score_.settings.size());
  CaseSamples& entry = cases_[id];
  Task task{Task::Type::repeat_kind, id % settings, id / settings, 1};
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
    task.warm_up = fit > 0 || score_.settings[task.setting].buffers == BufferState::reused;
    task.taken = entry.kept() + entry.dropped();
  }
  const double calls = task.count + (task.warm_up ? 1 : 0);
  if (!has_time_for(costs_[id] * calls)) return false;
  const double began = hands_.elapsed();
  for (const Measured& call : measure(task, round)) {
    if (round == 0) entry.add_trial(call, false);
    if (round > 0) entry.add(call, round);
  }
  costs_[id] = (hands_.elapsed() - began) / calls;
  return true;
}

bool Conductor::kind_is_done(Id kind, std::size_t rounds) {
  const std::size_t settings = score_.settings.size();
  return std::ranges::all_of(std::span(cases_).subspan(kind * settings, settings), [&](CaseSamples& entry) {
    if (options_.samples) return entry.kept() >= *options_.samples;
    if (rounds < min_rounds) return false;
    const Estimate estimate = entry.estimate();
    return rounds >= max_rounds || reach_of(estimate) <= tight_reach * estimate.value;
  });
}

void Conductor::run_trace() {
  std::vector<Id> settings = numbers(score_.settings.size());
  for (std::size_t round = 0; round == 0 || !trace_is_done(passes_); ++round) {
    // Once there is a whole pass, another is begun only if it should fit.
    if (round > 1 && !has_time_for(std::accumulate(costs_.begin(), costs_.end(), 0.0))) return;
    if (round > 0) random_.shuffle(settings);
    for (const Id setting : settings) {
      if (!run_pass(setting, round)) return;
    }
    passes_ = round;
  }
}

bool Conductor::run_pass(Id setting, std::size_t round) {
  const auto calls = static_cast<Id>(score_.kind_of_call.size());
  const double pass_began = hands_.elapsed();
  // At least one call per communicator, so that those that ran side by side do so from the start.
  Id stretch = std::min(std::max<Id>(score_.communicators, 4), max_stretch_calls);
  if (round > 0)
    stretch = std::max(stretch, static_cast<Id>(std::min<double>(calls * stretch_seconds / costs_[setting],
                                                                 max_stretch_calls)));
  for (Id first = 0, end = 0; first < calls; first = end) {
    if (!has_time_for(0)) return false;
    end = std::min(calls, first + stretch);
    while (end < calls && score_.epochs[end] == score_.epochs[end - 1]) ++end;
    const double began = hands_.elapsed();
    const std::vector<Measured> measured =
        measure({Task::Type::run_calls, setting, first, end - first}, round);
    for (Id call = first; call < end; ++call) {
      CaseSamples& entry = cases_[score_.kind_of_call[call] * score_.settings.size() + setting];
      if (round == 0)
        entry.add_trial(measured[call - first], score_.settings[setting].buffers != BufferState::reused);
      if (round > 0) entry.add(measured[call - first], round);
    }
    const double fit = (end - first) * stretch_seconds / std::max(hands_.elapsed() - began, 1e-9);
    stretch = static_cast<Id>(
        std::min({std::max<double>(fit, score_.communicators), 4.0 * stretch, double{max_stretch_calls}}));
  }
  costs_[setting] = std::max(hands_.elapsed() - pass_began, 1e-9);
  return true;
}

/// A trace has patterns of one call, whose own intervals would never be tight. So the total's must be.
bool Conductor::trace_is_done(std::size_t passes) {
  if (options_.samples)
    return passes >= *options_.samples && (complete() || passes >= *options_.samples + max_rounds);
  if (passes < min_passes || passes >= max_rounds) return passes >= max_rounds;
  const std::size_t settings = score_.settings.size();
  std::vector<double> slack(settings);
  for (Id id = 0; id < cases_.size(); ++id) {
    const Estimate estimate = cases_[id].estimate();
    slack[id % settings] += static_cast<double>(score_.weights[id / settings]) *
                            (tight_reach * estimate.value - reach_of(estimate));
  }
  return std::ranges::all_of(slack, [](double each) { return each >= 0; });
}

}  // namespace a2av::replay
