#include "base/error.hpp"
#include "base/units.hpp"
#include "report/page/sections/sections.hpp"
#include "report/text/comparison_text.hpp"
#include "report/text/result_text.hpp"

namespace a2av::page {

Figure differences_figure(const std::string& first, const std::string& second,
                          std::span<const Difference> differences) {
  Figure figure{
      "table", "What else differs", "", {{"what", "text"}, {first, "text"}, {second, "text"}}, true};
  for (const Difference& difference : differences)
    figure.add({difference.what, difference.baseline, difference.other});
  return figure;
}

void add_comparison(Page& page, const Platform& baseline, const Platform& other, const Comparison& comparison,
                    double threshold) {
  const bool of_application = baseline.first().application;
  const std::string first = of_application ? "the application" : platform_title(baseline);
  const std::string second = platform_title(other);
  Block block{fmt::format("{} against {}", second, first)};
  Figure ratios{
      "dots",
      fmt::format("{} ÷ {}", second, first),
      fmt::format("Of {} per call, with 95% intervals. Within the band, {} either way, counts as the same.",
                  comparison.of_transfer ? "transfer" : "time", format_percent(threshold)),
      {{"case", "text", "label"},
       {"ratio", "ratio", "value"},
       {"95% low", "ratio", "low"},
       {"95% high", "ratio", "high"},
       {"verdict", "text", "verdict"},
       {"baseline", "seconds"},
       {"other", "seconds"}},
      true,
      threshold};
  for (const auto& [name, weight, ratio] : named_ratios(baseline.first(), comparison)) {
    if (!std::isnan(ratio.baseline))
      ratios.add({name, ratio.ratio.value, ratio.ratio.low, ratio.ratio.high,
                  comparison.agreement ? "" : std::string(name_in(verdict_names, ratio.verdict)),
                  ratio.baseline, ratio.other});
  }
  block.figures.push_back(ratios);
  block.figures.push_back(differences_figure(first, second, comparison.differences));

  const Ratio& total = comparison.total;
  Block summary{block.title, fmt::format("Comparison of {}", comparison.of_transfer ? "transfer" : "time")};
  summary.headlines = {
      {"Verdict", std::string(name_in(verdict_names, total.verdict)),
       "threshold " + format_percent(threshold)},
      {"Ratio", std::isnan(total.ratio.value) ? "-" : fmt::format("{:.3f}", total.ratio.value),
       total.ratio.low < total.ratio.high
           ? fmt::format("95%: {:.3f} to {:.3f}", total.ratio.low, total.ratio.high)
           : ""},
      {"Baseline", format_time(total.baseline), first},
      {"Other", format_time(total.other), second}};
  if (comparison.agreement) {
    summary.headlines[0] = {"Agreement", distance_text(comparison.agreement->value),
                            "of the application's time"};
  }
  if (!comparison.unlike.empty())
    summary.findings.push_back(fmt::format("It is not like for like: {}.", join(comparison.unlike, "; ")));
  for (const Difference& difference : comparison.differences)
    summary.findings.push_back(fmt::format("They also differ in {}: {} against {}.", difference.what,
                                           difference.other, difference.baseline));
  summary.warnings = comparison.warnings;
  page.summary.push_back(std::move(summary));
  (of_application ? page.replay : page.platforms).push_back(std::move(block));
}

}  // namespace a2av::page
