#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/launches/platform.hpp"
#include "core/result_format/output_folder.hpp"
#include "replay/plan/launch_planner.hpp"
#include "replay/rounds/sampler.hpp"

namespace a2av::replay {

/// A result while it is measured, with what it needs of the trace and the design once they are gone.
class ResultDraft {
 public:
  ResultDraft(OutputOptions options, const Workload& workload, const Design& design, const Planner& planner);

  /// Call it for each plan in turn, with `LaunchPlanner::rank_figures`.
  void add_ranks(std::vector<RankFigures> ranks) { ranks_of_plan_.push_back(std::move(ranks)); }
  /// Takes the folder.
  void open();
  /// Whether it had a result. That stays until the last save, and for good if this one gets no total.
  [[nodiscard]] bool replaces() const { return replaces_; }
  /// Works out the result's figures, and returns their samples.
  std::vector<Rounds> summarise(const Sampler& sampler, const RoundEstimates& estimates);
  /// `times` are per process, then per condition. It may be repeated as the replay goes on.
  void write(std::vector<Rounds> samples, std::span<const ProcessTimes> times, bool last) const;

  /// The application's own times, if they can be set beside the replay's.
  [[nodiscard]] const std::optional<Platform>& application() const { return application_; }

  Result result;

 private:
  void describe_draw(const Sampler& sampler);

  OutputOptions options_;
  const Design& design_;
  bool replaces_ = false;
  std::optional<Platform> application_;
  std::vector<bool> blocking_;  ///< per kind
  std::vector<std::vector<RankFigures>> ranks_of_plan_;
};

}  // namespace a2av::replay
