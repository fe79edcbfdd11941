#include "report/json/parts.hpp"

namespace a2av::report {

Json differences_json(std::span<const Difference> differences) {
  Json all = Json::array();
  for (const auto& [what, baseline, other] : differences)
    all.push_back({{"what", what}, {"baseline", baseline}, {"other", other}});
  return all;
}

Json scaling_point_json(const ScalingPoint& point) {
  return {{"ranks", point.ranks},
          {"hosts", point.hosts},
          {"bytes", point.bytes},
          {"total_s", point.time.value},
          {"ci_low_s", point.time.low},
          {"ci_high_s", point.time.high},
          {"efficiency", point.efficiency.value},
          {"efficiency_ci_low", point.efficiency.low},
          {"efficiency_ci_high", point.efficiency.high}};
}

Json scaling_json(std::span<const ScalingCurve> curves) {
  Json all = Json::array();
  for (const ScalingCurve& curve : curves) {
    Json points = Json::array();
    for (const ScalingPoint& point : curve.points)
      points.emplace_back(scaling_point_json(point))["path"] = point.name;
    all.push_back({{"trace", curve.trace}, {"points", std::move(points)}});
  }
  return all;
}

}  // namespace a2av::report
