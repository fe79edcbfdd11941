#include "tools/cli/simgrid_file.hpp"

#include <algorithm>
#include <cmath>
#include <memory>

#include "core/base/files.hpp"
#include "core/base/json.hpp"
#include "core/base/outputs.hpp"
#include "core/base/units.hpp"
#include "tools/launch/child.hpp"

namespace a2av::model {
namespace {

/// Each pair's route is listed.
constexpr std::size_t max_simgrid_hosts = 1024;

Json ask_simgrid(const std::string& path, const std::vector<std::string>& hosts) {
  constexpr double limit_s = 600;
  launch::Launch launch{{installed_path("bin/a2av-simgrid"), absolute_path(path)}, launch::own_environment()};
  if (!path_exists(launch.command[0]))
    fail("{} is a SimGrid platform, and this a2av was built without SimGrid; give a map or a shape", path);
  launch.command.insert(launch.command.end(), hosts.begin(), hosts.end());
  const launch::Outcome outcome = launch::run_for_output(launch, limit_s);
  if (!outcome.succeeded()) fail("cannot load {}: SimGrid {}", path, outcome.ending());
  return parse_json(outcome.output);
}

}  // namespace

bool is_simgrid_file(const std::string& path) { return has_mark(path, "<platform"); }

std::vector<Node> simgrid_hosts(const std::string& path) {
  note_input(path);
  std::vector<Node> nodes;
  for (const Json& host : ask_simgrid(path, {})) nodes.push_back({host.at(0), host.at(1)});
  if (nodes.empty()) fail("{} has no hosts", path);
  std::ranges::sort(nodes, {}, [](const Node& node) {
    return std::tuple(node.name.substr(0, node.name.find_first_of("0123456789")), node.name.size(),
                      node.name);
  });
  return nodes;
}

Wiring simgrid_wiring(const std::string& path, const std::vector<std::string>& hosts,
                      ParameterSets& platform) {
  const std::size_t count = hosts.size();
  if (count > max_simgrid_hosts)
    fail("a SimGrid platform is simulated with up to {} hosts; give a shape",
         format_count(max_simgrid_hosts));
  const Json json = ask_simgrid(path, hosts);
  const auto routes =
      std::make_shared<std::vector<std::vector<Id>>>(json.at("routes").get<std::vector<std::vector<Id>>>());
  const std::vector<double> latencies = json.at("latencies");
  Wiring wiring{static_cast<Id>(count), json.at("rates").get<std::vector<double>>(),
                [routes, count](Id from, Id to) { return (*routes)[from * count + to]; }};
  wiring.paired = false;
  double host_rate = 0;
  double latency = INFINITY;
  for (std::size_t pair = 0; pair < routes->size(); ++pair) {
    if (pair / count != pair % count) latency = std::min(latency, latencies[pair]);
    if (!(*routes)[pair].empty()) host_rate = std::max(host_rate, wiring.links[(*routes)[pair][0]]);
  }
  for (double& rate : wiring.links) rate /= host_rate;
  if (host_rate > 0) platform.set(&Parameters::link_rate, host_rate);
  if (count == 1) return wiring;
  platform.set(&Parameters::off_node_latency, latency);
  for (const double each : latencies) wiring.detours.push_back(static_cast<float>(each - latency));
  return wiring;
}

}  // namespace a2av::model
