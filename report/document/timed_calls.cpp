#include "report/document/timed_calls.hpp"

#include <algorithm>
#include <map>

#include "core/base/error.hpp"
#include "core/base/units.hpp"
#include "report/document/picks.hpp"

namespace a2av {
namespace {

constexpr std::size_t max_shown_calls = 1000;
constexpr std::size_t max_shown_ranks = 512;

/// The timed calls in order, with what their patterns' samples withhold withheld.
std::vector<std::pair<Id, CallTimes>> timed_calls(const Trace& trace) {
  std::vector<std::vector<Id>> of_pattern(trace.patterns.size());
  for (Id call = 0; call < trace.calls.size(); ++call) {
    if (!trace.spans_of(call).empty()) of_pattern[trace.calls[call].pattern].push_back(call);
  }
  const TraceTimes times(trace);
  std::vector<std::pair<Id, CallTimes>> timed;
  for (const std::vector<Id>& calls : of_pattern) {
    const std::vector<CallTimes> samples = times.samples(calls);
    for (std::size_t i = 0; i < calls.size(); ++i) timed.emplace_back(calls[i], samples[i]);
  }
  std::ranges::sort(timed, {}, &std::pair<Id, CallTimes>::first);
  return timed;
}

CallRanks ranks_of(const Trace& trace, const Pattern& pattern, const Picks& picks) {
  const Group& group = trace.group_of(pattern);
  std::vector<Bytes> sent(group.size());
  std::vector<Bytes> received(group.size());
  for (const Cell& cell : pattern.cells) {
    sent[cell.src] += cell.bytes;
    received[cell.dst] += cell.bytes;
  }
  CallRanks ranks{picks.per_bin, {}, {}, {}, {}};
  for (const Id position : picks.indices) {
    ranks.ranks.push_back(group[position]);
    ranks.sent.push_back(sent[position]);
    ranks.received.push_back(received[position]);
    if (!trace.processes.empty()) ranks.hosts.push_back(number_of(trace.processes[group[position]].host));
  }
  return ranks;
}

/// So a rare pattern is not hidden by the slower calls around it.
Picks slowest_of_each_colour(const std::vector<std::pair<Id, CallTimes>>& timed,
                             std::span<const Id> colour_of_call, std::size_t most) {
  std::map<Id, std::pair<std::vector<Id>, std::vector<double>>> colours;
  for (Id index = 0; const auto& [call, times] : timed) {
    auto& [indices, lengths] = colours[colour_of_call[call]];
    indices.push_back(index++);
    lengths.push_back(std::isnan(times.time) ? times.wait : times.time);
  }
  Picks all{std::max<std::size_t>(1, (timed.size() + most - 1) / most), {}};
  for (const auto& [colour, calls] : colours) {
    const auto& [indices, lengths] = calls;
    for (const Id pick : largest_per_bin(lengths, (lengths.size() + all.per_bin - 1) / all.per_bin).indices)
      all.indices.push_back(indices[pick]);
  }
  std::ranges::sort(all.indices);
  return all;
}

}  // namespace

std::vector<CallView> call_views() {
  return {{"Bytes", "Each rank’s own, those to itself included.", {"sent", "received"}},
          {"Arrival", "How long after the first rank each came.", {"arrival"}},
          {"Time", "From entry to exit.", {"time"}},
          {"Bandwidth", "Bytes sent and received, over the time.", {"bandwidth"}}};
}

TimedCalls timed_calls_of(const Trace& trace, std::span<const Id> colour_of_call, std::size_t max_spans) {
  const auto timed = timed_calls(trace);
  const std::size_t width = std::min<std::size_t>(trace.ranks, max_shown_ranks);
  const Picks calls = slowest_of_each_colour(timed, colour_of_call,
                                             std::clamp<std::size_t>(max_spans / width, 10, max_shown_calls));

  TimedCalls timeline{calls.per_bin, {}, {}, trace.hosts};
  std::map<std::pair<Id, std::vector<Id>>, Id> known;
  for (const Id index : calls.indices) {
    const auto& [call, times] = timed[index];
    const auto spans = trace.spans_of(call);
    std::vector<double> lengths;
    for (const Span& span : spans) lengths.push_back(static_cast<double>(span.exit_ns - span.enter_ns));
    Picks picks = largest_per_bin(lengths, max_shown_ranks);
    const auto last = static_cast<Id>(std::ranges::max_element(spans, {}, &Span::enter_ns) - spans.begin());
    const std::size_t last_row = last / picks.per_bin;
    if (!std::isnan(times.wait) && lengths[picks.indices[last_row]] < std::ranges::max(lengths))
      picks.indices[last_row] = last;
    const Id pattern = trace.calls[call].pattern;
    const auto [ranks, added] = known.try_emplace({pattern, picks.indices}, static_cast<Id>(known.size()));
    if (added) timeline.ranks.push_back(ranks_of(trace, trace.patterns[pattern], picks));

    TimedCall& shown = timeline.calls.emplace_back(TimedCall{call, times, ranks->second, {}, {}});
    const std::int64_t first_ns = std::ranges::min(spans, {}, &Span::enter_ns).enter_ns;
    for (const Id position : picks.indices) {
      if (!std::isnan(times.wait)) shown.arrivals_ns.push_back(spans[position].enter_ns - first_ns);
      if (!std::isnan(times.time))
        shown.times_ns.push_back(spans[position].exit_ns - spans[position].enter_ns);
    }
    if (std::isnan(times.wait) || spans[last].enter_ns == first_ns) continue;
    const Rank rank = trace.group_of(trace.calls[call])[last];
    shown.last_row = last_row;
    shown.last = fmt::format(
        "Last to arrive: rank {}{}, {} after the first.", rank,
        trace.processes.empty() ? "" : " on " + trace.hosts[number_of(trace.processes[rank].host)],
        format_time(static_cast<double>(spans[last].enter_ns - first_ns) / 1e9));
  }
  return timeline;
}

}  // namespace a2av
