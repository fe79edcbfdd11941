// a2av-simgrid FILE [HOST...]: prints a SimGrid platform as JSON, for `a2av simulate`. It gives the hosts and
// their cores; or, for the hosts that are named, the links and each pair's route.
// It is a program of its own, because SimGrid is optional, and aborts on many a bad file.
#include <map>
#include <simgrid/s4u.hpp>

#include "core/base/files.hpp"
#include "core/base/json.hpp"
#include "core/base/text.hpp"

namespace {

using namespace a2av;
namespace s4u = simgrid::s4u;

Json routes_between(const std::vector<const s4u::Host*>& hosts) {
  Json json{{"rates", Json::array()}, {"routes", Json::array()}, {"latencies", Json::array()}};
  std::map<const s4u::Link*, std::size_t> numbers;
  for (const s4u::Host* from : hosts) {
    for (const s4u::Host* to : hosts) {
      std::vector<s4u::Link*> links;
      double latency = 0;
      if (from != to) from->route_to(to, links, &latency);
      std::vector<std::size_t> route;
      for (const s4u::Link* link : links) {
        // Flows do not share such a link.
        if (link->get_sharing_policy() == s4u::Link::SharingPolicy::FATPIPE) continue;
        const auto [known, added] = numbers.try_emplace(link, numbers.size());
        if (added) json["rates"].push_back(link->get_bandwidth());
        route.push_back(known->second);
      }
      json["routes"].push_back(route);
      json["latencies"].push_back(latency);
    }
  }
  return json;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 2) fail_usage("a2av simulate runs this program");
  xbt_log_control_set("root.thresh:error");
  const s4u::Engine engine("a2av");
  engine.load_platform(argv[1]);
  engine.seal_platform();
  Json cores = Json::array();
  for (const s4u::Host* host : engine.get_all_hosts())
    cores.push_back(Json::array({host->get_name(), host->get_core_count()}));
  std::vector<const s4u::Host*> named;
  for (const std::string name : std::span(argv, argc).subspan(2)) {
    if (named.emplace_back(engine.host_by_name_or_null(name)) == nullptr)
      fail("it has no host {}", excerpt(name));
  }
  write_file("-", (named.empty() ? cores : routes_between(named)).dump());
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", a2av::first_line(error.what()).c_str());
  return 1;
}
