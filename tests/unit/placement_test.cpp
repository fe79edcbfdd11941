#include <algorithm>

#include "core/base/random.hpp"
#include "core/placement/launcher_files.hpp"
#include "core/placement/launchers/host_list.hpp"
#include "core/placement/link_table.hpp"
#include "core/placement/policies/policies.hpp"
#include "core/trace/builder.hpp"
#include "tests/unit/support.hpp"

using namespace a2av;
using namespace a2av::testing;
using Names = std::vector<std::string>;
using Nodes = std::vector<Node>;

namespace {

const Names four{"n01", "N02.cluster", "n03", "n04"};
const std::vector<HostId> one_rank_on_each_of_four{HostId{0}, HostId{1}, HostId{2}, HostId{3}};

Fabric sample(const std::string& name, bool with_names = true) {
  const std::string folder = SOURCE_DIR "/tests/fabrics/";
  return read_fabric(folder + name, with_names ? std::optional(folder + "names.txt") : std::nullopt);
}

Network shaped(const std::string& shape) {
  const Fabric fabric = parse_fabric(shape, "shape");
  return {fabric, host_names(fabric)};
}

PlacementProblem problem_for(const Trace& trace, const std::vector<Rank>& slots, Network* network = nullptr) {
  Nodes nodes;
  for (const Rank count : slots) nodes.push_back({"n" + std::to_string(nodes.size()), count});
  return {trace, nodes, packed_hosts(nodes, trace.ranks), network};
}

Trace shuffled_cliques(const std::vector<Rank>& sizes, std::uint64_t seed) {
  std::vector<Id> clique_of;
  for (Id clique = 0; clique < sizes.size(); ++clique)
    clique_of.insert(clique_of.end(), sizes[clique], clique);
  Random(seed).shuffle(clique_of);
  std::vector<Cell> cells;
  const auto ranks = static_cast<Rank>(clique_of.size());
  for (Rank a = 0; a < ranks; ++a) {
    for (Rank b = 0; b < ranks; ++b) {
      if (clique_of[a] == clique_of[b]) cells.push_back({a, b, 1000});
    }
  }
  return trace_of_matrices(ranks, {cells});
}

}  // namespace

TEST_CASE("host lists follow Slurm's notation") {
  CHECK(expand_host_list("tux[0-2,12],login lx[08-10]") ==
        Names{"tux0", "tux1", "tux2", "tux12", "login", "lx08", "lx09", "lx10"});
  CHECK(expand_host_list("r[1-2]_b[9-10]-ib") == Names{"r1_b9-ib", "r1_b10-ib", "r2_b9-ib", "r2_b10-ib"});
  CHECK(contains(error_of([] { expand_host_list("n[0-9999][0-9999]"); }), "limit"));
  CHECK(contains(error_of([] { expand_host_list("n[3-1]"); }), "backwards"));
  CHECK(contains(error_of([] { expand_host_list("n[1-3"); }), "brackets"));
}

TEST_CASE("hostfiles of every launcher give the same nodes") {
  for (const char* text :
       {"a slots=2 max_slots=8\nb SLOTS = 1 # small\n", "a:2\r\n\r\nb:1", "a\nb\na\n", "a:2,b:1",
        "Host;Slots\n\"a\";2\nb;1\n", "a 2\nb\t1\n", "Our cluster\nslots,host,note\n2,a,fine\n1,b,fine",
        "NODELIST CPUS PARTITION\na 2 batch\na 2 debug\nb 1 batch", "a max_slots=2\nb cpu=1",
        "a:1\nb:1\nA:1"}) {
    INFO(text);
    CHECK(parse_nodes(text, "hosts", {}) == Nodes{{"a", 2}, {"b", 1}});
  }
  CHECK(parse_nodes("n[1-2],big:9", "hosts", 4) == Nodes{{"n1", 4}, {"n2", 4}, {"big", 9}});
  CHECK(contains(error_of([] { parse_nodes("a\nb\n", "hosts", {}); }), "--ranks-per-node"));
  CHECK(contains(error_of([] { parse_nodes("$(reboot):2", "hosts", {}); }), "not a host's name"));
}

TEST_CASE("topology.conf gives the tree") {
  Network network(sample("topology.conf", false), four);
  CHECK(network.warnings().empty());
  CHECK(network.hops(0, 1) == 2);
  CHECK(network.hops(0, 3) == 4);
  Network shown(
      parse_fabric("SwitchName=top Level=1 LinkSpeed=1 Nodes=n[01-04] Switches=s[0-1]\n"
                   "SwitchName=s0 Level=0 LinkSpeed=1 Nodes=n[01-02]\nSwitchName=s1 Nodes=n[03-04]\n",
                   "t"),
      four);
  CHECK(shown.hops(0, 3) == 4);
  Network blocks(parse_fabric("BlockName=b1 Nodes=n[01-02]\nBlockName=b2 Nodes=n03\nBlockSizes=2,4\n", "t"),
                 four);
  CHECK(blocks.hops(0, 2) == 4);
  CHECK(contains(blocks.warnings().at(0), "missing from the fabric, and left out of the links' loads: n04"));
  CHECK(contains(error_of([] { parse_fabric("SwitchName=a Switches=b", "t"); }), "'b' has no SwitchName"));
  CHECK(contains(Network(parse_fabric("SwitchName=a Nodes=n01,n02\nSwitchName=b Nodes=n0[3-4]", "t"), four)
                     .warnings()
                     .at(0),
                 "no path"));
}

TEST_CASE("ibnetdiscover gives hosts, rails and rates") {
  CHECK(contains(Network(sample("ibnetdiscover.txt", false), four).warnings().at(0), "n04"));
  Network network(sample("ibnetdiscover.txt"), four);
  CHECK(network.warnings().empty());
  CHECK(network.fabric().links.size() == 7);
  CHECK(network.fabric().links[0].rate == 12.5e9);
  CHECK(network.hops(0, 2) == 3);
  // The trunk's cables, 4x and 1x, share the bytes by their rates, and n03's two rails evenly.
  const Trace trace = trace_of_matrices(4, {{{0, 2, 1000}}});
  const auto links = link_loads(network, loads_of(trace, one_rank_on_each_of_four, &network));
  REQUIRE(links.size() == 3);
  CHECK(links[0].from == "n01");
  CHECK(links[0].load == 1000);
  CHECK(links[1].from == "left");
  CHECK(links[1].cables == 2);
  CHECK(near(links[1].forward, 1000));
  CHECK(near(links[1].load, 800));
  CHECK(links[2].from == "n03");
  CHECK(links[2].backward == 1000);
  CHECK(links[2].load == 500);
}

TEST_CASE("what a map leaves out is not made up") {
  CHECK(host_names(sample("ibnetdiscover.txt", false)) == Names{"n01", "n02", "n03"});
  const Fabric some_speeds =
      parse_fabric("SwitchName=a Nodes=n1 LinkSpeed=100\nSwitchName=t Switches=a", "t");
  CHECK(some_speeds.links[1].rate == 100);
  CHECK(Network(parse_fabric("fat-tree:2x2", "f"), Names{"node1", "node2"}).hops(0, 1) == 2);

  Network partly(parse_fabric("SwitchName=a Nodes=n[0-1]", "t"), Names{"n0", "n1", "n2", "n3"});
  const Trace trace = shuffled_cliques({8}, 1);
  PlacementProblem problem = problem_for(trace, {4, 4, 4, 4}, &partly);
  PlacementProblem plain = problem_for(trace, {4, 4, 4, 4});
  CHECK(place("optimised", problem) == place("optimised", plain));
}

TEST_CASE("a GM map lists each cable twice") {
  Network network(sample("gm.map"), four);
  CHECK(network.warnings().empty());
  CHECK(network.fabric().links.size() == 5);
  CHECK(network.hops(0, 1) == 2);
  CHECK(network.hops(1, 3) == 3);
  CHECK(contains(error_of([] { parse_fabric("h - a\n2\n0 s - x 1\naddress 1\n", "m"); }), "line 4"));
}

TEST_CASE("shapes have their known distances") {
  CHECK(shaped("star:4").hops(0, 3) == 2);
  CHECK(shaped("Fat-Tree 2x2").hops(0, 3) == 4);
  CHECK(shaped("fat-tree:2x2x2").hops(0, 7) == 6);
  CHECK(shaped("torus:4x4").hops(0, 10) == 6);
  CHECK(shaped("torus:4x4").hops(0, 15) == 4);
  Network dragonfly = shaped("dragonfly:5x4x1");
  for (Id host = 1; host < 20; ++host) CHECK(dragonfly.hops(0, host) <= 5);
  CHECK(parse_rate("100Gbit/s") == 12.5e9);
  CHECK(parse_rate("100 Gbps") == 12.5e9);
  CHECK(parse_rate("12.5GB/s") == 12.5e9);
  CHECK(contains(error_of([] { parse_rate("100G"); }), "not a rate"));
  CHECK(contains(error_of([] { parse_fabric("fat-tree:100000x100000", "f"); }), "limit"));
}

TEST_CASE("loads are of each call's busiest node and link") {
  Network network = shaped("fat-tree:2x2,spines=1");
  const Trace trace = trace_of_matrices(4, {{{0, 2, 100}, {1, 3, 50}, {1, 1, 999}}, {{2, 3, 30}}});
  const Loads loads = loads_of(trace, one_rank_on_each_of_four, &network);
  CHECK(loads.off_node == 180);
  CHECK(loads.busiest_node == 130);
  CHECK(loads.busiest_link == 180);
  CHECK(loads.most_hops == 4);
  CHECK(near(loads.mean_hops, (150 * 4 + 30 * 2) / 180.0));
  Network wide = shaped("fat-tree:2x2,spines=2");
  CHECK(loads_of(trace, one_rank_on_each_of_four, &wide).busiest_link == 130);
  CHECK(wide.path(0, 2)[1] != wide.path(0, 3)[1]);
}

TEST_CASE("simple policies respect unequal nodes") {
  const Trace trace = trace_of_matrices(5, {{{0, 1, 1}}});
  PlacementProblem problem = problem_for(trace, {1, 3, 2});
  CHECK(place("packed", problem).hosts == on_hosts({0, 1, 1, 1, 2}));
  CHECK(place("spread", problem) == Placement{on_hosts({0, 1, 2, 1, 2}), {0, 0, 0, 1, 1}});
  CHECK(contains(error_of([&] { place("recorded", problem); }), "does not say"));
}

TEST_CASE("balanced separates the senders, and pairs them with receivers") {
  const Trace trace = trace_of_matrices(4, {{{0, 2, 100}, {1, 3, 100}}});
  PlacementProblem problem = problem_for(trace, {2, 2});
  const auto hosts = place("balanced", problem).hosts;
  CHECK(hosts[0] != hosts[1]);
  CHECK(hosts[2] != hosts[3]);
}

TEST_CASE("every policy fits the slots, and survives every launcher's file") {
  CHECK(holds([] {
    const Trace trace = draw_trace();
    const auto slots = static_cast<Rank>(draw(1, trace.ranks));
    PlacementProblem problem =
        problem_for(trace, std::vector<Rank>((trace.ranks + slots - 1) / slots + draw(0, 1), slots));
    const auto launcher = launcher_names[draw(0, 2)].value;
    problem.nodes = usable_nodes(launcher, problem.nodes, trace.ranks);
    const auto policies = usable_policies(problem);
    const std::string& policy = policies[draw(0, policies.size() - 1)];
    const Placement placement = place(policy, problem);
    for (Rank rank = 0; rank < trace.ranks; ++rank) {
      if (placement.slots[rank] >= problem.nodes[number_of(placement.hosts[rank])].slots)
        return policy + " overfills a node";
    }
    bool by_name = false;
    const Placement back = on_nodes(parse_launcher_file(launcher_file(launcher, placement, problem.nodes),
                                                        "f", trace.ranks, problem.nodes),
                                    problem.nodes, by_name);
    const bool same = launcher == Launcher::slurm ? back.hosts == placement.hosts : back == placement;
    return by_name && same ? std::string() : policy + " comes back changed";
  }));
}

TEST_CASE("launcher files say what their manuals do") {
  const Nodes nodes{{"a", 2}, {"b", 2}};
  const Placement placement{on_hosts({1, 0, 0, 1}), {0, 1, 0, 1}};
  CHECK(launcher_file(Launcher::openmpi, placement, nodes) ==
        "rank 0=b slot=0\nrank 1=a slot=1\nrank 2=a slot=0\nrank 3=b slot=1\n");
  CHECK(launcher_file(Launcher::slurm, placement, nodes) == "b\na\na\nb\n");
  CHECK(launcher_file(Launcher::cray, placement, nodes) == "2,1\n0,3\n");
  bool by_name = false;
  for (const char* text :
       {"Rank 3 = +n1 slot=1:0-2\nrank 0=B slot=0:4\nrank 1=a.example slot=0\nrank 2=a slot=1\n", "b,a*2\nb",
        "1-2\n0,3", "Host;Rank\nb;0\na;1\na;2\nb;3"}) {
    CHECK(on_nodes(parse_launcher_file(text, "f", 4, nodes), nodes, by_name) ==
          Placement{on_hosts({1, 0, 0, 1}), {0, 0, 1, 1}});
  }
  CHECK(contains(error_of([&] { parse_launcher_file("0,1,1,2", "f", 4, nodes); }), "rank 1 is placed twice"));
  CHECK(contains(error_of([&] { parse_launcher_file("a\nb\n", "f", 4, nodes); }), "rank 2 is missing"));
  CHECK(contains(error_of([&] { on_nodes(parse_launcher_file("a*3,b", "f", 4, nodes), nodes, by_name); }),
                 "3 ranks on a"));
}

TEST_CASE("optimised recovers shuffled cliques exactly") {
  for (const std::vector<Rank>& sizes : {std::vector<Rank>(4, 2), std::vector<Rank>(16, 16),
                                         std::vector<Rank>(7, 40), std::vector<Rank>{3, 12, 5, 8, 20}}) {
    for (std::uint64_t seed = 0; seed < 3; ++seed) {
      const Trace trace = shuffled_cliques(sizes, seed);
      PlacementProblem problem = problem_for(trace, sizes);
      CHECK(loads_of(trace, place("optimised", problem).hosts, nullptr).off_node == 0);
    }
  }
}

TEST_CASE("optimised keeps cliques below one switch, and leaves uniform traffic alone") {
  Network network = shaped("fat-tree:4x2,spines=1");
  const Trace cliques = shuffled_cliques(std::vector<Rank>(4, 8), 1);
  PlacementProblem problem = problem_for(cliques, std::vector<Rank>(8, 4), &network);
  CHECK(loads_of(cliques, place("optimised", problem).hosts, &network).most_hops == 2);
  const Trace uniform = shuffled_cliques({12}, 1);
  PlacementProblem plain = problem_for(uniform, {4, 4, 4});
  CHECK(place("optimised", plain).hosts == plain.launched);
}
