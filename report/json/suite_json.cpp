#include "report/answers/suite.hpp"
#include "report/json/json.hpp"
#include "report/json/parts.hpp"

namespace a2av::report {
namespace {

Json suite_name_json(const suite::Manifest& manifest) {
  return {{"name", manifest.name}, {"version", manifest.version}};
}

Json speed_json(const suite::Speed& speed, std::string_view verdict) {
  return {{"score", speed.value.value},
          {"ci_low", speed.value.low},
          {"ci_high", speed.value.high},
          {"verdict", verdict}};
}

}  // namespace

std::string suite_json(const suite::SuiteResults& results) {
  Json members = Json::array();
  for (const suite::Entry& entry : results.entries) {
    members.push_back({{"name", entry.member},
                       {"weight", entry.weight},
                       {"ranks", entry.ranks},
                       {"launches", entry.platform.launches.size()}});
    if (entry.point) members.back().update(scaling_point_json(*entry.point));
  }
  return json_text({{"path", results.path},
                    {"suite", suite_name_json(results.record.manifest)},
                    {"launches", results.launches()},
                    {"members", std::move(members)},
                    {"findings", suite_findings(results)}});
}

std::string scores_json(const suite::Scores& scores) {
  Json all = Json::array();
  for (const suite::Score& score : scores.sides) {
    Json members = Json::array();
    for (const auto& [member, ranks, weight, baseline_s, other_s, speed] : score.entries) {
      members.push_back({{"name", member},
                         {"ranks", ranks},
                         {"weight", weight},
                         {"baseline_s", baseline_s},
                         {"other_s", other_s}});
      members.back().update(
          speed_json(speed, std::isnan(other_s) ? "invalid" : name_in(verdict_names, speed.verdict)));
    }
    Json& json = all.emplace_back(Json{{"other", score.path}});
    json.update(speed_json(score.speed, score.verdict()));
    json.update({{"members", std::move(members)},
                 {"problems", score.problems},
                 {"differences", differences_json(score.differences)},
                 {"warnings", score.warnings}});
  }
  return json_text({{"suite", suite_name_json(scores.sent)},
                    {"baseline", scores.baseline},
                    {"threshold", scores.threshold},
                    {"scores", std::move(all)}});
}

}  // namespace a2av::report
