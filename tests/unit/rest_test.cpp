#include <map>

#include "core/base/random.hpp"
#include "core/trace/file/trace_file.hpp"
#include "core/trace/rest_patterns.hpp"
#include "tests/unit/support.hpp"

using namespace a2av;
using namespace a2av::testing;

TEST_CASE("the steps of the rest keep each pair's bytes, and about its messages") {
  Random random(5);
  Rest rest;
  for (int i = 0; i < 3000; ++i) {
    const std::uint64_t messages = 1 + random.below(1 << random.below(20));
    const Bytes size = Bytes{1} << random.below(20);
    rest.messages.push_back({RestFunction::send, static_cast<Rank>(random.below(16)),
                             static_cast<Rank>(random.below(16)), messages,
                             messages * size + random.below(messages * size)});
  }
  normalise(rest);
  std::map<std::pair<Rank, Rank>, std::pair<std::uint64_t, Bytes>> sent;
  auto replayed = sent;
  for (const auto& [function, src, dst, messages, bytes, on_device] : rest.messages) {
    sent[{src, dst}].first += messages;
    sent[{src, dst}].second += bytes;
  }
  const std::vector<RestStep> steps = message_steps(rest, RestFunction::send);
  for (const RestStep& step : steps) {
    for (const auto& [src, dst, bytes] : step.cells) {
      replayed[{src, dst}].first += step.weight;
      replayed[{src, dst}].second += step.weight * bytes;
    }
  }
  CHECK(steps.size() < 200);
  for (const auto& [pair, own] : sent) {
    CHECK(replayed[pair].second == own.second);
    CHECK(replayed[pair].first <= own.first + 1);
    CHECK(17 * replayed[pair].first >= 16 * own.first);
  }
}

TEST_CASE("an exchange whose sizes straddle two classes stays an exchange") {
  Rest rest;
  rest.messages = {{RestFunction::send, 0, 1, 400, 400 * 4100},
                   {RestFunction::send, 0, 1, 600, 600 * 4000},
                   {RestFunction::send, 1, 0, 700, 700 * 4100},
                   {RestFunction::send, 1, 0, 300, 300 * 4000}};
  std::uint64_t turns = 0;
  for (const RestStep& step : message_steps(rest, RestFunction::send)) turns += step.weight;
  CHECK(turns == 1000);
}

TEST_CASE("collectives on rows go together, and apart from those on columns") {
  Trace trace;
  trace.ranks = 4;
  Rest& rest = trace.rest.emplace();
  rest.groups = {{0, 1}, {0, 2}, {1, 3}, {2, 3}};
  for (Id group = 0; group < 4; ++group) rest.collectives.push_back({RestFunction::bcast, group, 1, 10, 80});
  const std::vector<RestStep> steps = rest_steps(rest, 4);
  REQUIRE(steps.size() == 2);
  CHECK(patterns_of(steps[0], rest, {}).patterns.at(0).cells == std::vector<Cell>{{1, 0, 8}, {3, 2, 8}});
  CHECK(patterns_of(steps[1], rest, {}).patterns.at(0).cells == std::vector<Cell>{{2, 0, 8}, {3, 1, 8}});
  CHECK(decode_trace(encode_trace(trace), "t") == trace);
  rest.collectives[0].root = 2;
  CHECK_THROWS(encode_trace(trace));
}
