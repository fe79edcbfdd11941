#include "generators/transforms/destinations.hpp"

#include "analysis/experiments/evened.hpp"
#include "core/trace/builder.hpp"
#include "core/trace/file/trace_file.hpp"
#include "core/trace/traffic.hpp"
#include "generators/transforms/rescale.hpp"
#include "tests/unit/support.hpp"

using namespace a2av;
using namespace a2av::testing;

namespace {

/// To self, on-node and off-node.
std::array<Bytes, 3> bytes_by_destination(const Trace& trace, const std::vector<HostId>& hosts) {
  std::array<Bytes, 3> bytes{};
  for (const auto& [src, dst, count] : weighted_sum(trace))
    bytes[src == dst ? 0 : hosts[src] == hosts[dst] ? 1 : 2] += count;
  return bytes;
}

}  // namespace

TEST_CASE("evening out moves no byte between self, on-node and off-node") {
  CHECK(holds([]() -> std::string {
    const Trace trace = draw_trace();
    std::vector<HostId> hosts(trace.ranks);
    for (HostId& host : hosts) host = HostId{static_cast<Id>(draw(0, 2))};
    Trace even = trace;
    even_out(even, hosts);
    return bytes_by_destination(even, hosts) == bytes_by_destination(trace, hosts) ? "" : "the shares differ";
  }));
}

TEST_CASE("WRF is even after evening out, and even traffic is left alone") {
  Trace wrf = read_trace(SOURCE_DIR "/patterns/wrf-160.a2av");
  assume_packed_nodes(wrf, 40);
  REQUIRE(has_imbalance(wrf));
  even_out(wrf, recorded_hosts(wrf));
  CHECK_FALSE(has_imbalance(wrf));
  CHECK_FALSE(has_imbalance(trace_of_matrices(2, {{{0, 1, 1000}, {1, 0, 1000}}})));
}

TEST_CASE("rescaling says where the bytes go now, and can keep their shares") {
  Trace wrf = read_trace(SOURCE_DIR "/patterns/wrf-160.a2av");
  assume_packed_nodes(wrf, 40);
  const std::vector<HostId> hosts = GENERATE(on_hosts({0, 0}), on_hosts({0, 0, 1, 1}));
  Trace small = rescaled(wrf, {static_cast<Rank>(hosts.size())});
  CHECK(share_change(wrf, small, hosts).notable);
  const std::vector<Traffic> sent = traffic_by_rank(small, {});
  restore_shares(small, hosts, wrf);
  CHECK_FALSE(share_change(wrf, small, hosts).notable);
  const auto before = bytes_by_destination(wrf, recorded_hosts(wrf));
  const auto after = bytes_by_destination(small, hosts);
  CHECK(near(static_cast<double>(after[0]), static_cast<double>(before[0]), 1e-3));
  CHECK(near(static_cast<double>(after[2]), hosts.size() == 2 ? 0 : static_cast<double>(before[2]), 1e-3));
  for (Rank rank = 0; rank < small.ranks; ++rank)
    CHECK(traffic_by_rank(small, {})[rank].sent == sent[rank].sent);
}
