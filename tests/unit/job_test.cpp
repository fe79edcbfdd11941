#include <cmath>
#include <thread>

#include "capture/log/step_store.hpp"
#include "capture/log/timeline.hpp"
#include "core/base/bytes.hpp"
#include "core/base/random.hpp"
#include "core/trace/file/trace_file.hpp"
#include "core/trace/join/timelines.hpp"
#include "replay/job/passages.hpp"
#include "tests/unit/support.hpp"

using namespace a2av;
using namespace a2av::testing;

namespace {

constexpr std::int64_t second_ns = 1'000'000'000;

Step message(Action action, Rank peer, Id number = 0) {
  return {{action}, RestFunction::send, peer, number, no_id, 8};
}
Step barrier() { return {{Action::collective}, RestFunction::barrier}; }

/// Each step comes a millisecond after the last.
Trace trace_of_steps(std::vector<std::vector<Step>> ranks) {
  Trace trace;
  trace.ranks = static_cast<Rank>(ranks.size());
  trace.rest.emplace();
  Timeline& timeline = trace.timings.timeline.emplace(
      Timeline{second_ns, 0, {whole_group(trace.ranks)}, {{0, second_ns, {}}}});
  for (std::vector<Step>& steps : ranks) {
    for (std::int64_t exit_ns = 0; Step & step : steps) step.exit_ns = exit_ns += step.computing_ns = 1 << 20;
    timeline.excerpts[0].steps.push_back(encode_steps(steps));
  }
  return trace;
}

std::vector<replay::AnchoredSteps> linked(std::vector<std::vector<Step>> ranks) {
  const Trace trace = trace_of_steps(std::move(ranks));
  CHECK(decode_trace(encode_trace(trace), "t") == trace);
  replay::Interrupts interrupts(trace);
  return replay::anchor_steps(trace, trace.timings.timeline->excerpts[0], interrupts);
}

/// A run of 600 s, of which a moment takes `pace` times as long here, and moves `bytes` a second.
struct SimulatedJob {
  std::function<double(double)> pace;
  std::function<double(double)> bytes = [](double) { return 0; };
  double byte_s = 1e-9;
  double left_s = 4;

  static double integral(const std::function<double(double)>& rate, std::int64_t from_ns, std::int64_t to_ns,
                         int parts) {
    const double from = static_cast<double>(from_ns) / 1e9;
    const double step = (static_cast<double>(to_ns) / 1e9 - from) / parts;
    double sum = 0;
    for (int part = 0; part < parts; ++part) sum += step * rate(from + (part + 0.5) * step);
    return sum;
  }
  [[nodiscard]] double truth() const { return integral(pace, 0, 600 * second_ns, 60'000); }

  WholeRun play(std::uint64_t seed) {
    const auto play_passage = [&](Id /*condition*/, const replay::Passage& passage, bool timed) {
      const std::int64_t to_ns = std::min(passage.to_ns, 600 * second_ns);
      left_s -= timed ? integral(pace, passage.from_ns, to_ns, 20) : 0.01;
      const auto part = [&](const auto& rate) {
        return integral(rate, passage.timed_from_ns, std::min(passage.timed_to_ns, to_ns), 20);
      };
      return replay::Played{part(pace), part(bytes)};
    };
    const std::vector<replay::ExcerptBounds> excerpts{{0, 600 * second_ns}};
    return replay::play_job(
        {{600 * second_ns, integral(bytes, 0, 600 * second_ns, 60'000)}, excerpts, {0, byte_s}, 1},
        {1, {}, seed},
        {play_passage, [](double, std::vector<double> series) { return series; }, [&] { return left_s; }});
  }
};

}  // namespace

TEST_CASE("rounding keeps each step's computing, and lets no exit drift") {
  Random random(3);
  std::vector<Step> steps(20'000);
  for (std::int64_t exit_ns = 0; Step & step : steps) {
    step.computing_ns = static_cast<std::int64_t>(random.below(std::uint64_t{1} << random.below(24)));
    step.exit_ns = exit_ns += step.computing_ns + static_cast<std::int64_t>(random.below(100'000));
  }
  const std::vector<Step> read = decode_steps(encode_steps(steps));
  double written_ns = 0;
  double read_ns = 0;
  for (std::size_t index = 0; index < steps.size(); ++index) {
    REQUIRE(std::abs(read[index].computing_ns - steps[index].computing_ns) <=
            32 + steps[index].computing_ns / 8);
    REQUIRE(std::abs(read[index].exit_ns - steps[index].exit_ns) < 200'000);
    written_ns += static_cast<double>(steps[index].computing_ns);
    read_ns += static_cast<double>(read[index].computing_ns);
  }
  CHECK(near(read_ns, written_ns, 0.001));
}

TEST_CASE("a full store keeps the start-up, and windows that ranks of any pace share") {
  for (const std::int64_t block_ns : {100'000, 7'000'000}) {
    capture::StepStore store(1 << 20);
    for (std::int64_t begin_ns = 0; begin_ns < 100 * second_ns; begin_ns += block_ns) {
      if (store.keeps(begin_ns, begin_ns + block_ns)) store.add(begin_ns).end_ns = begin_ns + block_ns;
    }
    const auto has = [&](std::int64_t time_ns) {
      return std::ranges::any_of(store.blocks(), [&](const capture::StepBlock* block) {
        return block->begin_ns <= time_ns && time_ns <= block->end_ns;
      });
    };
    const auto [start_up_ns, period_ns, width_ns] = store.windows();
    CHECK((store.blocks().size() <= 128 && period_ns == std::int64_t{1} << 32 && has(start_up_ns - 1)));
    for (std::int64_t begin_ns = 0; begin_ns < 100 * second_ns; begin_ns += period_ns)
      CHECK((has(begin_ns) && has(begin_ns + width_ns - 1)));
  }
}

TEST_CASE("excerpts stand for the run to its end, though the last one is earlier") {
  RankLog log{};
  log.header.ranks = 1;
  log.windows = rank_log::Windows{10, 64, 8};
  for (std::uint64_t window = 0; window < 10; ++window) {
    const auto begin_ns = static_cast<std::int64_t>(64 * window);
    log.blocks.push_back({1 + 2 * window, begin_ns, begin_ns + 10, 0, std::string("\5\1\1\1")});
  }
  Trace trace;
  trace.ranks = 1;
  trace.rest.emplace();
  trace.processes.emplace_back().run_ns = 630;
  Timelines timelines;
  timelines.add(log, {});
  timelines.finish(trace, [](Id, std::uint64_t) { return no_id; });
  REQUIRE(trace.timings.timeline.has_value());
  CHECK(trace.timings.timeline->run_ns == 630);
  CHECK(trace.timings.timeline->excerpts.size() == 10);
}

TEST_CASE("damaged steps cost a trace only its timeline") {
  RankLog log{};
  log.header.ranks = 1;
  log.windows.emplace();
  log.blocks.push_back({1, 0, 1000, 0, "\xff"});  // it ends within a number
  Trace trace;
  trace.ranks = 1;
  trace.rest.emplace();
  trace.processes.emplace_back();
  Timelines timelines;
  timelines.add(log, {});
  timelines.finish(trace, [](Id, std::uint64_t) { return no_id; });
  CHECK(!trace.timings.timeline);
  CHECK(trace.notes.at(0).starts_with("there is no timeline: its steps are damaged"));
}

TEST_CASE("a whole run that is too large to decode at once is cut into excerpts that leave nothing out") {
  const auto joined = [](double most_whole_bytes) {
    RankLog log{};
    log.header.ranks = 1;
    log.windows.emplace();
    for (std::int64_t block = 0; block < 100; ++block)
      log.blocks.push_back(
          {static_cast<std::uint64_t>(block + 1), 1000 * block, 1000 * block + 1000, 0, "\5\1\1\1"});
    Trace trace;
    trace.ranks = 1;
    trace.rest.emplace();
    trace.processes.emplace_back();
    Timelines timelines(most_whole_bytes);
    timelines.add(log, {});
    timelines.finish(trace, [](Id, std::uint64_t) { return no_id; });
    return trace.timings.timeline.value();
  };
  CHECK(joined(400).excerpts.size() == 1);
  CHECK(joined(399).excerpts.size() == 16);
  CHECK(joined(399).share_of_run() > 0.9999);
}

TEST_CASE("messages are matched by tag from wherever two ranks' excerpts begin") {
  // Rank 1 receives each pair of messages the other way round. A message's bytes are its place.
  const auto tag_of = [](Id place) { return 1 + 2 * 0x9E3779B9U * (place % 7); };
  for (const auto& [first_sent, first_received] : {std::pair<Id, Id>(3, 10), {12, 5}}) {
    std::vector<LoggedSteps> ranks(2);
    std::array<std::uint32_t, 2> sums{};
    for (Id place = 0; place < 40; ++place) {
      sums = {sums[0] + tag_of(place), sums[1] + tag_of(place ^ 1)};
      if (place >= first_sent) {
        ranks[0].sent.push_back({1, sums[0], place - first_sent});
        ranks[0].steps.push_back({{.kind = {Action::send}, .bytes = place}});
      }
      if (place >= first_received) {
        ranks[1].received.push_back({0, sums[1], place - first_received});
        ranks[1].steps.push_back({{{Action::receive}}});
      }
    }
    const Trace trace;
    const CallFinder none = [](Id, std::uint64_t) { return no_id; };
    const std::vector<Step> received = decode_steps(StepMatching(trace, {}, none).join(ranks)[1]);
    REQUIRE(received.size() >= 26);
    for (Id back = 1; back <= 26; ++back) CHECK(received[received.size() - back].bytes == ((40 - back) ^ 1));
  }
}

TEST_CASE("only a send that must have been buffered is detached") {
  using enum Action;
  const auto detached = [](const std::vector<replay::AnchoredSteps>& ranks) {
    return int{ranks[0].steps[0].kind.detached} + int{ranks[1].steps[0].kind.detached};
  };
  CHECK(detached(
            linked({{message(send, 1), message(receive, 1)}, {message(receive, 0), message(send, 0)}})) == 0);
  CHECK(detached(
            linked({{message(send, 1), message(receive, 1)}, {message(send, 0), message(receive, 0)}})) == 1);
  CHECK(detached(linked({{message(send, 1), barrier()}, {barrier(), message(receive, 0)}})) == 1);
  CHECK_THROWS_AS(linked({{barrier(), message(send, 1)}, {message(receive, 0), barrier()}}), Unplayable);
  CHECK(contains(error_of([] { linked({{message(send, 1)}, {barrier()}}); }), "do not fit"));
  CHECK(contains(error_of([] { linked({{message(send, 7)}, {}}); }), "do not fit"));
}

TEST_CASE("passages that follow one another play each message once, and all the computing") {
  std::vector<std::vector<Step>> ranks(2);
  for (Id number = 0; number < 50; ++number) {
    ranks[0].push_back(message(Action::send, 1, number));
    ranks[1].insert(ranks[1].end(), {Step(), message(Action::receive, 0, number)});
  }
  const auto both = linked(ranks);
  std::array<std::int64_t, 2> work_ns{};
  std::size_t sends = 0;
  for (std::int64_t from_ns = 0; from_ns < second_ns; from_ns += 7'000'000) {
    std::array<std::vector<Id>, 2> numbers;
    for (Rank rank = 0; rank < 2; ++rank) {
      const replay::Passage passage{0, from_ns, from_ns + 1'000'000, from_ns + 6'000'000,
                                    from_ns + 7'000'000};
      for (const auto [ns, step] : replay::script_for(both[rank], passage, 2).lines) {
        work_ns[rank] += ns;
        if (step != no_id && both[rank].steps[step].is_message())
          numbers[rank].push_back(both[rank].steps[step].number);
      }
    }
    CHECK(numbers[0] == numbers[1]);
    sends += numbers[0].size();
  }
  CHECK(sends == 50);
  CHECK(work_ns == std::array<std::int64_t, 2>{100 << 20, 200 << 20});
}

TEST_CASE("a few seconds of passages estimate a long run whose behaviour changes") {
  const auto changing = [](double time) {
    return time < 0.1 ? 5 : time < 250 ? 1.1 : 1.5 + time / 600 + 0.3 * std::sin(40 * time);
  };
  const auto output = [](double time) { return std::fmod(time, 200) > 199 ? 1e11 : 0; };
  for (const SimulatedJob& job :
       {SimulatedJob{changing}, SimulatedJob{[&](double time) { return 1 + 1e-9 * output(time); }, output}}) {
    const double truth = job.truth();
    int held = 0;
    int close = 0;
    for (std::uint64_t seed = 0; seed < 100; ++seed) {
      SimulatedJob own = job;
      const WholeRun whole = own.play(seed);
      if (whole.runs.empty()) continue;
      const Estimate seconds = whole.runs[0].seconds;
      held += seconds.low <= truth && truth <= seconds.high ? 1 : 0;
      close += near(seconds.value, truth, 0.1) && own.left_s > -0.4 ? 1 : 0;
    }
    CHECK(held >= 90);
    CHECK(close >= 85);
  }
}

TEST_CASE("only passages cut a message, and only one that would outlast them") {
  const std::vector<replay::ExcerptBounds> whole{{0, 20 * second_ns}};
  const auto most_mib = [&](double byte_s, double left_s) {
    return replay::most_bytes_played({{20 * second_ns, 2e9}, whole, {0, byte_s}, 2}, {}, left_s) >> 20;
  };
  CHECK(most_mib(1e-8, 30) == UINT64_MAX >> 20);
  CHECK(most_mib(1e-8, 12) == 32);
  CHECK(most_mib(1e-11, 12) == 256);
  CHECK(most_mib(1e-6, 12) == 4);
}

TEST_CASE("what capture does after a call is not the application's computing") {
  const auto timeline = std::make_unique<capture::Timeline>(1);
  std::this_thread::sleep_for(std::chrono::milliseconds(1));  // so that it learns the ticks' rate
  std::int64_t now = capture::quick_ticks();
  for (int call = 0; call < 50; ++call) {
    now += 1000;
    timeline->enter({nullptr, rank_log::Account::io, now, now});
    timeline->returns(now + (call == 40 ? 900 : 10));
  }
  const capture::StepBlock& block = *timeline->store().blocks().back();
  ByteReader steps({block.bytes.data(), block.used});
  std::array<std::uint64_t, 4> kind_site_computing_inside{};
  while (!steps.done()) std::ranges::generate(kind_site_computing_inside, [&] { return steps.varint(); });
  const auto [kind, site, computing, inside] = kind_site_computing_inside;
  CHECK((computing == 990 || computing == 991));
  CHECK(computing + inside == 1000);
}

TEST_CASE("a job's plan tells probes from Tests, and counts a working loop's polls") {
  Step polls{{.action = Action::poll, .described = true}};
  polls.bytes = 1000;
  polls.site = 0;
  Trace trace = trace_of_steps({{polls, barrier()}});
  trace.timings.timeline->sites = {{"MPI_Testany"}, {"MPI_Iprobe"}, {"MPI_Test"}, {"MPI_Improbe"}};
  const replay::JobPlans plans(trace, 1);
  CHECK(replay::decode_job_plan(plans.encoded[0], 0).probing_sites == std::vector<Id>{1, 3});
  CHECK(plans.totals.calls == 1001);
}

TEST_CASE("a loop that only waits loses the interrupts of its whole length") {
  constexpr std::int64_t step_ns = 1 << 20;
  const auto computing_of = [](Step poll) {
    Trace trace = trace_of_steps({{message(Action::send, 1)}, {}});
    // The message is sent as the loop's computing ends, and received after the loop.
    Step receive = message(Action::receive, 0);
    poll.computing_ns = step_ns;
    poll.exit_ns = receive.exit_ns = 4 * step_ns;
    trace.timings.timeline->excerpts[0].steps[1] = encode_steps(std::array{poll, receive});
    trace.hosts = {"a", "b"};
    trace.processes = {{.host = HostId{0}}, {.host = HostId{1}, .interrupted_ns = step_ns / 2}};
    return replay::decode_job_plan(replay::JobPlans(trace, 1).encoded[1]).excerpts[0].steps[0].computing_ns;
  };
  CHECK(computing_of({{Action::poll}}) == step_ns / 2);
  CHECK(computing_of({.kind = {.action = Action::poll, .described = true}, .bytes = 1000}) == step_ns);
}

TEST_CASE("interrupts leave only the computing during which bytes passed between hosts") {
  constexpr std::int64_t step_ns = 1 << 20;
  const auto halo = [](Rank peer) {
    Step send = message(Action::send, peer);
    Step receive = message(Action::receive, peer);
    send.kind.starts = receive.kind.starts = true;
    return std::vector<Step>{receive,
                             send,
                             {{Action::wait}, RestFunction::send, 0},
                             {{Action::wait}, RestFunction::send, 1},
                             barrier()};
  };
  Trace trace = trace_of_steps({halo(1), halo(0)});
  trace.hosts = {"a", "b"};
  trace.processes = {{.host = HostId{0}, .interrupted_ns = step_ns}, {.host = HostId{1}}};
  const auto computing_of = [&](Rank rank) {
    const replay::JobPlans plans(trace, 1);
    std::vector<std::int64_t> times_ns;
    const replay::JobPlan plan = replay::decode_job_plan(plans.encoded[rank]);
    for (const Step& step : plan.excerpts[0].steps) times_ns.push_back(step.computing_ns);
    return std::pair(times_ns, plans.totals.interrupts);
  };
  const std::vector<std::int64_t> untouched(5, step_ns);

  // Two small messages and a barrier are four packets. The messages are under way for two steps.
  const auto [times_ns, totals] = computing_of(0);
  CHECK(times_ns == std::vector{step_ns, step_ns, step_ns * 3 / 4, step_ns * 3 / 4, step_ns});
  CHECK(near(totals.most_taken_s, 0.5e-9 * step_ns, 0.01));
  CHECK(near(totals.mean_taken_s, 0.25e-9 * step_ns, 0.01));
  CHECK(near(totals.most_left_s, 0.5e-9 * step_ns, 0.01));
  CHECK(computing_of(1).first == untouched);

  trace.processes[0].interrupted_ns = 100 * step_ns;
  CHECK(computing_of(0).first == std::vector<std::int64_t>{step_ns, step_ns, 0, 0, step_ns});
  trace.processes[1].host = HostId{0};
  CHECK(computing_of(0).first == untouched);
  // The rank computes for 5 steps of a second.
  CHECK(near(computing_of(0).second.most_left_s, 100e-9 * step_ns * 5e-9 * step_ns, 0.01));
}
