#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/random.hpp"
#include "replay/experiments/condition.hpp"
#include "replay/mode.hpp"
#include "replay/sampling/case_samples.hpp"
#include "replay/sampling/task.hpp"

namespace a2av::replay {

struct SamplingOptions {
  ReplayMode mode = ReplayMode::patterns;
  std::optional<std::uint64_t> samples{};
  double max_time_s = 60;
  std::uint64_t seed = 1;
};

/// What there is to sample. Case `kind * conditions + condition` is one of each.
struct CaseList {
  std::vector<Condition> conditions;
  std::vector<std::uint64_t> weights;  ///< per kind
  std::vector<Id> kind_of_call;
  std::vector<Id> epochs;  ///< per call; a task must hold whole epochs
  Id communicators = 1;
  std::vector<bool> pipelined{};  ///< empty, or per call: its trial is filled and checked while others fly
};

/// How the sampler reaches the ranks, the disk and the time. None of it needs MPI in a test.
struct SamplerHooks {
  std::function<std::vector<Measured>(const Task&)> measure;
  std::function<void()> save;
  std::function<void(const std::string&)> show;
  std::function<double()> elapsed;  ///< seconds since the launch
};

/// Decides, on process 0, what is measured next and when it is enough: a trial of every case, then shuffled
/// rounds.
class Sampler {
 public:
  Sampler(const SamplingOptions& options, CaseList list, StartPolicy starts, SamplerHooks hooks);

  void run();

  [[nodiscard]] const std::vector<CaseSamples>& cases() const { return cases_; }
  /// Every case has samples, and as many as were asked for.
  [[nodiscard]] bool complete() const;
  [[nodiscard]] const StartPolicy& starts() const { return starts_; }
  [[nodiscard]] bool ran_out_of_time() const { return out_of_time_; }

 private:
  void run_patterns();
  bool repeat_case(Id id, std::size_t round);
  [[nodiscard]] bool kind_is_done(Id kind, std::size_t rounds);

  void run_trace();
  bool run_pass(Id condition, std::size_t round);
  [[nodiscard]] bool trace_is_done(std::size_t passes);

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
  std::size_t passes_ = 0;
  double next_save_ = 1;
  bool out_of_time_ = false;
};

}  // namespace a2av::replay
