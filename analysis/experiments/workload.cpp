#include "analysis/experiments/workload.hpp"

#include <algorithm>

#include "core/base/files.hpp"
#include "core/base/units.hpp"
#include "core/trace/file/shipped.hpp"
#include "core/trace/overlap.hpp"
#include "core/trace/rest_patterns.hpp"
#include "generators/transforms/destinations.hpp"
#include "generators/transforms/rescale.hpp"
#include "generators/transforms/variants.hpp"

namespace a2av {
namespace {

void fit_to_launch(Workload& workload, const WorkloadOptions& options, std::span<const HostId> hosts) {
  Trace& trace = workload.trace;
  if (const auto ranks = static_cast<Rank>(hosts.size()); ranks != 0 && trace.ranks != ranks) {
    const bool shipped = is_shipped(options.path);
    if (!options.rescale && !shipped) {
      fail("{0} has {1}, and this launch has {2}. Launch it with -np {3}, or add --rescale to fit it to {2}",
           options.path, count_of(trace.ranks, "rank"), ranks, trace.ranks);
    }
    const Keep keep = options.keep.value_or(shipped ? Keep::per_rank : Keep::total);
    Trace fitted = shipped ? fitted_to(trace, {ranks, keep}) : rescaled(trace, {ranks, keep});
    if (options.keep_shares) restore_shares(fitted, hosts, trace);
    workload.source.rescaled = true;
    workload.source.keep_shares = options.keep_shares;
    const ShareChange change = share_change(trace, fitted, hosts);
    workload.warnings.push_back(
        shipped ? fmt::format("{} was captured on {}, and is fitted to {}, keeping the {} bytes",
                              options.path, count_of(trace.ranks, "rank"), ranks, name_in(keep_names, keep))
                : fmt::format("the trace is rescaled from {} to {}{}, so this is not the application's own "
                              "traffic: {}{}",
                              trace.ranks, count_of(ranks, "rank"),
                              trace.grid.empty() ? "" : " on its process grid", change.text,
                              change.notable && !options.keep_shares ? ". --keep-shares keeps them" : ""));
    trace = std::move(fitted);
  }
  if (options.scale_bytes && *options.scale_bytes != 1) {
    workload.warnings.push_back(fmt::format("every message is scaled by {}", *options.scale_bytes));
    trace = with_scaled_bytes(trace, *options.scale_bytes);
  }
}

/// Nothing says where the lines of a page would have been had it stayed. They are left to the sweep that
/// gives the call its coldness.
void keep_pages(Timings& timings, Pages pages) {
  std::ranges::fill(timings.page_faults, 0);
  if (timings.timeline) change_steps(*timings.timeline, [](Step& step) { step.kind.unmapped = false; });
  for (OfRankInCall<State>& probed : timings.states) {
    for (FoundBuffer* buffer : {&probed.value.send, &probed.value.receive}) {
      std::ranges::replace(buffer->locations, Location::unmapped, Location::undetermined);
      buffer->moved = false;
      if (pages != Pages::undetermined) buffer->pages = pages;
    }
  }
}

void place_buffers(Workload& workload, MemoryKind memory) {
  Trace& trace = workload.trace;
  const std::string device = device_of(trace);
  if (!device.empty() && (memory == MemoryKind::host || memory != memory_of(trace))) {
    workload.warnings.push_back(
        fmt::format("the application's buffers were on a GPU ({}). These times are for {} memory, and are "
                    "not the application's",
                    printable(device), name_in(memory_names, memory)));
  }
  if (device.empty() && memory != MemoryKind::host) keep_pages(trace.timings, Pages::undetermined);
  move_buffers(trace, memory);
}

}  // namespace

Workload workload_of(Trace original, const WorkloadOptions& options, std::span<const HostId> host_of_process,
                     bool has_threads) {
  Workload workload{file_name(trace_file_for(options.path, original.ranks)), options.mode,
                    std::move(original)};
  Trace& trace = workload.trace;
  workload.source = {options.path,
                     trace_identity(trace),
                     trace.ranks,
                     false,
                     options.scale_bytes.value_or(1),
                     false,
                     options.kept_pages ? std::string(name_in(kept_page_names, *options.kept_pages)) : ""};
  fit_to_launch(workload, options, host_of_process);
  fit_forms(trace);
  if (options.kept_pages) {
    keep_pages(trace.timings, *options.kept_pages);
    workload.warnings.emplace_back("--pages leaves out the page faults that the application had");
  }
  if (trace.rest && trace.rest->stands_in) workload.warnings.emplace_back(stand_in_note);
  place_buffers(workload, options.memory.value_or(memory_of(trace)));
  if (!trace.complete)
    workload.warnings.emplace_back("the trace is incomplete: its capture did not run to the end");

  const bool had_orders = !trace.orders.empty();
  if (options.mode == ReplayMode::patterns) trace.orders.clear();
  if (!orders_are_safe(trace)) {
    workload.warnings.emplace_back(
        "the ranks' own orders could deadlock in a replay, so the calls run one by one");
    trace.orders.clear();
  }
  if (std::ranges::max(overlaps_of(trace, epochs_of(trace))) != Overlap::none) {
    workload.warnings.emplace_back(
        "calls that overlap others keep their recorded form, whatever --exchange says");
  }
  if (!has_threads && has_overlapping_blocking_calls(trace)) {
    workload.warnings.emplace_back(
        "this MPI library lacks MPI_THREAD_MULTIPLE, so the threads' calls run one by one");
    trace.orders.clear();
  }
  workload.lost_orders = had_orders && trace.orders.empty();
  return workload;
}

}  // namespace a2av
