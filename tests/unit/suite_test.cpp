#include <numeric>

#include "analysis/statistics/standing.hpp"
#include "core/base/units.hpp"
#include "core/result_format/output_folder.hpp"
#include "core/trace/file/trace_file.hpp"
#include "tests/unit/support.hpp"
#include "tools/suite/member_trace.hpp"

using namespace a2av;
using namespace a2av::testing;

namespace {

suite::Kit shipped_kit(int version) {
  return suite::read_kit(version == 1 ? SOURCE_DIR "/patterns" : SOURCE_DIR "/patterns/applications");
}

std::string identity_on(const suite::Kit& kit, const std::vector<Rank>& hosts) {
  std::uint64_t all = 0;
  for (const suite::Member& member : kit.manifest.members)
    all = 31 * all + trace_identity(suite::member_trace(kit, member, hosts));
  return format_identity(all);
}

/// The most that one rank sends or receives in one call.
Bytes largest_buffer(const Trace& trace) {
  Bytes most = 0;
  for (const Pattern& pattern : trace.patterns) {
    std::vector<Bytes> sent(trace.ranks);
    std::vector<Bytes> received(trace.ranks);
    for (const Cell& cell : pattern.cells)
      most = std::max({most, sent[cell.src] += cell.bytes, received[cell.dst] += cell.bytes});
  }
  return most;
}

}  // namespace

TEST_CASE("the standard suite fits any hosts, and a laptop's memory") {
  const suite::Kit kit = shipped_kit(GENERATE(1, 2));
  const std::vector<Rank> hosts =
      GENERATE(values<std::vector<Rank>>({{1}, {2}, {3}, {1, 1, 1}, {7}, {4, 4, 1}, {6, 6, 6}, {17, 17}}));
  for (const suite::Member& member : kit.manifest.members) {
    INFO(member.name << " on " << hosts.size() << " hosts of " << hosts[0]);
    const Trace trace = decode_trace(encode_trace(suite::member_trace(kit, member, hosts)), member.name);
    CHECK(trace.ranks == std::accumulate(hosts.begin(), hosts.end(), Rank{0}));
    CHECK(total_bytes(trace) > 0);
    CHECK(largest_buffer(trace) <= 32 << 20);
  }
}

// A change here needs a new version of the suite, and the old one must stay.
TEST_CASE("a version of the standard suite is the same traffic in every release") {
  const suite::Kit first = shipped_kit(1);
  REQUIRE(first.manifest.version == 1);
  CHECK(identity_on(first, {2}) == "4e142ab9a360091b");
  CHECK(identity_on(first, {10, 10, 10, 10}) == "33569e2339505653");
  const suite::Kit second = shipped_kit(2);
  REQUIRE(second.manifest.version == 2);
  CHECK(identity_on(second, {2}) == "c588043a059df4e2");
  CHECK(identity_on(second, {10, 10, 10, 10}) == "6b9b838e279cd56d");
  CHECK(identity_on(second, {40, 40}) == "94c6bf4b6bc0d0ec");
}

TEST_CASE("a default label tells folders of one name apart") {
  for (const auto& [folder, label] :
       {std::pair("results/old/1", "old/1"), std::pair("/scratch/new/1/", "new/1"),
        std::pair("results/old", "old"), std::pair("./r", "r"), std::pair("r", "r")})
    CHECK(default_label(folder) == label);
}

TEST_CASE("a result that stands out is no part of what is usual for the others") {
  std::vector<Estimate> times;
  for (const double each : {372, 359, 416, 654}) times.push_back({each, 0.98 * each, 1.02 * each});
  const std::vector<Ratio> standings = against_the_rest(times, 0.05);
  CHECK(standings[3].stands_out());
  CHECK(standings[2].baseline == Approx(std::sqrt(372 * 359)));
}
