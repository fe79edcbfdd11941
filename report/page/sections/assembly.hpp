#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/placement/fabric/fabric.hpp"
#include "report/page/sections/sections.hpp"

namespace a2av::page {

/// Whether it starts as the files do that `a2av tune` writes.
bool is_tuned_settings(const std::string& path);

/// Puts traces, and then results, on a page, and compares those that have the same patterns.
class Assembly {
 public:
  /// `inputs` are the paths of all that will be added.
  Assembly(double threshold, std::optional<Fabric> fabric, std::vector<std::string> inputs = {})
      : threshold_(threshold), fabric_(std::move(fabric)), inputs_(std::move(inputs)) {}

  /// `traces` share the page's room. `placement` names where the trace's hosts come from.
  void add_trace(const std::string& path, const Trace& trace, std::size_t traces,
                 const std::string& placement, const std::optional<PredictedSavings>& savings = {},
                 const model::FittedView& view = {});
  /// A result, a folder of results or of nights, a check of links, or what `suite run` wrote.
  void add_result(const std::string& path);
  void add_suite_results(suite::SuiteResults results);
  /// A file that `a2av tune` wrote.
  void add_settings(const std::string& path);
  Page finish();

 private:
  /// Its file's name; or its path, as for old/wrf beside new/wrf.
  [[nodiscard]] std::string name_of(const std::string& path) const;
  void add_platform(Platform platform);
  bool add_nights(const std::string& path);
  void compare_captures();
  void rank_platforms();
  void predict_whole_jobs();
  void add_mismatch(const Platform& platform);
  bool compare_with_first(std::span<const Platform> baselines, const Platform& other);

  double threshold_;
  std::optional<Fabric> fabric_;
  std::vector<std::string> inputs_;
  Page page_;
  std::vector<Capture> captures_;
  std::vector<Platform> platforms_;
  std::vector<ScalingCurve> curves_;
  std::vector<suite::SuiteResults> suites_;
};

}  // namespace a2av::page
