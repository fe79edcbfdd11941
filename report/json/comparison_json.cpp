#include "report/answers/whole_job.hpp"
#include "report/json/json.hpp"
#include "report/json/parts.hpp"

namespace a2av::report {
namespace {

Json with_ratio(Json object, const Ratio& ratio) {
  object.update({{"ratio", ratio.ratio.value},
                 {"ci_low", ratio.ratio.low},
                 {"ci_high", ratio.ratio.high},
                 {"verdict", name_in(verdict_names, ratio.verdict)},
                 {"baseline_s", ratio.baseline},
                 {"other_s", ratio.other}});
  return object;
}

Json platform_json(const Platform& platform) {
  return {{"path", platform.name},
          {"label", platform.first().label},
          {"launches", platform.launches.size()},
          {"application", platform.first().capture() != nullptr},
          {"simulated", platform.first().model() != nullptr}};
}

Json whole_job_json(const ComparedPair& pair) {
  constexpr std::array<const char*, job_parts> keys{"computing",   "all_to_all", "point_to_point",
                                                    "collectives", "one_sided",  "io"};
  const WholeJob& job = *pair.job;
  Json json{{"application_run_s", job.run},
            {"application_spent_s", job.spent},
            {"compute_ratio", job.compute_ratio}};
  for (const auto& [key, figure] :
       {std::pair<std::string, Estimate>("predicted_spent_s", job.predicted_spent),
        {"predicted_run_s", job.predicted_run}})
    json.update({{key, figure.value}, {key + "_ci_low", figure.low}, {key + "_ci_high", figure.high}});
  Json& parts = json["parts"];
  for (std::size_t each = 0; each < job_parts && !job.obstacle; ++each) {
    const auto& [measured, here, there, predicted] = job.parts[each];
    parts[keys[each]] = {
        {"measured_s", measured}, {"here_s", here}, {"there_s", there}, {"predicted_s", predicted}};
  }
  json["prediction"] = whole_job_sentences(job);
  json["assumptions"] = whole_job_assumptions(job);
  return json;
}

Json one_comparison(const ComparedPair& pair) {
  if (!pair.comparison) {
    Json json{{"baseline", platform_json(pair.baseline)}, {"other", platform_json(pair.other)}};
    json.update(whole_job_json(pair));
    return json;
  }
  const Result& baseline = pair.baseline.first();
  const Comparison& comparison = *pair.comparison;
  Json cases = Json::array();
  for (const CaseRatio& each : comparison.cases) {
    const Case& entry = baseline.cases[each.baseline_case];
    const ConditionNames& condition = baseline.conditions[entry.condition];
    cases.push_back(with_ratio({{"case", each.baseline_case},
                                {"other_case", each.other_case},
                                {"pattern", entry.pattern},
                                {"weight", entry.weight},
                                {"form", entry.form},
                                {"exchange", condition.exchange},
                                {"placement", condition.placement},
                                {"arrival", condition.arrival},
                                {"buffers", condition.buffers}},
                               each.ratio));
  }
  Json totals = Json::array();
  for (const TotalRatio& total : comparison.totals)
    totals.push_back(with_ratio({{"name", total.name}}, total.ratio));
  Json warnings = comparison.warnings;
  for (const Difference& difference : comparison.differences) {
    warnings.push_back(
        fmt::format("{} differs: {} against {}", difference.what, difference.baseline, difference.other));
  }
  Json json = with_ratio({{"baseline", platform_json(pair.baseline)}, {"other", platform_json(pair.other)}},
                         comparison.total);
  json.update({{"statistic", comparison.of_transfer ? "transfer" : "time"},
               {"match", name_in(match_names, comparison.match)},
               {"wait_ratio", comparison.wait.ratio.value},
               {"spent_ratio", comparison.spent.ratio.value},
               {"spent_ratio_ci_low", comparison.spent.ratio.low},
               {"spent_ratio_ci_high", comparison.spent.ratio.high},
               {"complete", comparison.complete},
               {"like_for_like", comparison.unlike.empty()},
               {"unlike", comparison.unlike},
               {"baseline_coverage", comparison.baseline_share},
               {"other_coverage", comparison.other_share},
               {"warnings", std::move(warnings)},
               {"differences", differences_json(comparison.differences)},
               {"totals", std::move(totals)},
               {"cases", std::move(cases)}});
  if (pair.job) json.update(whole_job_json(pair));
  return json;
}

}  // namespace

std::string comparison_json(const Comparisons& all) {
  Json comparisons = Json::array();
  for (const ComparedPair& pair : all.pairs) comparisons.push_back(one_comparison(pair));
  return json_text({{"baseline", platform_json(all.baseline)},
                    {"threshold", all.threshold},
                    {"comparisons", std::move(comparisons)},
                    {"scaling", scaling_json(all.curves)}});
}

}  // namespace a2av::report
