#include "core/trace/stand_ins.hpp"

#include "analysis/profile/profile.hpp"
#include "capture/log/recorder.hpp"
#include "core/trace/file/trace_file.hpp"
#include "core/trace/join/join.hpp"
#include "replay/plan/planner.hpp"
#include "tests/unit/support.hpp"

using namespace a2av;
using namespace a2av::testing;

namespace {

/// 4 ranks call in turn on the world and in pairs, 1 ms apart. A call takes 100 µs after rank 3 has come,
/// which is 50 µs late. The first of each kind takes 100 times as long, and call 10,000 has its own matrix.
Trace joined_with(std::size_t most_spans) {
  const ScratchFolder folder;
  for (int rank = 0; rank < 4; ++rank) {
    capture::Recorder recorder(folder / fmt::format("{}.a2avlog", rank), UINT64_MAX,
                               {.rank = rank, .ranks = 4});
    const std::array channels{recorder.communicator(1, std::vector{0, 1, 2, 3}, {}),
                              recorder.communicator(2, std::vector{rank & 2, rank | 1}, {})};
    std::int64_t now_ns = 0;
    for (std::uint64_t call = 0; call < 20'000; ++call) {
      const std::vector<int> counts(call % 2 == 0 ? 4 : 2, call == 10'000 ? 999 : 8);
      const std::uint32_t row = recorder.row(std::span(counts), 1);
      const std::int64_t enter_ns = now_ns + 1'000'000 + (rank == 3 ? 50'000 : 0);
      now_ns += 1'050'000 + (call < 2 ? 10'000'000 : 100'000);
      recorder.call({.channel = channels[call % 2],
                     .sequence = call / 2,
                     .send_row = row,
                     .receive_row = row,
                     .enter_ns = enter_ns,
                     .exit_ns = now_ns});
    }
    recorder.finish();
  }
  return join_logs(sort_into_launches(find_rank_logs(folder / "")).at(0), false, most_spans);
}

}  // namespace

TEST_CASE("a join past its limit keeps all matrices, and some calls' times stand for the others") {
  const Trace all = joined_with(80'000);
  const Trace some = joined_with(4000);
  CHECK(all.timings.spans.size() == 80'000);
  CHECK((some.timings.spans.size() > 3000 && some.timings.spans.size() < 5000));
  CHECK((some.calls == all.calls && some.patterns == all.patterns && some.orders == all.orders));
  CHECK((all.notes.empty() && some.notes.at(0).ends_with("all matrices are exact")));
  const ScratchFolder folder;
  write_trace(some, folder / "t.a2av");
  CHECK(read_trace(folder / "t.a2av") == some);

  const Profile exact = profile_of(all);
  const Profile estimate = profile_of(some);
  CHECK(near(estimate.cost.spent, exact.cost.spent, 1e-6));
  CHECK(near(estimate.cost.wait, exact.cost.wait, 1e-6));
  CHECK(near(estimate.total.time, exact.total.time, 1e-6));
  CHECK(estimate.ranks[3].last == exact.ranks[3].last);
  for (std::size_t each = 0; each < exact.patterns.size(); ++each)
    CHECK(near(estimate.patterns[each].time_share, exact.patterns[each].time_share, 1e-6));

  const StandIns stand_ins(some);
  for (Id call = 0; call < some.calls.size(); ++call) {
    REQUIRE(some.calls[stand_ins[call]] == some.calls[call]);
    REQUIRE(!some.spans_of(stand_ins[call]).empty());
  }
}

TEST_CASE("a call without times is replayed with the arrivals and the work of its stand-in") {
  const Trace some = joined_with(4000);
  const replay::Plan plan = replay::Planner(some).plan_for(3);
  REQUIRE(plan.calls.size() == 20'000);
  for (const replay::PlannedCall& call : plan.calls) {
    CAPTURE(call.id);
    REQUIRE(call.surroundings.arrival_ns == 50'000);
    // The trace's times start with the first call.
    if (call.id > 0) REQUIRE(call.surroundings.gap_ns == 1'050'000);
  }
}
