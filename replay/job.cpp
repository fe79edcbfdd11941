#include "replay/job.hpp"

#include <algorithm>
#include <ctime>

#include "base/files.hpp"
#include "base/units.hpp"
#include "generators/rescale.hpp"
#include "generators/variants.hpp"
#include "replay/overlap.hpp"
#include "trace/file/trace_file.hpp"

namespace a2av::replay {
namespace {

void fit_to_launch(Job& job, const Options& options, Rank ranks) {
  Trace& trace = job.trace;
  if (trace.ranks != ranks) {
    if (!options.rescale) {
      fail("{0} has {1}, and this launch has {2}. Launch it with -np {3}, or add --rescale to fit it to {2}",
           options.trace, count_of(trace.ranks, "rank"), ranks, trace.ranks);
    }
    job.warnings.push_back(
        fmt::format("the trace is rescaled from {} to {}{}, so this is not the application's own traffic",
                    trace.ranks, count_of(ranks, "rank"), trace.grid.empty() ? "" : " on its process grid"));
    trace = rescaled(trace, {ranks});
  }
  if (options.scale_bytes && *options.scale_bytes != 1) {
    job.warnings.push_back(fmt::format("every message is scaled by {}", *options.scale_bytes));
    trace = with_scaled_bytes(trace, *options.scale_bytes);
  }
}

void check_settings(const Trace& trace, const Options& options) {
  const bool has_arrivals = std::ranges::any_of(trace.timings.calls, &CallTiming::arrivals);
  const char* lacks =
      trace.patterns[0].origin ? "a rescaled or derived trace has none" : "this trace has none";
  for (const auto& [name, arrival] : options.arrivals) {
    if (arrival.kind == Arrival::Kind::recorded && !has_arrivals)
      fail_usage("--arrival recorded needs arrival times, and {}", lacks);
    if (arrival.rank >= trace.ranks)
      fail_usage("--arrival {}: the ranks go from 0 to {}", name, trace.ranks - 1);
  }
  if (std::ranges::count(options.buffers, BufferState::recorded) > 0 && !trace.timings.timestamps) {
    fail_usage("--buffers recorded needs the timestamps of a capture, and {}", lacks);
  }
}

}  // namespace

Job load_job(const Options& options, std::optional<Rank> ranks) {
  Job job;
  job.trace = read_trace(options.trace);
  fit_to_launch(job, options, ranks.value_or(job.trace.ranks));
  Trace& trace = job.trace;
  check_settings(trace, options);
  fit_forms(trace);
  job.recorded_buffers = (options.mode == ReplayMode::trace || options.explain) && trace.timings.timestamps;
  job.recorded_arrival = options.explain ? std::ranges::any_of(trace.timings.calls, &CallTiming::arrivals)
                                         : job.recorded_buffers;
  if (trace.timings.timestamps) job.application = application_result(trace, "the application");
  if (!trace.complete)
    job.warnings.emplace_back("the trace is incomplete: its capture did not run to the end");

  if (options.mode == ReplayMode::patterns) trace.orders.clear();
  if (!orders_are_safe(trace)) {
    job.warnings.emplace_back(
        "the ranks' own orders could deadlock in a replay, so the calls run one by one");
    trace.orders.clear();
  }
  if (std::ranges::count(solo_calls(trace), false) > 0) {
    job.warnings.emplace_back(
        "calls that overlap others keep their recorded form and start as they come, whatever --exchange and "
        "--arrival say");
  }
  return job;
}

std::string claim_result_folder(const Options& options) {
  if (!options.output.empty()) return options.output;
  const std::string name = file_name(options.trace);
  std::string date = utc_date(std::time(nullptr)).substr(0, 19);
  std::erase_if(date, [](char c) { return c == '-' || c == ':'; });
  std::ranges::replace(date, ' ', '-');
  const std::string base = fmt::format("results/{}-{}", name.substr(0, name.rfind('.')), date);
  std::string folder = base;
  for (int attempt = 2; !make_new_folder(folder); ++attempt) folder = fmt::format("{}-{}", base, attempt);
  return folder;
}

}  // namespace a2av::replay
