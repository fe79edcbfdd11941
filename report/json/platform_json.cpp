#include "analysis/hosts/rates.hpp"
#include "analysis/statistics/standing.hpp"
#include "core/base/units.hpp"
#include "report/json/parts.hpp"
#include "report/text/platform_text.hpp"
#include "report/text/series_text.hpp"

namespace a2av {
namespace {

Json total_json(const Estimate& total) {
  return {{"total_s", total.value}, {"ci_low_s", total.low}, {"ci_high_s", total.high}};
}

Json links_json(const Result& result) {
  Json rates = Json::array();
  for (const HostRates& host : result.rates())
    rates.push_back({{"host", result.hosts[rates.size()]},
                     {"sent", host.sent},
                     {"received", host.received},
                     {"on_node", host.on_node}});
  Json slow = Json::array();
  for (const SlowHost& each : slow_hosts(result)) slow.push_back(result.hosts[each.host]);
  return {{"bytes_per_s", std::move(rates)}, {"slow_hosts", std::move(slow)}};
}

Json launches_json(const Platform& platform) {
  const std::vector<Estimate> totals = platform.totals();
  const std::vector<Ratio> standings = against_the_rest(totals, usual_threshold);
  Json launches = Json::array();
  for (const Result& launch : platform.launches) {
    const std::size_t i = launches.size();
    launches.push_back({{"path", launch.folder},
                        {"label", launch.label},
                        {"date", launch.date},
                        {"job", launch.job},
                        {"complete", launch.complete},
                        {"spent_s", spent_under(launch, 0).time.value},
                        {"stands_out", stands_out(standings[i])},
                        {"warnings", launch.warnings}});
    launches.back().update(total_json(totals[i]));
  }
  return launches;
}

Json whole_platform_json(const Platform& platform) {
  const Result& first = platform.first();
  Json json{{"path", platform.name},
            {"label", first.label},
            {"date", first.date},
            {"job", first.job},
            {"ranks", first.ranks},
            {"hosts", first.hosts},
            {"mpi", first.mpi},
            {"cpu", first.cpu},
            {"memory", name_in(memory_names, first.memory)},
            {"gpu", first.gpu},
            {"mode", first.mode},
            {"simulated", !first.simulation.empty()},
            {"complete", std::ranges::all_of(platform.launches, &Result::complete)}};
  if (!first.rates().empty()) json.update(links_json(first));
  if (first.of_links()) return json;
  json["trace"] = {
      {"name", first.trace_name},
      {"identity", format_identity(first.trace_identity)},
      {"source_identity", first.source ? Json(format_identity(first.source->identity)) : Json()}};
  json.update(total_json(estimate_over_launches(platform.totals())));
  json["launches"] = launches_json(platform);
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

std::string platforms_json(std::span<const Platform> platforms) {
  if (platforms.size() == 1) return json_text(whole_platform_json(platforms[0]));
  Json json{{"scaling", scaling_json(scaling_curves(platforms))}};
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

}  // namespace a2av
