#pragma once

#include <optional>
#include <vector>

#include "analysis/experiments/condition.hpp"
#include "analysis/experiments/mode.hpp"
#include "core/base/random.hpp"
#include "replay/rounds/case_samples.hpp"
#include "replay/rounds/draw.hpp"
#include "replay/rounds/round_sums.hpp"
#include "replay/rounds/task.hpp"

namespace a2av::replay {

struct SamplingOptions {
  ReplayMode mode = ReplayMode::patterns;
  std::optional<std::uint64_t> samples{};
  double max_time_s = 60;
  std::uint64_t seed = 1;
  std::optional<double> draw_s{};  ///< calls are drawn, and for this long
};

/// What there is to sample. Case `kind * conditions + condition` is one of each.
struct CaseList {
  std::vector<Condition> conditions;
  std::vector<std::uint64_t> weights;  ///< per kind
  std::vector<Id> kind_of_call;
  std::vector<Id> epochs;  ///< per call; a task must hold whole epochs
  Id communicators = 1;
  std::vector<bool> unfilled{};  ///< empty, or per call: only its trial is filled and checked
  std::vector<Id> points{};      ///< empty, or per kind: its sweep point
  std::optional<Draw> draw{};    ///< none if every call must be made

  [[nodiscard]] Id point_of(Id kind) const { return points.empty() ? 0 : points[kind]; }
};

/// The ranks, the disk and the clock, as the sampler uses them. A test needs no MPI for it.
class SamplerHooks {
 public:
  virtual ~SamplerHooks() = default;
  virtual std::vector<Measured> measure(const Task& task) = 0;
  virtual RoundEstimates estimate(Id rounds) = 0;
  /// Seconds since the launch.
  virtual double elapsed() = 0;
  /// Writes what there is so far.
  virtual void save() = 0;
};

/// Decides, on process 0, what is measured next and when it is enough: a trial of every case, then shuffled
/// rounds. A round repeats each case, or passes through the trace under each condition. Where that would take
/// too long, and for paired experiments, it is a few drawn calls.
class Sampler {
 public:
  Sampler(const SamplingOptions& options, CaseList list, StartPolicy starts, SamplerHooks& hooks);

  void run();

  [[nodiscard]] const std::vector<CaseSamples>& cases() const { return cases_; }
  /// Every case has samples, and as many as were asked for.
  [[nodiscard]] bool complete() const;
  [[nodiscard]] const StartPolicy& starts() const { return starts_; }
  [[nodiscard]] bool ran_out_of_time() const { return out_of_time_; }

  /// The last round that has run to its end.
  [[nodiscard]] Id whole_rounds() const { return whole_rounds_; }
  /// None unless calls were drawn.
  [[nodiscard]] const Draw* draw() const { return drawing_ ? &*list_.draw : nullptr; }
  /// Per kind, how many different calls were drawn and timed under the first condition.
  [[nodiscard]] std::vector<std::uint64_t> drawn_calls() const;

 private:
  [[nodiscard]] bool draws_from_the_start() const;
  /// Turns to drawing if the trial, of which that share is done, shows that too few rounds would fit.
  bool turns_to_drawing(double share_done);
  [[nodiscard]] bool repeats_cases() const { return !drawing_ && options_.mode == ReplayMode::patterns; }

  // A unit is what a round shuffles: a case if cases are repeated, and else a condition. Those that return
  // a bool give false when sampling cannot go on.
  bool run_trials();
  bool begin_round(Id round);
  bool sample(Id unit, Id round);
  void close_finished(std::vector<Id>& open);
  [[nodiscard]] bool has_enough(Id first_kind, Id end_kind);

  bool repeat_case(Id id, Id round);
  bool run_pass(Id condition, Id round);

  // In drawn_rounds.cpp.
  bool run_drawn_trials();
  bool run_examples();
  bool run_stretches(Id condition, Id round);
  bool run_stretch(const Stretch& stretch, Id round, Id condition);
  void close_drawn(std::vector<Id>& open);

  bool has_time_for(double seconds);
  std::vector<Measured> measure(Task task, Id round);

  SamplingOptions options_;
  CaseList list_;
  StartPolicy starts_;
  SamplerHooks& hooks_;
  Random random_;
  std::vector<CaseSamples> cases_;
  std::vector<double> call_s_;  ///< per unit, what a call last took, with all that surrounds it
  double block_s_ = 0;          ///< how long a case is repeated for in a round
  std::uint64_t serial_ = 0;
  Id whole_rounds_ = 0;
  double began_ = 0;  ///< the trials, and later the rounds
  double next_save_ = 1;
  double save_seconds_ = 0;       ///< that the last save took
  std::uint64_t saved_rows_ = 1;  ///< cases and samples, at that save
  std::uint64_t rows_ = 0;
  bool drawing_ = false;
  Random choice_;  ///< its own stream, so that the drawn calls are the same whatever the conditions
  std::vector<Stretch> stretches_;  ///< of this round
  Id next_look_ = 0;                ///< the round after which drawn figures are next looked at
  std::vector<bool> drawn_;         ///< per call
  bool out_of_time_ = false;
};

}  // namespace a2av::replay
