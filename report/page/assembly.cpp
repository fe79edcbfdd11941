#include "report/page/assembly.hpp"

#include <algorithm>
#include <ctime>

#include "analysis/statistics/cases.hpp"
#include "base/error.hpp"
#include "base/units.hpp"
#include "report/page/sections/sections.hpp"

namespace a2av::page {

void Assembly::add_trace(const std::string& path, const Trace& trace, std::size_t traces,
                         const std::string& placement) {
  const TraceInput input{file_name(path), trace, profile_of(trace), traces, path};
  summarise_trace(page_, input);
  add_patterns(page_, input);
  add_time(page_, input);
  if (trace.timings.timestamps || !std::isnan(input.profile.total.time))
    applications_.push_back({path, {application_result(trace, input.name)}});

  if (!has_nodes(trace)) {
    if (fabric_) warn(path + " names no hosts, so it is not drawn on the fabric; give --ranks-per-node");
    return;
  }
  std::vector<PlacedLinks> links;
  std::vector<std::string> warnings;
  if (fabric_) {
    Network network(*fabric_, trace.hosts);
    links.push_back({placement, link_loads(network, loads_of(trace, recorded_hosts(trace), &network))});
    warnings = network.warnings();
  }
  for (const std::string& warning : warnings) warn(warning);
  add_fabric(page_, input.name, node_portions(rank_portions(trace, input.profile)), links, warnings);
}

void Assembly::add_result(const std::string& path) {
  if (suite::is_suite_results(path)) return add_suite_results(suite::read_suite_results(path));
  for (Platform& platform : read_platforms_or_links(path)) {
    if (platform.first().of_links()) {
      add_link_check(page_, platform.first());
    } else {
      add_platform(std::move(platform));
    }
  }
}

void Assembly::add_suite_results(suite::SuiteResults results) {
  add_suite(page_, suites_.emplace_back(std::move(results)));
}

void Assembly::add_platform(Platform platform) {
  ResultInput input{std::move(platform)};
  const std::string& path = input.platform.name;
  const std::string& folder = input.platform.first().folder;
  input.samples = read_samples(folder, input.platform.first());
  input.ranks = read_rank_portions(folder, input.platform.first());
  input.nodes = node_portions(input.ranks);
  if (input.platform.launches.size() > 1) input.platform.launches[0].label = file_name(path);
  // Folders of the same name, such as old/wrf and new/wrf, are told apart by their paths.
  if (std::ranges::count(platforms_, platform_title(input.platform), platform_title) > 0)
    input.platform.launches[0].label = path;
  summarise_result(page_, input.platform);
  add_time(page_, input);
  add_replay(page_, input);
  const std::string links = folder + "/links.csv";
  add_fabric(page_, platform_title(input.platform), input.nodes,
             path_exists(links) ? parse_link_table(read_text(links), links) : std::vector<PlacedLinks>());
  compare_with_first(applications_, input.platform);
  platforms_.push_back(std::move(input.platform));
}

Page Assembly::finish() {
  const auto others = static_cast<std::ptrdiff_t>(page_.summary.size());
  for (std::size_t i = 1; i < suites_.size(); ++i) add_score(page_, suites_[0], suites_[i], threshold_);
  if (!suites_.empty()) add_suite_scaling(page_, suites_);
  curves_ = scaling_curves(platforms_);
  for (const ScalingCurve& curve : curves_) add_scaling(page_, curve);
  for (std::size_t i = 1; i < platforms_.size(); ++i) {
    const std::span<const Platform> earlier = std::span(platforms_).first(i);
    const auto scales_with = [&](const Platform& other) {
      return on_one_curve(curves_, other, platforms_[i]);
    };
    if (!compare_with_first(earlier, platforms_[i]) && !platforms_[i].first().explanation &&
        std::ranges::none_of(earlier, scales_with))
      note(platforms_[i].name + " matches no earlier result, and is not compared; `a2av compare` says why");
  }
  // The verdicts between platforms are what a reader wants first.
  std::rotate(page_.summary.begin(), page_.summary.begin() + others, page_.summary.end());
  page_.origin = fmt::format("a2av {} · {}", A2AV_VERSION, utc_date(std::time(nullptr)));
  return std::move(page_);
}

bool Assembly::compare_with_first(std::span<const Platform> baselines, const Platform& other) {
  for (const Platform& baseline : baselines) {
    // An explanation measures other things than a plain replay beside it.
    if (!baseline.first().application &&
        baseline.first().explanation.has_value() != other.first().explanation.has_value())
      continue;
    // Between rank counts there is a curve, and no verdict.
    if (!curves_.empty() && baseline.first().ranks != other.first().ranks) continue;
    try {
      add_comparison(page_, baseline, other, compare(baseline, other, std::nullopt, threshold_), threshold_);
      return true;
    } catch (const Error&) {
      continue;  // nothing matches
    }
  }
  return false;
}

}  // namespace a2av::page
