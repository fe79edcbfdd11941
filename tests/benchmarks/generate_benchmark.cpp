// The time and memory that generating and encoding a pattern takes, at two sizes.

#include <benchmark/benchmark.h>

#include "core/base/files.hpp"
#include "core/base/units.hpp"
#include "core/trace/file/trace_file.hpp"
#include "generators/families/families.hpp"

#include <malloc.h>
#include <fstream>

namespace {

using namespace a2av;

double status_bytes(std::string_view key) {
  const std::string status = read_file("/proc/self/status");
  return 1024 * parse_number(words(std::string_view(status).substr(status.find(key), 40))[1]);
}

void generate_pattern(benchmark::State& state, const char* family) {
  const Recipe recipe{.ranks = static_cast<Rank>(state.range(0)), .imbalance = 4};
  malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << 5;  // resets the peak
  const double before = status_bytes("VmRSS");
  double cells = 0;
  while (state.KeepRunning()) {
    const Trace trace = generate(row_named(families(), family), recipe);
    cells = static_cast<double>(trace.patterns[0].cells.size());
    benchmark::DoNotOptimize(encode_trace(trace));
  }
  state.counters["cells"] = cells;
  state.counters["peak_bytes_per_cell"] = (status_bytes("VmHWM") - before) / cells;
}

BENCHMARK_CAPTURE(generate_pattern, sparse, "stencil")
    ->Arg(10'000)
    ->Arg(100'000)
    ->Iterations(1)
    ->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(generate_pattern, dense, "random")
    ->Arg(1024)
    ->Arg(4096)
    ->Iterations(1)
    ->Unit(benchmark::kMillisecond);

}  // namespace
