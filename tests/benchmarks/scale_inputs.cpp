// scale_inputs RANKS CALLS FOLDER: for scale_benchmark.py, the logs of a run that takes turns between four
// sparse patterns.

#include "capture/log/recorder.hpp"
#include "core/base/random.hpp"
#include "core/trace/trace.hpp"

namespace {

using namespace a2av;

void write_logs(int ranks, int calls, const std::string& folder) {
  const Group group = whole_group(static_cast<Rank>(ranks));
  const std::vector<int> world(group.begin(), group.end());
  Random jitter(1);
  for (int rank = 0; rank < ranks; ++rank) {
    capture::Recorder recorder(folder + "/rank-" + std::to_string(rank) + ".a2avlog", UINT64_MAX,
                               {.rank = rank, .ranks = ranks, .host = "node" + std::to_string(rank / 32)});
    const std::uint32_t channel = recorder.communicator(1, world, {});
    std::vector<std::uint32_t> rows;
    for (int pattern = 0; pattern < 4; ++pattern) {
      std::vector<int> counts(world.size());
      for (const int step : {1, 32, ranks - 32, ranks - 1}) counts[(rank + step) % ranks] = 1000 << pattern;
      rows.push_back(recorder.row(std::span<const int>(counts), 8));
    }
    for (int call = 0; call < calls; ++call) {
      const auto enter_ns = call * 1'000'000LL + static_cast<std::int64_t>(jitter.below(100'000));
      const auto exit_ns = call * 1'000'000LL + 200'000 + static_cast<std::int64_t>(jitter.below(50'000));
      recorder.call({.channel = channel,
                     .sequence = static_cast<std::uint64_t>(call),
                     .send_row = rows[call % 4],
                     .receive_row = rows[call % 4],
                     .enter_ns = enter_ns,
                     .exit_ns = exit_ns});
    }
    recorder.finish();
  }
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  write_logs(std::stoi(words.at(0)), std::stoi(words.at(1)), words.at(2));
}
