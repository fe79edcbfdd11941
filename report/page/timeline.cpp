#include "report/page/timeline.hpp"

#include <algorithm>
#include <map>

#include "report/page/picks.hpp"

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
  CallRanks ranks{picks.per_bin, {}, {}, {}};
  for (const Id position : picks.indices) {
    ranks.ranks.push_back(group[position]);
    ranks.sent.push_back(sent[position]);
    ranks.received.push_back(received[position]);
  }
  return ranks;
}

}  // namespace

std::vector<CallView> call_views() {
  return {{"Bytes", "Each rank’s own, those to itself included.", {"sent", "received"}},
          {"Arrival", "How long after the first rank each came.", {"arrival"}},
          {"Time", "From entry to exit.", {"time"}},
          {"Bandwidth", "Bytes sent and received, over the time.", {"bandwidth"}}};
}

Timeline timeline_of(const Trace& trace, std::size_t max_spans) {
  const auto timed = timed_calls(trace);
  std::vector<double> lengths;
  for (const auto& [call, times] : timed) lengths.push_back(std::isnan(times.time) ? times.wait : times.time);
  const std::size_t width = std::min<std::size_t>(trace.ranks, max_shown_ranks);
  const Picks calls =
      largest_per_bin(lengths, std::clamp<std::size_t>(max_spans / width, 10, max_shown_calls));

  Timeline timeline{calls.per_bin, {}, {}};
  std::map<std::pair<Id, std::vector<Id>>, Id> known;
  for (const Id index : calls.indices) {
    const auto& [call, times] = timed[index];
    const auto spans = trace.spans_of(call);
    lengths.clear();
    for (const Span& span : spans) lengths.push_back(static_cast<double>(span.exit_ns - span.enter_ns));
    const Picks picks = largest_per_bin(lengths, max_shown_ranks);
    const Id pattern = trace.calls[call].pattern;
    const auto [ranks, added] = known.try_emplace({pattern, picks.indices}, static_cast<Id>(known.size()));
    if (added) timeline.ranks.push_back(ranks_of(trace, trace.patterns[pattern], picks));

    TimelineCall& shown = timeline.calls.emplace_back(TimelineCall{call, times, ranks->second, {}, {}});
    const std::int64_t first_ns = std::ranges::min(spans, {}, &Span::enter_ns).enter_ns;
    for (const Id position : picks.indices) {
      if (!std::isnan(times.wait)) shown.arrivals_ns.push_back(spans[position].enter_ns - first_ns);
      if (!std::isnan(times.time))
        shown.times_ns.push_back(spans[position].exit_ns - spans[position].enter_ns);
    }
  }
  return timeline;
}

}  // namespace a2av
