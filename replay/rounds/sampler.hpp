#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/random.hpp"
#include "experiments/condition.hpp"
#include "experiments/mode.hpp"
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
  std::vector<bool> pipelined{};  ///< empty, or per call: its trial is filled and checked while others fly
  std::vector<Id> points{};       ///< empty, or per kind: its sweep point
  std::optional<Draw> draw{};     ///< none if every call must be made

  [[nodiscard]] Id point_of(Id kind) const { return points.empty() ? 0 : points[kind]; }
};

/// How the sampler reaches the ranks, the disk and the time. None of it needs MPI in a test.
struct SamplerHooks {
  std::function<std::vector<Measured>(const Task&)> measure;
  std::function<void()> save;
  std::function<void(const std::string&)> show;
  std::function<double()> elapsed;  ///< seconds since the launch
  std::function<RoundEstimates(Id rounds)> estimate{};
};

/// Decides, on process 0, what is measured next and when it is enough: a trial of every case, then shuffled
/// rounds. Where those would take too long, and for paired experiments, each round is a few drawn calls.
class Sampler {
 public:
  Sampler(const SamplingOptions& options, CaseList list, StartPolicy starts, SamplerHooks hooks);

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

  void run_patterns();
  bool repeat_case(Id id, std::size_t round);
  [[nodiscard]] bool kind_is_done(Id kind, std::size_t rounds);

  void run_trace();
  bool run_pass(Id condition, std::size_t round);
  [[nodiscard]] bool trace_is_done(std::size_t passes);

  // In drawn_rounds.cpp.
  void run_drawn();
  bool run_trials();
  bool run_examples();
  bool run_round(std::span<const Stretch> stretches, Id round, Id condition);
  bool run_stretch(const Stretch& stretch, Id round, Id condition);
  void drop_decided(std::vector<Id>& open);

  bool has_time_for(double seconds);
  std::vector<Measured> measure(Task task, std::size_t round);

  SamplingOptions options_;
  CaseList list_;
  StartPolicy starts_;
  SamplerHooks hooks_;
  Random random_;
  std::vector<CaseSamples> cases_;
  std::vector<double> costs_;  ///< the last seconds per call of each case, or per pass of each condition
  std::uint64_t serial_ = 0;
  Id whole_rounds_ = 0;
  double began_ = 0;
  double next_save_ = 1;
  double save_seconds_ = 0;       ///< that the last save took
  std::uint64_t saved_rows_ = 1;  ///< cases and samples, at that save
  std::uint64_t rows_ = 0;
  bool drawing_ = false;
  std::vector<bool> drawn_;  ///< per call
  bool out_of_time_ = false;
};

}  // namespace a2av::replay
