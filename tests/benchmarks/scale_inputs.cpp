// For scale_benchmark.py.
//   scale_inputs logs RANKS CALLS FOLDER: the logs of a run that takes turns between four sparse patterns
//   scale_inputs plan TRACE FILE:         writes the plan that rank 0 would send to the middle rank
//   scale_inputs load FILE:               decodes it, as that rank would

#include "base/files.hpp"
#include "base/random.hpp"
#include "capture/log/recorder.hpp"
#include "replay/planner.hpp"
#include "trace/file/trace_file.hpp"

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
      recorder.call({channel,
                     static_cast<std::uint64_t>(call),
                     {},
                     rows[call % 4],
                     rows[call % 4],
                     0,
                     0,
                     enter_ns,
                     exit_ns});
    }
    recorder.finish();
  }
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.at(0) == "logs") {
    write_logs(std::stoi(words.at(1)), std::stoi(words.at(2)), words.at(3));
  } else if (words[0] == "plan") {
    const Trace trace = read_trace(words.at(1));
    write_file(words.at(2), replay::encode_plan(replay::Planner(trace).plan_for(trace.ranks / 2)));
  } else {
    return replay::decode_plan(read_file(words.at(1))).kinds.empty() ? 1 : 0;
  }
}
