#include "core/trace/join/join.hpp"

#include "capture/log/recorder.hpp"
#include "capture/log/requests.hpp"
#include "core/base/files.hpp"
#include "core/base/random.hpp"
#include "core/preload/translation.hpp"
#include "core/trace/call_times.hpp"
#include "core/trace/join/ordering.hpp"
#include "core/trace/join/straightening.hpp"
#include "tests/unit/support.hpp"

using namespace a2av;
using namespace a2av::testing;

namespace {

/// One of two ranks, whose call n sends n + 1 bytes to the other.
void write_log(const std::string& path, int rank, int calls, const std::vector<ClockOffset>& offsets = {},
               std::int64_t first_ns = 0, std::int64_t apart_ns = 1000) {
  capture::Recorder recorder(
      path, UINT64_MAX,
      {.rank = rank, .ranks = 2, .clock = offsets.empty() ? 0U : static_cast<unsigned>(rank)});
  for (const ClockOffset& offset : offsets) recorder.clock(offset);
  const std::uint32_t channel = recorder.communicator(1, std::vector{0, 1}, {});
  for (int n = 0; n < calls; ++n) {
    const std::vector<int> counts{rank == 0 ? 0 : n + 1, rank == 0 ? n + 1 : 0};
    const std::uint32_t row = recorder.row(std::span(counts), 1);
    recorder.call({.channel = channel,
                   .sequence = static_cast<std::uint64_t>(n),
                   .send_row = row,
                   .receive_row = row,
                   .enter_ns = first_ns + n * apart_ns,
                   .exit_ns = first_ns + n * apart_ns + 10});
  }
  recorder.finish();
}

Trace join_folder(const ScratchFolder& folder) {
  return join_logs(sort_into_launches(find_rank_logs(folder / "")).at(0), false);
}

std::vector<Id> merged(const std::vector<std::vector<Id>>& starts, const std::vector<const Group*>& members) {
  return merge_orders({starts.begin(), starts.end()}, members);
}

}  // namespace

TEST_CASE("a log that is cut or damaged anywhere keeps its valid prefix") {
  const ScratchFolder folder;
  write_log(folder / "log", 0, 20);
  const std::string file = read_file(folder / "log");
  REQUIRE(decode_rank_log(file, "log").ended);
  std::size_t kept = 0;
  for (std::size_t at = 80; at < file.size(); ++at) {
    std::string damaged = file;
    damaged[at] ^= 0x40;
    const RankLog cut = decode_rank_log(file.substr(0, at), "log");
    REQUIRE(!cut.ended);
    REQUIRE(cut.calls.size() >= kept);
    // The counters have a checksum of their own, and the calls after them need not be lost.
    const RankLog read = decode_rank_log(damaged, "log");
    REQUIRE((read.calls.size() == cut.calls.size() ||
             (read.calls.size() == 20 && read.counters.empty() && !read.lost.empty())));
    kept = cut.calls.size();
  }
  CHECK(kept == 20);
}

TEST_CASE("rows stay right past the recorder's cache and across windows of the file") {
  const ScratchFolder folder;
  constexpr int calls = 100'000;
  write_log(folder / "0.a2avlog", 0, calls);
  write_log(folder / "1.a2avlog", 1, calls - 1);
  const Trace trace = join_folder(folder);
  CHECK(trace.patterns.size() == calls - 1);
  CHECK(total_bytes(trace) == Bytes{calls - 1} * calls);
  CHECK(contains(trace.notes.at(0), "only some of their ranks"));
}

TEST_CASE("a call that one log has twice does not stand in for another rank's") {
  const int doubled = GENERATE(0, 1, 2);
  const ScratchFolder folder;
  for (int rank = 0; rank < 3; ++rank) {
    capture::Recorder recorder(folder / (std::to_string(rank) + ".a2avlog"), UINT64_MAX,
                               {.rank = rank, .ranks = 3});
    const std::uint32_t channel = recorder.communicator(1, std::vector{0, 1, 2}, {});
    const std::vector<int> counts{1, 1, 1};
    const std::uint32_t row = recorder.row(std::span(counts), 1);
    const int copies = rank == doubled ? 2 : rank == 0 ? 1 : 0;
    for (int copy = 0; copy < copies; ++copy)
      recorder.call({.channel = channel, .send_row = row, .receive_row = row});
    recorder.finish();
  }
  CHECK(contains(error_of([&] { join_folder(folder); }),
                 std::to_string(doubled) + ".a2avlog: it has a call twice"));
}

TEST_CASE("equal counts of different element sizes or widths are different rows") {
  const ScratchFolder folder;
  capture::Recorder recorder(folder / "log", UINT64_MAX, {.rank = 0, .ranks = 1});
  const std::vector<int> narrow{3, 0};
  const std::vector<long> wide{3};
  CHECK(std::vector{recorder.row(std::span(narrow), 4), recorder.row(std::span(narrow), 8),
                    recorder.row(std::span(wide), 4),
                    recorder.row(std::span(narrow), 4)} == std::vector<std::uint32_t>{0, 1, 2, 0});
}

TEST_CASE("offset and drift put two hosts on one clock") {
  // Rank 1's clock starts 1,000 s ahead, and gains 100 us in each of rank 0's seconds.
  constexpr std::int64_t second = 1'000'000'000;
  constexpr std::int64_t ahead = 1000 * second;
  const ScratchFolder folder;
  write_log(folder / "0.a2avlog", 0, 11, {{0, 0, 0}, {10 * second, 0, 0}}, 0, second);
  SECTION("measured at both ends") {
    write_log(folder / "1.a2avlog", 1, 11,
              {{ahead, -ahead, 500}, {ahead + 10'001'000'000, -ahead - 1'000'000, 700}}, ahead,
              second + 100'000);
    const Trace trace = join_folder(folder);
    for (Id call = 0; call < 11; ++call)
      CHECK(std::abs(trace.spans_of(call)[0].enter_ns - trace.spans_of(call)[1].enter_ns) <= 1);
    // The calls take 10 ns, and so bound the clocks better than the comparisons did.
    CHECK(trace.processes[1].clock_error_ns <= 11);
  }
  SECTION("killed before the second") {
    write_log(folder / "1.a2avlog", 1, 11, {{ahead, -ahead, 500}}, ahead, second + 30'000);
    const Trace trace = join_folder(folder);
    CHECK(trace.processes[1].clock_error_ns <= 11);
    CHECK(std::abs(trace.spans_of(10)[0].enter_ns - trace.spans_of(10)[1].enter_ns) <= 11);
  }
  SECTION("killed, with calls that no clock could explain") {
    write_log(folder / "1.a2avlog", 1, 11, {{ahead, -ahead, 500}}, ahead + second, second);
    CHECK(join_folder(folder).processes[1].clock_error_ns == 500 + 550'000);
  }
}

TEST_CASE("waits stay within the stated error where clocks wander by 500 us in 12 hours", "[long]") {
  constexpr int ranks = 8;
  constexpr int calls = 43'200;
  constexpr double run_ns = calls * 1e9;
  const bool killed = GENERATE(false, true);
  Random random(1);
  std::vector<std::array<std::int64_t, ranks>> entries(calls);
  for (std::int64_t second = 0; auto& call : entries) {
    for (std::int64_t& enter_ns : call)
      enter_ns = second * 1'000'000'000 + static_cast<std::int64_t>(random.below(2'000'000));
    ++second;
  }
  const ScratchFolder folder;
  for (int rank = 0; rank < ranks; ++rank) {
    const int host = rank / 2;
    const auto local = [&](std::int64_t time_ns) {
      const auto time = static_cast<double>(time_ns);
      return time_ns + (host == 0 ? 0
                                  : std::llround(1e12 + 7e-6 * host * time +
                                                 500e3 * std::sin(host * 3.1416 * time / run_ns)));
    };
    capture::Recorder recorder(folder / fmt::format("rank-{}-0.a2avlog", rank), UINT64_MAX,
                               {.rank = rank, .ranks = ranks, .clock = static_cast<unsigned>(host)});
    for (const auto time_ns : {std::int64_t{0}, static_cast<std::int64_t>(run_ns)}) {
      if (time_ns == 0 || !killed)
        recorder.clock({local(time_ns), time_ns - local(time_ns), host == 0 ? 0 : 2000});
    }
    recorder.began(local(0));
    const Group all = whole_group(ranks);
    const std::uint32_t channel = recorder.communicator(1, std::vector<int>(all.begin(), all.end()), {});
    const std::uint32_t row = recorder.uniform_row(ranks, 8);
    for (std::uint64_t call = 0; call < calls; ++call)
      recorder.call({.channel = channel,
                     .sequence = call,
                     .send_row = row,
                     .receive_row = row,
                     .enter_ns = local(entries[call][rank]),
                     .exit_ns = local(std::ranges::max(entries[call]) + 3000 +
                                      static_cast<std::int64_t>(random.below(4000)))});
    recorder.finish();
  }
  const Trace trace = join_folder(folder);
  const TraceTimes times(trace);
  double worst = 0;
  for (Id call = 0; call < calls; ++call) {
    for (int rank = 0; const double wait : times.waits(call))
      worst = std::max(worst, std::abs(wait - static_cast<double>(std::ranges::max(entries[call]) -
                                                                  entries[call][rank++]) /
                                                  1e9));
  }
  CAPTURE(killed, worst, times.clock_error_of(0));
  CHECK((worst <= times.clock_error_of(0) && times.clock_error_of(0) < 20e-6));
}

TEST_CASE("an excerpt's steps are straightened by their messages") {
  // Rank 1's clock is 300 us ahead by now. A message takes 5 us.
  std::vector<LoggedSteps> ranks(2);
  for (Id turn = 0; turn < 100; ++turn) {
    const Rank from = turn % 2;
    const auto now_on = [&](Rank rank) {
      return 5'000'000'000'000 + std::int64_t{turn} * 10'000 + std::int64_t{rank} * 300'000;
    };
    const auto add = [&](Rank rank, Action action, std::int64_t inside_ns) {
      std::vector<LoggedStep>& steps = ranks[rank].steps;
      const std::int64_t computing_ns = steps.empty() ? 0 : now_on(rank) - steps.back().step.exit_ns;
      if (steps.empty()) steps.push_back({{.exit_ns = now_on(rank)}});
      steps.push_back({{.kind = {action},
                        .subject = 1 - rank,
                        .number = turn,
                        .computing_ns = computing_ns,
                        .exit_ns = now_on(rank) + inside_ns},
                       0,
                       0,
                       true});
    };
    add(from, Action::send, 1000);
    add(1 - from, Action::receive, 5000);
  }
  const std::vector<Wander::Line> lines{{{{0, 0}, {1e13, 0}}, true}, {{{0, 2000}, {1e13, 2000}}}};
  straighten_steps(ranks, std::vector<Process>{{.clock = 0}, {.clock = 1}}, lines);
  CHECK(std::abs(ranks[1].steps[0].step.exit_ns - ranks[0].steps[0].step.exit_ns) < 1000);
}

TEST_CASE("logs whose names promise a whole launch are still sorted by what they hold") {
  const ScratchFolder folder;
  write_log(folder / "rank-0-1.a2avlog", 0, 3);
  write_file(folder / "rank-1-1.a2avlog", "");
  CHECK(contains(join(join_folder(folder).notes, " "), "rank 1 left no log"));
}

TEST_CASE("a large group is translated in few steps, if its members come in runs, tiles or nodes") {
  constexpr int world = 20'000;
  Random random(1);
  std::vector<std::vector<int>> groups(7);
  for (int rank = 0; rank < world; ++rank) {
    groups[0].push_back(world - 1 - rank);
    groups[1].push_back(rank % 100 * 200 + rank / 100);
    if (random.below(2) == 0) groups[2].push_back(rank);
    if (rank < 50) groups[3].push_back(rank % 7 == 0 ? -1 : rank * 7919 % world);
    groups[4].push_back(rank / 800 * 800 + rank % 16 / 4 * 200 + rank % 800 / 16 * 4 + rank % 4);  // tiles
    int morton = 0;
    for (int bit = 0; bit < 14; ++bit) morton |= (rank >> bit & 1) << (bit / 2 + bit % 2 * 7);
    if (rank < 1 << 14) groups[5].push_back(morton);
    groups[6].push_back(rank);  // shuffled within each node
    std::swap(groups[6].back(), groups[6][rank - random.below(rank % 100 + 1)]);
  }
  for (const std::vector<int>& group : groups) {
    std::size_t steps = 0;
    const auto find = [&](int first, std::span<const int> among, std::span<int> found) {
      for (int& each : found) {
        const int rank = group[first++];
        const auto at = std::ranges::find(among, rank);
        each = among.empty() ? rank : at == among.end() ? -1 : static_cast<int>(at - among.begin());
        steps += among.empty() ? world : among.size();
      }
    };
    CHECK(preload::translate_in_runs(static_cast<int>(group.size()), world, -1, find) == group);
    CHECK(steps < std::size_t{world} * world / 20);
  }
}

TEST_CASE("calls are numbered in an order that agrees with every rank's, where one exists") {
  const Group all{0, 1, 2};
  const Group low{0, 1};
  const Group high{2};
  CHECK(merged({{3, 4, 0}, {3, 4, 0}, {2, 1, 0}}, {&all, &high, &high, &low, &low}) ==
        std::vector<Id>{3, 2, 4, 1, 0});
  CHECK(merged({{1, 0, 2}, {0, 1, 2}}, {&low, &low, &low}) == std::vector<Id>{1, 0, 2});
}

TEST_CASE("a rank's position comes from the logged runs") {
  const RankRuns runs{{9, -3, 3}, {4, 0, 1}, {10, 2, 2}};
  const Group ranks{9, 6, 3, 4, 10, 12};
  CHECK(ranks_of(runs) == ranks);
  for (Rank rank = 0; rank < 16; ++rank)
    CHECK(position_in(runs, rank).value_or(6) == std::ranges::find(ranks, rank) - ranks.begin());
}

TEST_CASE("calls that share a handle are told apart by their variables") {
  capture::Requests requests;
  const std::array<int, 3> variables{};
  for (std::uint64_t i = 0; i < 2; ++i) requests.start(7, &variables[i], {{.sequence = i}});
  CHECK(requests.may_be_started(7));
  CHECK(requests.complete(*requests.find(7, &variables[1], 2)).record.sequence == 1);
  CHECK(requests.complete(*requests.find(7, &variables[2], 2)).record.sequence == 0);
  CHECK(!requests.find(7, variables.data(), 2));
  CHECK(!requests.may_be_started(7));
}

TEST_CASE(
    "a Wait does not take a call that another thread has started since, under the handle that it freed") {
  capture::Requests requests;
  const int variable = 0;
  const std::uint64_t starts_before = requests.starts();
  requests.start(7, &variable, {});
  CHECK(!requests.find(7, &variable, starts_before));
  CHECK(requests.find(7, &variable, requests.starts()));
}
