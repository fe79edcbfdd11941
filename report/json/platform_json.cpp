#include "core/base/units.hpp"
#include "report/json/json.hpp"
#include "report/json/parts.hpp"

namespace a2av::report {
namespace {

Json total_json(const Estimate& total) {
  return {{"total_s", total.value}, {"ci_low_s", total.low}, {"ci_high_s", total.high}};
}

Json context_json(const std::string& path, const Context& context, const HostFigures& hosts) {
  Json json{{"path", path},
            {"label", context.label},
            {"date", context.date},
            {"job", context.job},
            {"ranks", context.ranks},
            {"hosts", context.hosts},
            {"mpi", context.mpi},
            {"cpu", context.cpu},
            {"memory", name_in(memory_names, context.memory)},
            {"gpu", context.gpu},
            {"mode", "links"},
            {"simulated", false},
            {"complete", context.complete}};
  if (context.rates.empty()) return json;
  for (std::size_t host = 0; const HostRates& rates : context.rates)
    json["bytes_per_s"].push_back({{"host", context.hosts[host++]},
                                   {"sent", rates.sent},
                                   {"received", rates.received},
                                   {"on_node", rates.on_node}});
  json["slow_hosts"] = Json::array();
  for (const SlowHost& each : hosts.slow) json["slow_hosts"].push_back(context.hosts[each.host]);
  return json;
}

Json whole_platform_json(const Platform& platform) {
  const Result& first = platform.first();
  Json json = context_json(platform.name, first, platform.hosts);
  json.update(
      {{"mode", first.mode}, {"simulated", first.model() != nullptr}, {"complete", platform.complete()}});
  json["trace"] = {{"name", first.trace_name},
                   {"identity", format_identity(first.trace_identity)},
                   {"source_identity",
                    first.source.identity != 0 ? Json(format_identity(first.source.identity)) : Json()}};
  json.update(total_json(platform.total));
  for (std::size_t i = 0; const Result& launch : platform.launches) {
    json["launches"].push_back({{"path", launch.folder},
                                {"label", launch.label},
                                {"date", launch.date},
                                {"job", launch.job},
                                {"complete", launch.complete},
                                {"spent_s", spent_under(launch, 0).time.value},
                                {"stands_out", platform.standings[i].stands_out()},
                                {"warnings", launch.warnings}});
    json["launches"].back().update(total_json(platform.launch_totals[i++]));
  }
  return json;
}

Json trend_points_json(std::span<const TrendPoint> points, bool rates) {
  Json all = Json::array();
  for (const TrendPoint& point : points) {
    all.push_back({{"path", point.name},
                   {"date", point.date},
                   {"job", point.job},
                   {rates ? "bytes_per_s" : "total_s", point.figure.value},
                   {rates ? "usual_bytes_per_s" : "usual_s", point.usual},
                   {"ratio", point.ratio.value},
                   {"ci_low", point.ratio.low},
                   {"ci_high", point.ratio.high},
                   {"verdict", name_in(verdict_names, point.verdict)},
                   {"stands_out", point.stands_out()}});
  }
  return all;
}

}  // namespace

std::string link_check_json(const LinkCheck& check, const HostFigures& hosts) {
  return json_text(context_json(check.folder, check, hosts));
}

std::string platforms_json(std::span<const Platform> platforms, std::span<const ScalingCurve> curves) {
  if (platforms.size() == 1) return json_text(whole_platform_json(platforms[0]));
  Json json{{"scaling", scaling_json(curves)}};
  for (const Platform& platform : platforms) json["platforms"].push_back(whole_platform_json(platform));
  return json_text(json);
}

std::string trend_json(std::span<const Trend> trends, const std::vector<std::string>& unjudged) {
  Json all = Json::array();
  for (const Trend& trend : trends) {
    Json hosts = Json::array();
    for (const HostTrend& host : trend.hosts)
      hosts.push_back({{"host", host.host}, {"results", trend_points_json(host.points, trend.of_links)}});
    all.push_back({{"trace", trend.of_links ? Json() : Json(trend.trace)},
                   {"ranks", trend.ranks},
                   {"newest_is_slower", trend.newest_is_slower()},
                   {"results", trend_points_json(trend.points, trend.of_links)},
                   {"hosts", std::move(hosts)}});
  }
  return json_text({{"trends", std::move(all)}, {"unjudged", unjudged}});
}

}  // namespace a2av::report
