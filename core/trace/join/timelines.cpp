#include "core/trace/join/timelines.hpp"

#include <algorithm>
#include <bit>

#include "core/base/machine.hpp"
#include "core/base/parallel.hpp"
#include "core/trace/builder.hpp"
#include "core/trace/facts.hpp"
#include "core/trace/join/summaries.hpp"

namespace a2av {
namespace {

/// The start-up, and enough others to show how they vary.
constexpr std::size_t least_excerpts = 5;
constexpr std::size_t most_excerpts = 64;
constexpr std::int64_t parts_of_large_run = 16;
/// Of all ranks' blocks.
constexpr std::size_t most_held_bytes = 1 << 30;

/// Keeps rarer windows, and then narrower ones, until the blocks are few enough. Periods stay powers of 2.
void thin_out(std::vector<LoggedBlock>& blocks, rank_log::Windows& windows, std::int64_t run_ns,
              std::size_t most_blocks) {
  const auto longest_ns = static_cast<std::int64_t>(
      std::bit_floor(static_cast<std::uint64_t>(std::max<std::int64_t>(run_ns / 9 * 2, 1))));
  while (blocks.size() > most_blocks && windows.width_ns != 1) {
    if (windows.width_ns == 0) windows = {longest_ns, longest_ns, longest_ns};
    if (windows.period_ns < longest_ns) {
      windows.period_ns *= 2;
    } else {
      windows.width_ns = std::max<std::int64_t>(1, windows.width_ns / 4 * 3);
    }
    windows.start_up_ns = std::min(windows.start_up_ns, std::max(windows.width_ns, windows.start_up_ns / 2));
    std::erase_if(blocks,
                  [&](const LoggedBlock& block) { return windows.next_from(block.begin_ns) > block.end_ns; });
  }
  blocks.shrink_to_fit();
}

}  // namespace

void Timelines::add(RankLog& log, std::vector<Id> channels) {
  if (!log.windows || log.blocks.empty()) return;
  const std::int64_t run_ns =
      std::max(log.blocks.back().end_ns, log.finalising_ns.value_or(0) - log.began_ns);
  thin_out(log.blocks, *log.windows, run_ns,
           most_held_bytes / log.header.ranks / (sizeof(LoggedBlock) + log.blocks[0].bytes.size()));
  if (log.blocks.empty()) return;
  std::vector<Id> groups;
  for (const RankRuns& runs : log.groups) {
    const auto [entry, added] = group_ids_.try_emplace(runs, static_cast<Id>(groups_.size()));
    if (added) groups_.push_back(ranks_of(runs));
    groups.push_back(entry->second);
  }
  ranks_.push_back({std::move(log.blocks), *log.windows, nanoseconds_per_tick(log), std::move(groups),
                    std::move(channels), sites_of(log)});
}

std::vector<Id> Timelines::sites_of(const RankLog& log) {
  std::vector<Id> modules;
  for (const std::string& path : log.modules) modules.push_back(interned(module_ids_, path, modules_, path));
  std::vector<Id> ids{no_id};
  for (const auto& [function, frames] : log.step_sites) {
    LoggedSite site{function};
    for (const auto& [module, address] : frames) site.frames.emplace_back(modules[module], address);
    ids.push_back(interned(site_ids_, std::pair(site.function, site.frames), sites_, site));
  }
  return ids;
}

/// The all-to-all calls' stacks are there already.
std::vector<StepSite> Timelines::add_sites_to(Trace& trace) const {
  const std::size_t of_calls = trace.sites.size();
  std::vector<StepSite> sites;
  for (const auto& [function, frames] : sites_) {
    Site stack;
    for (const auto& [module, address] : frames) stack.push_back({modules_[module], address});
    const std::span known = std::span(trace.sites).first(of_calls);
    const auto same = static_cast<std::size_t>(std::ranges::find(known, stack) - known.begin());
    sites.push_back(
        {function, stack.empty() ? no_id : static_cast<Id>(same < of_calls ? same : trace.sites.size())});
    if (!stack.empty() && same == of_calls) trace.sites.push_back(std::move(stack));
  }
  return sites;
}

/// The windows that all ranks kept. A whole run of too many `bytes` is cut into excerpts that touch.
std::vector<Excerpt> Timelines::empty_excerpts(std::int64_t run_ns, double bytes) const {
  rank_log::Windows common{run_ns, 1, run_ns};
  for (const LoggedTimeline& own : ranks_) {
    if (own.windows.width_ns == 0) continue;
    common = {std::min(common.start_up_ns, own.windows.start_up_ns),
              std::max(common.period_ns, own.windows.period_ns),
              std::min(common.width_ns, own.windows.width_ns)};
  }
  if (const std::int64_t part_ns = run_ns / parts_of_large_run + 1;
      common.start_up_ns == run_ns && bytes > most_whole_bytes_)
    common = {part_ns - 1, part_ns, part_ns};
  const auto [start_up_ns, period_ns, width_ns] = common;
  std::vector<Excerpt> excerpts{{0, std::max<std::int64_t>(start_up_ns, 1), {}}};
  for (std::int64_t begin_ns = (start_up_ns / period_ns + 1) * period_ns;
       begin_ns < run_ns && excerpts.size() < most_excerpts; begin_ns += period_ns)
    excerpts.push_back({begin_ns, std::min(run_ns, begin_ns + std::min(width_ns, period_ns)), {}});
  return excerpts;
}

void Timelines::finish(Trace& trace, const CallFinder& find_call, std::span<const double> clock_rates,
                       std::span<const Wander::Line> lines) {
  if (ranks_.size() != trace.ranks || !trace.complete || !trace.rest || !trace.rest->whole) return;
  const auto leave_out = [&](std::string_view reason) {
    trace.notes.push_back(fmt::format("{}{}", no_timeline_note, reason));
  };
  Timeline timeline{1};
  double bytes = 0;
  for (Rank rank = 0; const LoggedTimeline& own : ranks_) {
    // A rank that kept only windows may have run on long after its last.
    const std::int64_t end_ns = own.windows.width_ns == 0 ? 0 : trace.processes[rank].run_ns;
    timeline.run_ns = std::max({timeline.run_ns, own.blocks.back().end_ns, end_ns});
    ++rank;
    for (const LoggedBlock& block : own.blocks) bytes += static_cast<double>(block.bytes.size());
  }
  timeline.excerpts = empty_excerpts(timeline.run_ns, bytes);
  const bool whole = timeline.excerpts[0].end_ns == timeline.run_ns;
  if (!whole && timeline.excerpts.size() < least_excerpts)
    return leave_out("nearly all of the run's calls came in one burst that was too long to keep");
  require_memory(bytes * (whole ? 8 : 3), "joining the timeline");

  for (Rank rank = 0; rank < clock_rates.size(); ++rank) ranks_[rank].clock_rate = clock_rates[rank];
  StepMatching matching(trace, groups_, find_call, lines);
  try {
    for (Excerpt& excerpt : timeline.excerpts) {
      std::vector<LoggedSteps> steps(ranks_.size());
      in_parallel(steps.size(), [&](std::size_t rank) {
        steps[rank] = logged_steps(ranks_[rank], trace.ranks, excerpt.begin_ns, excerpt.end_ns);
        if (whole) ranks_[rank].blocks = {};
      });
      excerpt.steps = matching.join(std::move(steps));
    }
  } catch (const Error& error) {
    return leave_out(fmt::format("its steps are damaged: {}", error.what()));
  }
  // A program may leave a few messages unreceived, and an excerpt loses those at its edges.
  if (matching.unmatched_ends > 2 * trace.ranks + matching.messages / (whole ? 100 : 2))
    return leave_out("many sends could not be matched with their receives");
  timeline.calls = matching.steps;
  timeline.communicators = std::move(matching.communicators);
  timeline.sites = add_sites_to(trace);
  trace.timings.timeline = std::move(timeline);
}

}  // namespace a2av
