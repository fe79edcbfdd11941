#include "core/trace/join/straightening.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace a2av {
namespace {

constexpr std::size_t most_partners_tried = 16;
/// Steps are timed by the processor's counter, which the clock leaves behind by a little.
constexpr double step_error_ns = 2000;

/// Picks one in `every`, with no period that the application could share.
bool is_picked(std::uint64_t number, double every) {
  return static_cast<double>(number * 0x9E3779B97F4A7C15 >> 32) * every < 0x1p32;
}

/// In each call, those of each clock's last sender say most.
std::vector<Wander::Message> messages_in_calls(const Trace& trace, std::size_t clocks) {
  const double per_sender = std::min<double>(most_partners_tried, trace.ranks - 1);
  const auto timed = static_cast<std::size_t>(std::ranges::count_if(trace.timings.calls, &CallTiming::any));
  const double every = static_cast<double>(timed * clocks) * per_sender / Wander::most_messages;
  std::vector<Wander::Message> messages;
  std::map<Id, std::vector<Rank>> senders;  // per pattern, those that reach another clock
  for (Id call = 0; call < trace.calls.size(); ++call) {
    if (trace.spans_of(call).empty() || !is_picked(call, every)) continue;
    const std::vector<Cell>& cells = trace.patterns[trace.calls[call].pattern].cells;
    const Group& group = trace.group_of(trace.calls[call]);
    const auto clock_of = [&](Rank position) { return trace.processes[group[position]].clock; };
    const auto [known, added] = senders.try_emplace(trace.calls[call].pattern);
    for (const Cell& cell : added ? cells : std::span<const Cell>()) {
      if (clock_of(cell.src) != clock_of(cell.dst) &&
          (known->second.empty() || known->second.back() != cell.src))
        known->second.push_back(cell.src);
    }
    const std::span<const Span> spans = trace.spans_of(call);
    std::map<Id, Rank> last;
    for (const Rank sender : known->second) {
      Rank& latest = last.try_emplace(clock_of(sender), sender).first->second;
      if (spans[sender].enter_ns > spans[latest].enter_ns) latest = sender;
    }
    for (const auto& [clock, sender] : last) {
      const std::span row(std::ranges::lower_bound(cells, sender, {}, &Cell::src),
                          std::ranges::upper_bound(cells, sender, {}, &Cell::src));
      const std::size_t stride = (row.size() - 1) / most_partners_tried + 1;
      for (std::size_t at = call % stride; at < row.size(); at += stride) {
        if (const Rank receiver = row[at].dst; clock_of(receiver) != clock)
          messages.push_back({clock, clock_of(receiver), static_cast<double>(spans[sender].enter_ns),
                              static_cast<double>(spans[receiver].exit_ns)});
      }
    }
  }
  return messages;
}

std::vector<Wander::Message> messages_in_steps(std::span<const LoggedSteps> ranks,
                                               std::span<const Process> processes) {
  double all = 0;
  for (const LoggedSteps& own : ranks) all += static_cast<double>(own.sent.size());
  std::map<std::array<Id, 3>, Wander::Message> picked;  // by sender, receiver and number
  const auto message_of = [&](Rank from, Rank to, Id number) -> Wander::Message* {
    if (processes[from].clock == processes[to].clock ||
        !is_picked(number + 7919ULL * from + 104729ULL * to, 16 * all / Wander::most_messages))
      return nullptr;
    return &picked
                .try_emplace({from, to, number},
                             Wander::Message{processes[from].clock, processes[to].clock, NAN, NAN})
                .first->second;
  };
  for (Rank rank = 0; rank < ranks.size(); ++rank) {
    std::int64_t entered_ns = 0;
    for (std::int64_t left_ns = 0; const LoggedStep& logged : ranks[rank].steps) {
      const Step& step = logged.step;
      if (!step.kind.continues) entered_ns = left_ns + step.computing_ns;
      left_ns = step.exit_ns;
      const bool ends = step.kind.action == Action::wait && step.subject != no_id && !step.kind.detached;
      const LoggedStep& start = ends ? ranks[rank].steps[step.subject] : logged;
      if (!start.matched || !start.step.is_message()) continue;
      const bool sends = start.step.kind.action == Action::send;
      Wander::Message* message =
          message_of(sends ? rank : start.step.subject, sends ? start.step.subject : rank, start.step.number);
      if (message != nullptr && sends && !ends) message->sent_ns = static_cast<double>(entered_ns);
      if (message != nullptr && !sends && !step.kind.starts)
        message->received_ns = static_cast<double>(step.exit_ns) + step_error_ns;
    }
  }
  std::vector<Wander::Message> messages;
  for (const auto& [key, message] : picked) {
    if (!std::isnan(message.sent_ns + message.received_ns)) messages.push_back(message);
  }
  return messages;
}

}  // namespace

void straighten_calls(Trace& trace, std::span<const Wander::Line> lines) {
  if (lines.size() < 2) return;
  const Wander wander(lines, messages_in_calls(trace, lines.size()));
  if (!wander.is_known()) return;
  auto span = trace.timings.spans.begin();
  std::vector<std::pair<Id, std::int64_t>> corrections(lines.size(),
                                                       {no_id, 0});  // with the call that it is for
  for (Id call = 0; call < trace.calls.size(); ++call) {
    if (trace.spans_of(call).empty()) continue;
    for (const Rank rank : trace.group_of(trace.calls[call])) {
      const Id clock = trace.processes[rank].clock;
      if (corrections[clock].first != call)
        corrections[clock] = {call, wander.correction_ns(clock, span->exit_ns)};
      *span = {span->enter_ns + corrections[clock].second, span->exit_ns + corrections[clock].second};
      ++span;
    }
  }
  std::vector<std::int64_t> errors_ns;
  while (errors_ns.size() < lines.size())
    errors_ns.push_back(wander.error_ns(static_cast<Id>(errors_ns.size())));
  for (Process& process : trace.processes) process.clock_error_ns = errors_ns[process.clock];
}

void straighten_steps(std::span<LoggedSteps> ranks, std::span<const Process> processes,
                      std::span<const Wander::Line> lines) {
  // In a short run no clock gets far.
  constexpr double least_run_ns = 30e9;
  if (lines.size() < 2 || lines[0].comparisons.back().first < least_run_ns) return;
  const Wander wander(lines, messages_in_steps(ranks, processes));
  for (Rank rank = 0; rank < ranks.size() && wander.is_known(); ++rank) {
    std::int64_t left_ns = 0;
    for (LoggedStep& logged : ranks[rank].steps) {
      Step& step = logged.step;
      step.exit_ns = left_ns =
          std::max(left_ns + step.computing_ns,
                   step.exit_ns + wander.correction_ns(processes[rank].clock, step.exit_ns));
    }
  }
}

}  // namespace a2av
