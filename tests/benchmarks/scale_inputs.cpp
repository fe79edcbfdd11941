// scale_inputs calls|steps RANKS COUNT FOLDER: for scale_benchmark.py, the logs of a run. It makes all-to-all
// calls of four sparse patterns in turn, or else time steps of a halo exchange and a reduction.

#include "capture/log/recorder.hpp"
#include "core/base/random.hpp"
#include "core/base/varint.hpp"
#include "core/trace/trace.hpp"

namespace {

using namespace a2av;

constexpr std::int64_t step_ns = 1'000'000;

std::array<int, 4> neighbours_of(int rank, int ranks) {
  return {(rank + 1) % ranks, (rank + 32) % ranks, (rank + ranks - 32) % ranks, (rank + ranks - 1) % ranks};
}

void log_calls(capture::Recorder& recorder, int rank, std::span<const int> world, int calls, Random& jitter) {
  const std::uint32_t channel = recorder.communicator(1, world, {});
  std::vector<std::uint32_t> rows;
  for (int pattern = 0; pattern < 4; ++pattern) {
    std::vector<int> counts(world.size());
    for (const int peer : neighbours_of(rank, static_cast<int>(world.size()))) counts[peer] = 1000 << pattern;
    rows.push_back(recorder.row(std::span<const int>(counts), 8));
  }
  for (int call = 0; call < calls; ++call) {
    const auto enter_ns = call * step_ns + static_cast<std::int64_t>(jitter.below(100'000));
    const auto exit_ns = call * step_ns + 200'000 + static_cast<std::int64_t>(jitter.below(50'000));
    recorder.call({.channel = channel,
                   .sequence = static_cast<std::uint64_t>(call),
                   .send_row = rows[call % 4],
                   .receive_row = rows[call % 4],
                   .enter_ns = enter_ns,
                   .exit_ns = exit_ns});
  }
}

/// The log's ticks are this machine's, since its summary compares the clocks by itself.
double ticks_per_ns() {
  static const double rate = [] {
    const std::int64_t ticks = capture::quick_ticks();
    const std::int64_t began_ns = monotonic_ns();
    while (monotonic_ns() < began_ns + 10 * step_ns) {
    }
    return static_cast<double>(capture::quick_ticks() - ticks) /
           static_cast<double>(monotonic_ns() - began_ns);
  }();
  return rate;
}

/// One time step, as `capture::Timeline` would encode it.
char* put_time_step(char* at, std::span<const int> peers, std::uint32_t group, std::uint32_t number,
                    bool is_root, Random& jitter) {
  std::int64_t left_ns = step_ns;
  const auto put = [&](StepKind kind, std::int64_t computing_ns, std::int64_t inside_ns) {
    left_ns -= computing_ns + inside_ns;
    at = put_varint(at, code_of(kind));
    at = put_varint(at, computing_ns > 0 ? 1 : 0);
    for (const std::int64_t time_ns : {computing_ns, inside_ns})
      at = put_varint(at, static_cast<std::uint64_t>(static_cast<double>(time_ns) * ticks_per_ns()));
  };
  const auto about = [&](std::int64_t ns) { return ns + static_cast<std::int64_t>(jitter.below(ns / 2)); };
  const auto put_peer = [&](int peer) {
    at = put_little_endian(put_varint(at, static_cast<std::uint64_t>(peer)), number * 0x9E3779B9U, 4);
  };
  for (std::size_t each = 0; each < peers.size(); ++each)
    put({Action::receive, true}, about(each == 0 ? 500'000 : 100), about(200));
  for (const int peer : peers) {
    put({Action::send, true}, about(2000), about(500));
    put_peer(peer);
    at = put_varint(at, 8000);
  }
  for (std::size_t each = 0; each < 2 * peers.size(); ++each) {
    put({.action = Action::wait, .described = each < peers.size()}, 0, each == 0 ? about(50'000) : 0);
    at = put_varint(at, 2 * peers.size() - each);
    if (each < peers.size()) put_peer(peers[each]);
  }
  put({.action = Action::collective, .described = is_root}, 50'000, left_ns - 50'000);
  at = put_varint(put_little_endian(put_varint(at, group), 1, 4), number);
  at = put_varint(at, static_cast<std::uint64_t>(RestFunction::allreduce));
  return is_root ? put_varint(at, 8) : at;
}

void log_steps(capture::Recorder& recorder, int rank, std::span<const int> world, int steps, Random& jitter) {
  constexpr int steps_in_block = 2;
  const auto peers = neighbours_of(rank, static_cast<int>(world.size()));
  const std::uint32_t group = recorder.group(world);
  capture::StepStore store(static_cast<int>(world.size()));
  for (int first = 0; first < steps; first += steps_in_block) {
    const std::int64_t end_ns = (first + steps_in_block) * step_ns;
    if (!store.keeps(first * step_ns, end_ns)) continue;
    capture::StepBlock& block = store.add(first * step_ns);
    block.end_ns = end_ns;
    block.number = 1 + first / steps_in_block;
    block.starts = 2 * peers.size() * first;
    char* at = block.bytes.data();
    for (int step = first; step < first + steps_in_block; ++step)
      at = put_time_step(at, peers, group, step + 1, rank == 0, jitter);
    block.used = static_cast<std::uint16_t>(at - block.bytes.data());
  }
  recorder.steps(store, {});
  for (const int peer : peers)
    recorder.summary().add({rank_log::traffic_key(RestFunction::send, 8000, peer), 8000ULL * steps});
  const std::int64_t now = capture::quick_ticks();
  const capture::Function function{"MPI_Waitall"};
  const capture::Interception call{.caller = {}, .function = &function};
  recorder.summary().add_time(0, {&call, rank_log::Account::point_to_point, now, now}, false);
  recorder.finalising(monotonic_ns() + steps * step_ns);
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  const int ranks = std::stoi(words.at(1));
  const Group group = whole_group(static_cast<Rank>(ranks));
  const std::vector<int> world(group.begin(), group.end());
  Random jitter(1);
  for (int rank = 0; rank < ranks; ++rank) {
    capture::Recorder recorder(words.at(3) + "/rank-" + std::to_string(rank) + ".a2avlog", UINT64_MAX,
                               {.rank = rank, .ranks = ranks, .host = "node" + std::to_string(rank / 32)});
    (words[0] == "steps" ? log_steps : log_calls)(recorder, rank, world, std::stoi(words.at(2)), jitter);
    recorder.finish();
  }
}
