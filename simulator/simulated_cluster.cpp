#include "simulator/simulated_cluster.hpp"

#include <smpi/smpi.h>

#include <algorithm>
#include <bit>
#include <simgrid/s4u.hpp>

// This one needs those above.
#include <simgrid/version.h>

#include "base/files.hpp"
#include "base/named.hpp"
#include "base/units.hpp"
#include "placement/fabric/flags.hpp"
#include "placement/fabric/network.hpp"
#include "placement/launchers/host_list.hpp"
#include "placement/placement.hpp"

namespace a2av::replay {
namespace {

namespace s4u = simgrid::s4u;

/// A map needs a route for each pair of hosts. SimGrid's own cluster tags do not.
constexpr std::size_t max_mapped_hosts = 1024;
constexpr Rank max_simulated_ranks = 16'384;

/// With whether it takes any number of ranks.
constexpr auto algorithms = std::to_array<Named<bool>>({{"ring", true},
                                                        {"ring_light_barrier", true},
                                                        {"ring_one_barrier", true},
                                                        {"ring_mpi_barrier", true},
                                                        {"pair", false},
                                                        {"bruck", true},
                                                        {"ompi", true},
                                                        {"mpich", true}});

bool is_platform_file(const std::string& path) {
  return is_regular_file(path) && read_file(path, 1 << 16).find("<platform") != std::string::npos;
}

/// The first hosts that hold all ranks. `slots` is per host, or 0 where it is not known.
std::vector<Node> choose_nodes(const Arguments& arguments, std::vector<Node> all, Rank ranks) {
  const auto slots = arguments.get("ranks-per-node", [](std::string_view text) {
    return static_cast<Rank>(std::min<std::uint64_t>(parse_count(text), max_ranks));
  });
  if (slots == 0U) fail_usage("--ranks-per-node: it must be above 0");
  for (Node& node : all) node.slots = slots.value_or(node.slots);
  if (arguments.has("hosts")) all = read_nodes(arguments.required("hosts"), slots);
  if (all.empty() || all[0].slots == 0) fail_usage("--ranks-per-node is required; see --help");
  if (slot_count(all) < ranks) {
    fail("the trace has {}, and the fabric has only {} on {}", count_of(ranks, "rank"),
         count_of(slot_count(all), "slot"), count_of(all.size(), "host"));
  }
  const Id used = number_of(packed_hosts(all, ranks).back()) + 1;
  if (arguments.has("hosts") && used < all.size())
    warn(
        fmt::format("the ranks fill the first {} of the {} hosts, and every placement keeps to those; give "
                    "fewer slots to use more",
                    used, all.size()));
  all.resize(used);
  return all;
}

struct Rates {
  double latency = 0;
  double on_node = 0;
};

/// Gives the links their rates in bytes per second. Returns the fastest host's.
double fix_rates(Fabric& fabric, std::optional<double> host_rate) {
  double fastest = 0;
  for (const Link& link : fabric.links) {
    if (fabric.devices[link.from].is_host || fabric.devices[link.to].is_host)
      fastest = std::max(fastest, link.rate);
  }
  if (fastest == 0) fail("no host of the fabric has a link");
  if (!host_rate && !fabric.rates_known)
    fail_usage("the fabric does not say how fast its links are; give --link-rate, such as 100Gbit/s");
  for (Link& link : fabric.links) link.rate *= host_rate.value_or(fastest) / fastest;
  return host_rate.value_or(fastest);
}

std::vector<s4u::Host*> build_platform(Network& network, std::size_t count, Rates rates) {
  if (count > max_mapped_hosts) {
    fail("a map or shape is simulated with up to {} hosts; for more, use a SimGrid platform's <cluster>",
         format_count(max_mapped_hosts));
  }
  s4u::NetZone* zone = s4u::create_full_zone("fabric");
  std::vector<s4u::Host*> hosts;
  for (Id host = 0; host < count; ++host)
    hosts.push_back(zone->create_host(fmt::format("host{}", host), 1e9)->seal());
  std::map<Way, s4u::Link*> links;
  for (Id from = 0; from < count; ++from) {
    for (Id to = 0; to < count; ++to) {
      std::vector<s4u::LinkInRoute> route;
      for (const Way way : from == to ? std::vector<Way>() : network.path(from, to)) {
        s4u::Link*& link = links[way];
        if (link == nullptr)
          link = zone->create_link(fmt::format("way{}", way), network.fabric().links[way / 2].rate)
                     ->set_latency(rates.latency)
                     ->seal();
        route.emplace_back(link);
      }
      if (from == to) {
        route.emplace_back(zone->create_link(fmt::format("node{}", from), rates.on_node)
                               ->set_latency(rates.latency / 10)
                               ->set_sharing_policy(s4u::Link::SharingPolicy::FATPIPE)
                               ->seal());
      }
      zone->add_route(hosts[from]->get_netpoint(), hosts[to]->get_netpoint(), nullptr, nullptr, route, false);
    }
  }
  zone->seal();
  return hosts;
}

}  // namespace

struct SimulatedCluster::Engine {
  s4u::Engine engine{"a2av"};
  std::vector<s4u::Host*> hosts;

  std::vector<Node> load(const Arguments& arguments, const std::string& path, Rank ranks) {
    for (const char* flag : {"link-rate", "latency", "node-rate", "name-map"}) {
      if (arguments.has(flag))
        fail_usage("--{} does not apply to a SimGrid platform, which has its own", flag);
    }
    try {
      engine.load_platform(absolute_path(path));
    } catch (const std::exception& error) {
      fail("cannot load {}: {}", path, first_line(error.what()));
    }
    std::vector<Node> all;
    for (const s4u::Host* host : engine.get_all_hosts())
      all.push_back({host->get_name(), static_cast<Rank>(host->get_core_count())});
    // n2 comes before n10.
    std::ranges::sort(all, {}, [](const Node& node) {
      return std::tuple(node.name.substr(0, node.name.find_first_of("0123456789")), node.name.size(),
                        node.name);
    });
    std::vector<Node> nodes = choose_nodes(arguments, all, ranks);
    for (const Node& node : nodes) {
      if (hosts.emplace_back(engine.host_by_name_or_null(node.name)) == nullptr)
        fail("{} has no host {}", path, excerpt(node.name));
    }
    return nodes;
  }
};

SimulatedCluster::SimulatedCluster(const Arguments& arguments, Rank ranks) {
  if (ranks > max_simulated_ranks)
    fail("a simulation has up to {} ranks; use `a2av derive --ranks`", format_count(max_simulated_ranks));
  const auto& algorithm =
      *arguments.get("algorithm", [](std::string_view name) { return &row_named(algorithms, name); })
           .value_or(algorithms.data());
  if (!algorithm.value && !std::has_single_bit(ranks))
    fail_usage("--algorithm {} needs a power of two ranks", algorithm.name);
  const std::string source = arguments.required("fabric");
  xbt_log_control_set("root.thresh:error");
  smpi_init_options();
  engine_ = std::make_unique<Engine>();
  for (const char* setting : {"network/model:SMPI", "surf/precision:1e-9", "smpi/simulate-computation:no",
                              "smpi/privatization:no", "smpi/wtime:0"})
    s4u::Engine::set_config(setting);
  s4u::Engine::set_config(fmt::format("smpi/alltoallv:{}", algorithm.name));
  description_ =
      fmt::format("SimGrid {}.{}, algorithm {}, on {}", SIMGRID_VERSION_MAJOR, SIMGRID_VERSION_MINOR,
                  algorithm.name, path_exists(source) ? file_name(source) : source);

  std::vector<Node> nodes;
  if (is_platform_file(source)) {
    nodes = engine_->load(arguments, source, ranks);
  } else {
    Fabric& fabric = cluster_.fabric.emplace(fabric_source(arguments)->read());
    const double link_rate = fix_rates(fabric, arguments.get("link-rate", parse_rate));
    const Rates rates{
        arguments.get("latency", parse_time).value_or(std::isnan(fabric.latency) ? 1e-6 : fabric.latency),
        arguments.get("node-rate", parse_rate).value_or(100e9)};
    for (const std::string& host : required_host_names(fabric)) nodes.push_back({host});
    nodes = choose_nodes(arguments, nodes, ranks);
    Network network(fabric, node_names(nodes));
    if (!network.warnings().empty()) fail("cannot simulate: {}", network.warnings()[0]);
    engine_->hosts = build_platform(network, nodes.size(), rates);
    description_ += fmt::format(" ({:g} Gbit/s and {} per link, {:g} GB/s within a node)", link_rate * 8e-9,
                                format_time(rates.latency), rates.on_node * 1e-9);
  }
  cluster_.hosts = node_names(nodes);
  cluster_.host_of_process = packed_hosts(nodes, ranks);
}

SimulatedCluster::~SimulatedCluster() = default;

void SimulatedCluster::run(const std::function<void()>& process) {
  const std::vector<HostId>& host_of_process = cluster_.host_of_process;
  SMPI_init();
  SMPI_app_instance_register("a2av", nullptr, static_cast<int>(host_of_process.size()));
  for (Rank rank = 0; rank < host_of_process.size(); ++rank) {
    const s4u::ActorPtr actor =
        s4u::Actor::init(std::to_string(rank), engine_->hosts[number_of(host_of_process[rank])]);
    actor->set_property("instance_id", "a2av");
    actor->set_property("rank", std::to_string(rank));
    actor->start([&process] {
      MPI_Init(nullptr, nullptr);
      process();
      MPI_Finalize();
    });
  }
  engine_->engine.run();
  SMPI_finalize();
}

void sleep_until(double time) { s4u::this_actor::sleep_until(time); }

}  // namespace a2av::replay
