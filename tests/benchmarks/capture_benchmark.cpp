// capture_benchmark [BENCHMARK FLAGS] [NAME=LIBRARY...]: what capture costs, beside other preloaded tools.
// Google Benchmark drives separate launches, so that it need not agree with itself across ranks.

#include <benchmark/benchmark.h>

#include <filesystem>
#include <sstream>

#include "capture/log/recorder.hpp"
#include "core/base/clock.hpp"
#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/quantile.hpp"
#include "core/base/text.hpp"
#include "core/trace/file/trace_file.hpp"

namespace {

using namespace a2av;
namespace fs = std::filesystem;

class Scratch {
 public:
  Scratch() {
    if (mkdtemp(path_.data()) == nullptr) fail_errno("cannot make a scratch folder");
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { fs::remove_all(path_); }
  [[nodiscard]] std::string operator/(std::string_view name) const {
    return fmt::format("{}/{}", path_, name);
  }

 private:
  std::string path_ = fs::temp_directory_path() / "a2av-XXXXXX";
};

struct Tool {
  std::string name;
  std::string library;  ///< empty for none and for a2av, which runs with all that `a2av capture` switches on
};

struct Loop {
  double bare_ns = 0;
  double watched_ns = 0;
  double peak_kib = 0;
};

Loop launch(const Scratch& scratch, const Tool& tool, std::int64_t calls, const char* matrices) {
  std::vector<std::string> command{
      MPIEXEC, "-np", "2", "env", BUILD_DIR "/benchmarks/call_loop", std::to_string(calls), matrices};
  if (!tool.library.empty()) command.insert(command.begin() + 4, "LD_PRELOAD=" + tool.library);
  if (tool.name == "a2av")
    command.insert(command.begin(), {BUILD_DIR "/bin/a2av", "capture", "--force", "-o", "t.a2av", "--"});
  const std::string line =
      fmt::format("cd {} && {} >out 2>&1", shell_line(std::array{scratch / ""}), shell_line(command));
  const int status = std::system(line.c_str());
  const std::string output = read_file(scratch / "out");
  const std::size_t at = output.find("call_loop ");
  if (status != 0 || at == std::string::npos) fail("{} failed:\n{}", line, output);
  Loop loop;
  std::istringstream(output.substr(at + 10)) >> loop.bare_ns >> loop.watched_ns >> loop.peak_kib;
  return loop;
}

/// Each iteration launches every tool in turn, so that all see the same noise.
void added_time(benchmark::State& state, const std::vector<Tool>& tools, const char* calls) {
  const Scratch scratch;
  std::vector<double> bare;
  std::vector<double> share;
  std::vector<std::vector<double>> added(tools.size());
  while (state.KeepRunning()) {
    for (std::size_t i = 0; i < tools.size(); ++i) {
      const Loop loop = launch(scratch, tools[i], 20'000, calls);
      added[i].push_back(loop.watched_ns - loop.bare_ns);
      if (tools[i].name != "a2av") continue;
      bare.push_back(loop.bare_ns);
      share.push_back(added[i].back() / loop.bare_ns);
      state.SetIterationTime(loop.watched_ns / 1e9);
    }
  }
  state.counters["bare_ns"] = median(bare);
  state.counters["a2av_adds_share"] = median(share);
  for (std::size_t i = 0; i < tools.size(); ++i)
    state.counters[tools[i].name + "_adds_ns"] = median(added[i]);
}

void distinct_matrices(benchmark::State& state) {
  const Scratch scratch;
  std::vector<double> added;
  std::vector<double> memory;
  while (state.KeepRunning()) {
    const Loop bare = launch(scratch, {"none", ""}, state.range(0), "distinct");
    const Loop captured = launch(scratch, {"a2av", ""}, state.range(0), "distinct");
    state.SetIterationTime(captured.watched_ns / 1e9);
    added.push_back(captured.watched_ns - captured.bare_ns);
    memory.push_back((captured.peak_kib - bare.peak_kib) / 1024);
  }
  state.counters["adds_ns"] = median(added);
  state.counters["adds_MiB"] = median(memory);
  state.counters["patterns"] = static_cast<double>(read_trace(scratch / "t.a2av").patterns.size());
}

void trace_size(benchmark::State& state) {
  const Scratch scratch;
  while (state.KeepRunning()) launch(scratch, {"a2av", ""}, 200'000, "same");
  const Trace trace = read_trace(scratch / "t.a2av");
  state.counters["bytes_per_rank_and_call"] = static_cast<double>(fs::file_size(scratch / "t.a2av")) /
                                              static_cast<double>(trace.timings.spans.size());
}

/// All that the recorder does for one call, without MPI.
void repeated_row(benchmark::State& state) {
  const Scratch scratch;
  const auto peers = static_cast<std::size_t>(state.range(0));
  const std::vector<int> sent(peers, 64);
  const std::vector<int> received(peers, 32);
  capture::Recorder recorder(scratch / "log", UINT64_MAX, {0, 1});
  rank_log::CallRecord call;
  const capture::Function function{"MPI_Alltoallv"};
  while (state.KeepRunning()) {
    call.enter_ns = monotonic_ns();
    call.exit_ns = monotonic_ns();
    call.site = recorder.site({nullptr, __builtin_frame_address(0), {}, &function});
    call.send_row = recorder.row(std::span(sent), 8);
    call.receive_row = recorder.row(std::span(received), 8);
    ++call.sequence;
    recorder.call(call);
  }
  state.counters["per_peer"] =
      benchmark::Counter(static_cast<double>(peers),
                         benchmark::Counter::kIsIterationInvariantRate | benchmark::Counter::kInvert);
}

}  // namespace

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  std::vector<Tool> tools{{"none", ""}, {"a2av", ""}};
  for (const std::string_view peer : std::span(argv + 1, argv + argc)) {
    const std::size_t equals = peer.find('=');
    if (equals == std::string_view::npos) fail("{} is not NAME=LIBRARY", peer);
    tools.push_back(
        {std::string(peer.substr(0, equals)), absolute_path(std::string(peer.substr(equals + 1)))});
    if (!is_regular_file(tools.back().library)) fail("there is no {}", tools.back().library);
  }
  benchmark::RegisterBenchmark("added_time", added_time, tools, "same")->UseManualTime()->Iterations(15);
  benchmark::RegisterBenchmark("added_time_spaced", added_time, tools, "spaced")
      ->UseManualTime()
      ->Iterations(15);
  for (const char* calls : {"exchange", "self"})
    benchmark::RegisterBenchmark(fmt::format("added_to_message_{}", calls).c_str(), added_time, tools, calls)
        ->UseManualTime()
        ->Iterations(15);
  benchmark::RegisterBenchmark("repeated_row", repeated_row)->Arg(2)->Arg(4096);
  benchmark::RegisterBenchmark("distinct_matrices", distinct_matrices)
      ->UseManualTime()
      ->Iterations(3)
      ->Arg(100'000)
      ->Arg(1'000'000);
  benchmark::RegisterBenchmark("trace_size", trace_size)->Iterations(1)->Unit(benchmark::kMillisecond);
  benchmark::RunSpecifiedBenchmarks();
} catch (const std::exception& error) {
  tell("error", error.what());
  return 1;
}
