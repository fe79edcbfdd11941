#pragma once

#include <optional>
#include <string>

#include "analysis/experiments/design.hpp"
#include "analysis/experiments/workload.hpp"
#include "core/base/options.hpp"
#include "replay/record/result_draft.hpp"
#include "replay/rounds/sampler.hpp"

namespace a2av::replay {

/// The command line, sorted by the stage that each flag is for.
struct Options {
  WorkloadOptions workload;
  DesignOptions design;
  SamplingOptions sampling;
  OutputOptions output;
  std::optional<Sync> sync;
  std::optional<std::string> variables_file;
  std::optional<std::string> values_file;
  bool with_job = true;
  double compute_ratio = 1;
  bool links = false;  ///< then only `output` counts
};

Usage replay_usage();
/// `words` starts with the program's name.
Options read_options(const Arguments& arguments, std::span<const std::string> words);

}  // namespace a2av::replay
