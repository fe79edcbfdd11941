#include "analysis/profile/waits.hpp"

#include "analysis/profile/findings.hpp"
#include "model/predict/job.hpp"
#include "tests/unit/support.hpp"

namespace a2av {
namespace {

constexpr std::int64_t millisecond_ns = 1'000'000;
enum : Id { send_site, receive_site, barrier_site };

/// A job whose messages and barriers take no time.
class IdealJob {
 public:
  explicit IdealJob(Rank ranks) : ranks_(ranks), now_ns_(ranks), computing_ns_(ranks) {}

  void compute(Rank rank, std::int64_t milliseconds) {
    now_ns_[rank] += milliseconds * millisecond_ns;
    computing_ns_[rank] += milliseconds * millisecond_ns;
  }
  void send(Rank from, Rank to, Bytes bytes = 8) {
    const Id number = sent_[{from, to}]++;
    add(from, {{Action::send}, RestFunction::send, to, number, send_site, bytes}, 0);
    add(to, {{Action::receive}, RestFunction::send, from, number, receive_site, bytes}, now_ns_[from]);
  }
  void barrier() {
    const std::int64_t last_ns = std::ranges::max(now_ns_);
    for (Rank rank = 0; rank < ranks_.size(); ++rank)
      add(rank, {{Action::collective}, RestFunction::barrier, 0, 0, barrier_site}, last_ns);
  }

  [[nodiscard]] Trace trace() const {
    Trace made;
    made.ranks = static_cast<Rank>(ranks_.size());
    made.rest.emplace();
    const std::int64_t run_ns = std::ranges::max(now_ns_);
    Timeline& timeline =
        made.timings.timeline.emplace(Timeline{run_ns,
                                               0,
                                               {whole_group(made.ranks)},
                                               {{0, run_ns, {}}},
                                               {{"MPI_Send"}, {"MPI_Recv"}, {"MPI_Barrier"}}});
    for (const std::vector<Step>& steps : ranks_) timeline.excerpts[0].steps.push_back(encode_steps(steps));
    return made;
  }

 private:
  void add(Rank rank, Step step, std::int64_t released_ns) {
    step.computing_ns = std::exchange(computing_ns_[rank], 0);
    step.exit_ns = now_ns_[rank] = std::max(now_ns_[rank], released_ns);
    ranks_[rank].push_back(step);
  }

  std::vector<std::vector<Step>> ranks_;
  std::vector<std::int64_t> now_ns_;
  std::vector<std::int64_t> computing_ns_;
  std::map<std::pair<Rank, Rank>, Id> sent_;
};

bool is_about(double seconds, double expected) {
  UNSCOPED_INFO(seconds);
  return std::abs(seconds - expected) < 0.02 * expected + 0.003;
}

Cause first_finding(const Trace& trace) {
  return findings_of(trace, profile_of(trace), {}, waits_of(trace)).ranked.at(0).cause;
}

double simulated_run(const Trace& trace, model::Computing computing, double link_rate = 1e10) {
  const model::Wiring wiring = model::one_switch(trace.ranks);
  model::Setting setting{{}, &wiring};
  for (Rank rank = 0; rank < trace.ranks; ++rank) setting.host_of_rank.push_back(HostId{rank});
  model::ParameterSets platform;
  platform.best.link_rate = link_rate;
  return model::JobModel(trace, {}, {}).predict(setting, platform, {}, computing, 1).seconds.value;
}

TEST_CASE("a delay is found behind a chain, whatever the ranks along it compute") {
  const Rank late = GENERATE(0, 1, 2, 3, 4);
  const std::int64_t in_turn = GENERATE(0, 8);
  IdealJob job(5);
  for (int step = 0; step < 20; ++step) {
    for (Rank rank = 0; rank < 5; ++rank) job.compute(rank, 10);
    job.barrier();
    for (Rank rank = 0; rank < 5; ++rank) {
      job.compute(rank, in_turn + (rank == late ? 16 : 0));
      job.send(rank, (rank + 1) % 5);
    }
    job.barrier();
  }
  const Waits waits = waits_of(job.trace());
  const SiteTimes& worst = waits.delays.at(0);
  CHECK((worst.rank == late && worst.site == send_site && worst.lasting));
  CHECK(is_about(worst.caused, 0.32));
  CHECK(waits.late_rank.value().worst.rank == late);
  CHECK(is_about(waits.noise + waits.lasting, 0.32));
  CHECK(is_about(waits.turns, 20 * 5 * static_cast<double>(in_turn) / 1000));
}

TEST_CASE("a rank that never waits costs the job its excess once, however many wait for it") {
  IdealJob job(8);
  for (int step = 0; step < 100; ++step) {
    for (Rank rank = 0; rank < 8; ++rank) job.compute(rank, rank == 5 ? 26 : 10);
    job.barrier();
  }
  const Trace trace = job.trace();
  const Waits waits = waits_of(trace);
  CHECK(is_about(waits.late_rank.value().caused, 1.6));
  CHECK(is_about(waits.late_rank.value().ratio, 2.6));
  CHECK(is_about(waits.sites.at(0).wait, 1.6));
  CHECK(first_finding(trace) == Cause::late_rank);
  CHECK(is_about(simulated_run(trace, {}), 2.6));
  CHECK(is_about(simulated_run(trace, {0.5}), 1.3));
  CHECK(is_about(simulated_run(trace, {1, true}), 1.2));
}

TEST_CASE("the critical path stays with a late rank whose Waits and the other's end together") {
  // The late rank's first Wait releases the other's, and then lasts until the other has entered its second.
  std::vector<std::vector<Step>> ranks(2);
  for (Id round = 0; round < 50; ++round) {
    for (const Rank rank : {0U, 1U}) {
      std::vector<Step>& steps = ranks[rank];
      const auto first = static_cast<Id>(steps.size());
      const std::int64_t begin_ns = std::int64_t{round} * 3 * millisecond_ns;
      const std::int64_t computing_ns = (rank == 0 ? 3 : 1) * millisecond_ns - 40'000;
      const std::int64_t end_ns = begin_ns + 3 * millisecond_ns;
      for (const Action action : {Action::receive, Action::send})
        steps.push_back({{action, true}, RestFunction::send, 1 - rank, round, send_site, 8, 0, begin_ns});
      steps.push_back(
          {{Action::wait}, {}, first, 0, receive_site, 0, computing_ns, end_ns - (rank == 0 ? 0 : 20'000)});
      steps.push_back({{Action::wait}, {}, first + 1, 0, barrier_site, 0, 0, end_ns});
    }
  }
  Trace trace = IdealJob(2).trace();
  trace.timings.timeline->run_ns = 150 * millisecond_ns;
  trace.timings.timeline->excerpts = {
      {0, 150 * millisecond_ns, {encode_steps(ranks[0]), encode_steps(ranks[1])}}};
  CHECK(is_about(waits_of(trace).late_rank.value().caused, 0.1));
}

TEST_CASE("lateness that moves about is noise") {
  IdealJob job(4);
  for (Rank step = 0; step < 100; ++step) {
    for (Rank rank = 0; rank < 4; ++rank) job.compute(rank, rank == step % 4 ? 20 : 10);
    job.barrier();
  }
  const Waits waits = waits_of(job.trace());
  CHECK((waits.lasting == 0 && !waits.late_rank));
  CHECK(is_about(waits.noise + waits.turns, 1));
  CHECK(first_finding(job.trace()) == Cause::noise);
}

TEST_CASE("the model lets a message hide behind its receiver's computing, and queues those on one link") {
  const auto run_with = [](std::int64_t milliseconds) {
    IdealJob job(3);
    job.compute(2, milliseconds);
    for (const Rank sender : {0, 1}) job.send(sender, 2, 1000);
    return simulated_run(job.trace(), {}, 1e4);
  };
  CHECK(is_about(run_with(1), 0.2));
  CHECK(is_about(run_with(500), 0.5));
}

}  // namespace
}  // namespace a2av
