#include <algorithm>
#include <ctime>

#include "base/units.hpp"
#include "cli/commands.hpp"
#include "placement/flags.hpp"
#include "report/sections/sections.hpp"
#include "trace/file/trace_file.hpp"

namespace a2av::cli {
namespace {

Usage report_usage() {
  return {
      "a2av report TRACE-or-RESULT... -o FILE [options]",
      "Writes one HTML file that opens without a server or a network. An input is a trace, a result, or a\n"
      "folder of results. Each result is compared with the first earlier one, and with the timed trace, "
      "that\n"
      "has its patterns.",
      "a2av report wrf.a2av results/old-cluster results/new-cluster -o report.html",
      {{"output,o", "FILE", "the page (default: report.html)"},
       force_flag(),
       {"title", "TEXT", "its title (default: the inputs' names)"},
       {"threshold", "PERCENT", "the least difference that matters (default: 5%)"},
       ranks_per_node_flag(),
       fabric_flag(),
       name_map_flag()}};
}

class Reporter {
 public:
  explicit Reporter(const Arguments& arguments)
      : ranks_per_node_(arguments.get("ranks-per-node", parse_rank_count)),
        threshold_(arguments.get("threshold", parse_percent).value_or(0.05)) {
    if (const auto source = fabric_source(arguments)) fabric_ = source->read();
    if (fabric_) hosts_ = host_names(*fabric_);
  }

  void add_trace(const std::string& path, std::size_t traces) {
    Trace trace = read_trace(path);
    if (ranks_per_node_) assume_packed_nodes(trace, *ranks_per_node_);
    if (ranks_per_node_ && fabric_)
      std::ranges::copy(
          std::span<const std::string>(hosts_).first(std::min(hosts_.size(), trace.hosts.size())),
          trace.hosts.begin());
    const page::TraceInput input{file_name(path), trace, profile_of(trace), traces};
    page::summarise_trace(page, input);
    page::add_patterns(page, input);
    page::add_time(page, input);
    if (trace.timings.timestamps || !std::isnan(input.profile.total.time))
      applications_.push_back({path, {application_result(trace, input.name)}});

    std::vector<PlacedLinks> links;
    std::vector<std::string> warnings;
    if (fabric_ && !has_nodes(trace))
      warn(path + " names no hosts, so it is not drawn on the fabric; give --ranks-per-node");
    if (fabric_ && has_nodes(trace)) {
      Network network(*fabric_, trace.hosts);
      std::vector<Id> hosts;
      for (const Process& process : trace.processes) hosts.push_back(process.host);
      links.push_back(
          {ranks_per_node_ ? "packed" : "recorded", link_loads(network, loads_of(trace, hosts, &network))});
      warnings = network.warnings();
    }
    for (const std::string& warning : warnings) warn(warning);
    if (has_nodes(trace))
      page::add_fabric(page, input.name, node_portions(rank_portions(trace, input.profile)), links, warnings);
  }

  void add_result(const std::string& path) {
    page::ResultInput input{load_platform(path)};
    const std::string& folder = input.platform.folder;
    input.samples = read_samples(folder, input.platform.first());
    input.ranks = read_rank_portions(folder, input.platform.first());
    input.nodes = node_portions(input.ranks);
    if (input.platform.launches.size() > 1) input.platform.launches[0].label = file_name(path);
    // Folders of the same name, such as old/wrf and new/wrf, are told apart by their paths.
    if (std::ranges::count(platforms_, page::platform_title(input.platform), page::platform_title) > 0)
      input.platform.launches[0].label = path;
    page::summarise_result(page, input.platform);
    page::add_time(page, input);
    page::add_replay(page, input);
    const std::string links = folder + "/links.csv";
    page::add_fabric(
        page, page::platform_title(input.platform), input.nodes,
        path_exists(links) ? parse_link_table(read_text(links), links) : std::vector<PlacedLinks>());
    compare_with_first(applications_, input.platform);
    platforms_.push_back(std::move(input.platform));
  }

  /// The verdicts between platforms are what a reader wants first.
  void compare_platforms() {
    const auto others = static_cast<std::ptrdiff_t>(page.summary.size());
    for (std::size_t i = 1; i < platforms_.size(); ++i) {
      if (!compare_with_first(std::span(platforms_).first(i), platforms_[i]) &&
          !platforms_[i].first().explanation)
        note(platforms_[i].name + " matches no earlier result, and is not compared; `a2av compare` says why");
    }
    std::rotate(page.summary.begin(), page.summary.begin() + others, page.summary.end());
  }

  page::Page page;

 private:
  bool compare_with_first(std::span<const Platform> baselines, const Platform& other) {
    for (const Platform& baseline : baselines) {
      // An explanation measures other things than a plain replay beside it.
      if (!baseline.first().application &&
          baseline.first().explanation.has_value() != other.first().explanation.has_value())
        continue;
      try {
        page::add_comparison(page, baseline, other, compare(baseline, other, std::nullopt, threshold_),
                             threshold_);
        return true;
      } catch (const Error&) {
        continue;  // nothing matches
      }
    }
    return false;
  }

  std::optional<Rank> ranks_per_node_;
  double threshold_;
  std::optional<Fabric> fabric_;
  std::vector<std::string> hosts_;  ///< the fabric's, which the nodes of --ranks-per-node stand for
  std::vector<Platform> applications_;
  std::vector<Platform> platforms_;
};

int run_report(const Arguments& arguments) {
  const std::vector<std::string>& paths = arguments.operands();
  if (paths.empty()) fail_usage("name at least one trace or result; see --help");
  const std::string output = checked_output(arguments, "report.html");
  Reporter reporter(arguments);
  const std::size_t traces = paths.size() - static_cast<std::size_t>(std::ranges::count_if(paths, is_folder));
  std::vector<std::string> names;
  for (const std::string& path : paths) {
    names.push_back(file_name(path));
    if (!is_folder(path)) reporter.add_trace(path, traces);
  }
  for (const std::string& path : paths) {
    if (is_folder(path)) reporter.add_result(path);
  }
  reporter.compare_platforms();
  if (names.size() > 3) names = {names[0], fmt::format("{} more", names.size() - 1)};
  reporter.page.title = arguments.text("title").value_or(join(names, names.size() == 2 ? " and " : ", "));
  reporter.page.origin = fmt::format("a2av {} · {}", A2AV_VERSION, utc_date(std::time(nullptr)));
  const std::string html = page::page_html(reporter.page);
  write_file(output, html);
  tell("wrote " + printable(output), format_bytes(static_cast<double>(html.size())));
  return 0;
}

}  // namespace

const Command report_command{"report", "write traces and results as one HTML page", report_usage, run_report};

}  // namespace a2av::cli
