#include "report/text/platform_text.hpp"

#include "analysis/statistics/estimates.hpp"
#include "core/base/files.hpp"
#include "core/base/text_table.hpp"
#include "core/base/units.hpp"
#include "report/text/info_text.hpp"
#include "report/text/rates_text.hpp"
#include "report/text/rest_text.hpp"
#include "report/text/result_text.hpp"
#include "report/text/series_text.hpp"
#include "report/text/whole_job_text.hpp"

namespace a2av {
namespace {

std::string trace_facts(const Result& result) {
  if (result.of_links()) return {};
  std::string text = fact_line(
      "trace", fmt::format("{}, identity {}", result.trace_name, format_identity(result.trace_identity)));
  const auto& source = result.source;
  if (source && source->ranks != result.ranks)
    text += fact_line("rescaled", fmt::format("from {}, identity {}", count_of(source->ranks, "rank"),
                                              format_identity(source->identity)));
  if (source && source->scale_bytes != 1)
    text += fact_line("scaled", fmt::format("by {:g}, from identity {}", source->scale_bytes,
                                            format_identity(source->identity)));
  return text;
}

std::string launches_text(const Platform& platform) {
  TextTable table({"<launch", "<date", "<job", "typical total", "95% interval", "spent", "<"});
  const std::vector<Estimate> totals = platform.totals();
  for (std::size_t i = 0; const Result& launch : platform.launches) {
    table.add({file_name(launch.folder), launch.date, launch.job, format_time(totals[i].value),
               interval_text(totals[i]), format_time(spent_under(launch, 0).time.value),
               launch.complete ? "" : "incomplete"});
    ++i;
  }
  return table.text() + "\n" + over_launches_text(platform);
}

std::string one_platform_text(const Platform& platform) {
  const Result& result = platform.first();
  const bool several = platform.launches.size() > 1;
  const std::string what = result.of_links()           ? "a check of links"
                           : several                   ? count_of(platform.launches.size(), "launch")
                           : result.simulation.empty() ? "a replay"
                                                       : "a simulation";
  std::string text = fmt::format(
      "{}: {} on {}{}\n{}{}\n", printable(platform.name), what, count_of(result.ranks, "rank"),
      several || result.complete ? "" : " (incomplete)", trace_facts(result), result_facts_text(result));
  if (several)
    return text + launches_text(platform) + rest_result_text(platform.launches) +
           whole_run_text(platform.launches);
  text += result.of_links()    ? link_check_text(result)
          : result.explanation ? explanation_text(result)
                               : result_text(result);
  if (!result.rest.empty())
    text += (text.ends_with("\n\n") ? "" : "\n") + rest_result_text(platform.launches) + "\n" +
            rest_cases_text(result);
  text += whole_run_text(platform.launches);
  for (const std::string& warning : result.warnings) text += fmt::format("Note: {}.\n", printable(warning));
  return text;
}

}  // namespace

std::string over_launches_text(const Platform& platform) {
  const Result& first = platform.first();
  std::vector<std::vector<Total>> launches;
  for (const Result& launch : platform.launches) launches.push_back(totals_of(launch));
  std::string text;
  TextTable table({"<", "typical total", "95% interval", "spent", "95% interval"});
  for (std::size_t row = 0; row < launches[0].size(); ++row) {
    std::array<std::vector<Estimate>, 2> figures;
    for (const std::vector<Total>& totals : launches) {
      figures[0].push_back(totals[row].spent.time);
      figures[1].push_back(totals[row].time);
    }
    const Estimate spent = across_launches(figures[0]);
    const Estimate typical = across_launches(figures[1]);
    table.add({std::string(trim(point_name(first.sweep, launches[0][row].point) + " " +
                                condition_name(first, launches[0][row].condition))),
               format_time(typical.value), interval_text(typical), format_time(spent.value),
               interval_text(spent)});
    text = headline_text(typical, spent);
  }
  if (launches[0].size() > 1) text = table.text();
  for (const std::string& finding : standing_findings(platform, usual_threshold))
    text += printable(finding) + "\n";
  return text;
}

std::string result_facts_text(const Result& result) {
  std::string text;
  for (const auto& [name, value] :
       {std::pair("label", result.label), std::pair("date", result.date), std::pair("job", result.job),
        std::pair("hosts", hosts_summary(result.hosts)), std::pair("cpu", result.cpu),
        std::pair("gpu", result.gpu), std::pair("mpi", result.library()),
        std::pair("transport", result.transport), std::pair("collectives", result.collectives),
        std::pair("simulation", result.simulation)}) {
    if (!value.empty()) text += fact_line(name, value);
  }
  for (const auto& [name, value] : result.tuning) text += fact_line("tuning", name + "=" + value);
  return text;
}

std::string platforms_text(std::span<const Platform> platforms) {
  const std::vector<ScalingCurve> curves = scaling_curves(platforms);
  if (curves.size() == 1 && curves[0].points.size() == platforms.size()) return scaling_text(curves[0]);
  std::vector<std::string> parts;
  for (const ScalingCurve& curve : curves) parts.push_back(scaling_text(curve));
  for (const Platform& platform : platforms) parts.push_back(one_platform_text(platform));
  return join(parts, "\n");
}

}  // namespace a2av
