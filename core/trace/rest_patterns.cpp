#include "core/trace/rest_patterns.hpp"

#include <cmath>
#include <utility>

#include "core/base/error.hpp"
#include "core/base/machine.hpp"
#include "core/base/units.hpp"
#include "core/trace/builder.hpp"
#include "core/trace/facts.hpp"
#include "core/trace/phases.hpp"

namespace a2av {
namespace {

constexpr double most_calls_of_messages = 1'000'000;
/// Calls × ranks. Each rank's plan of a replay lists every call.
constexpr double most_parts_in_phases = 20'000'000;

/// On the same hosts.
Trace blank_like(const Trace& trace) {
  Trace made = blank_trace(trace.ranks);
  made.complete = trace.complete;
  made.hosts = trace.hosts;
  made.processes = trace.processes;
  made.grid = trace.grid;
  made.provenance = trace.provenance;
  return made;
}

/// How many of that many `calls` one call of `made` stands for.
double calls_in_one(double calls, double most, Trace& made) {
  const double each = std::ceil(calls / most);
  if (each > 1) {
    made.notes.push_back(fmt::format("the messages are so many that a call stands for about {}",
                                     format_count(static_cast<std::uint64_t>(each))));
  }
  return each;
}

/// Equal patterns are not merged, and those that move no bytes are left out.
Trace trace_of_patterns(const Trace& trace, std::vector<WeightedPattern> patterns) {
  Trace made = blank_like(trace);
  double calls = 0;
  for (const WeightedPattern& pattern : patterns) calls += pattern.weight;
  const double each = calls_in_one(calls, most_calls_of_messages, made);
  for (auto& [cells, weight, on_device] : patterns) {
    normalise(cells);
    if (!cells.empty())
      add_sparse_calls(made, std::move(cells), static_cast<std::uint64_t>(std::ceil(weight / each)),
                       on_device);
  }
  return made;
}

/// The communicator of messages that form no phase.
constexpr Id of_no_phase = 1;

/// A neighbourhood collective sends to all of its graph, if only an empty message. So the pairs that exchange
/// most often get a communicator each, and the others share one.
void give_phases_graphs(Trace& made) {
  constexpr std::size_t most_graphs = 100;
  std::map<std::vector<std::pair<Rank, Rank>>, Id> known;
  std::vector<std::uint64_t> calls;
  std::vector<Id> graph_of;
  for (const Pattern& pattern : made.patterns) {
    std::vector<std::pair<Rank, Rank>> pairs;
    for (const Cell& cell : pattern.cells) pairs.emplace_back(cell.src, cell.dst);
    graph_of.push_back(interned(known, std::move(pairs), calls, 0U));
  }
  for (const Call& call : made.calls) calls[graph_of[call.pattern]] += call.communicator == 0 ? 1U : 0U;
  std::vector<Id> order = whole_group(static_cast<Id>(calls.size()));
  std::ranges::stable_sort(order, std::greater(), [&](Id graph) { return calls[graph]; });
  std::vector<Id> communicator_of(calls.size(), 0);
  for (const Id graph : std::span(order).first(std::min(order.size(), most_graphs))) {
    communicator_of[graph] = static_cast<Id>(made.communicators.size());
    made.communicators.push_back({0});
  }
  for (Call& call : made.calls) {
    if (call.communicator == 0) call.communicator = communicator_of[graph_of[call.pattern]];
  }
}

/// When each all-to-all call was first entered, in that order, with the calls that were begun by then.
std::vector<std::pair<std::int64_t, Id>> calls_begun_in(const LinkedExcerpt& linked) {
  std::map<Id, std::int64_t> entries;
  for (const LinkedSteps& own : linked.ranks) {
    for (Id index = 0; index < own.steps.size(); ++index) {
      if (own.steps[index].kind.action != Action::call) continue;
      std::int64_t& first_ns = entries.try_emplace(own.steps[index].subject, INT64_MAX).first->second;
      first_ns = std::min(first_ns, own.enter_ns(index));
    }
  }
  std::vector<std::pair<std::int64_t, Id>> begun;
  for (const auto& [call, first_ns] : entries) begun.emplace_back(first_ns, call + 1);
  std::ranges::sort(begun);
  return begun;
}

/// An excerpt's calls are repeated as often as it counts in the run. `follows` gets, for each, how many of
/// the all-to-all calls come before it.
Trace phases_as_calls(const Trace& trace, std::vector<Id>* follows = nullptr) {
  const Timeline& timeline = *trace.timings.timeline;
  Trace made = blank_like(trace);
  made.communicators.push_back({0});
  TraceBuilder builder(made);
  std::vector<std::vector<std::pair<Call, Id>>> excerpts;
  double calls = 0;
  std::array<double, 2> bytes{};
  for (const Excerpt& excerpt : timeline.excerpts) {
    auto& own = excerpts.emplace_back();
    const LinkedExcerpt linked = link_steps(trace, excerpt);
    const auto begun = follows ? calls_begun_in(linked) : std::vector<std::pair<std::int64_t, Id>>();
    for (Phase& phase : phases_of(linked)) {
      normalise(phase.cells);
      if (phase.cells.empty() || !timeline.holds(excerpt, phase.begin_ns)) continue;
      const Id communicator = phase.is_exchange ? 0 : of_no_phase;
      bytes[communicator] += timeline.weight_of(excerpt) * static_cast<double>(bytes_of(phase.cells));
      const auto next = std::ranges::upper_bound(begun, std::pair(phase.begin_ns, no_id));
      own.emplace_back(Call{builder.pattern(0, std::move(phase.cells)),
                            communicator,
                            {.neighbor = true, .on_device = phase.on_device}},
                       next == begun.begin() ? 0 : next[-1].second);
    }
    calls += timeline.weight_of(excerpt) * static_cast<double>(own.size());
  }
  const double most = std::min(most_calls_of_messages, most_parts_in_phases / trace.ranks);
  const double each = timeline.excerpts.size() > 1 && !follows ? calls_in_one(calls, most, made) : 1;
  if (follows) require_memory(calls * 2 * sizeof(Call), "the phases");
  for (std::size_t id = 0; id < excerpts.size(); ++id) {
    const auto count = static_cast<double>(excerpts[id].size());
    const double wanted = std::max(count, count * timeline.weight_of(timeline.excerpts[id]) / each);
    for (std::size_t call = 0; static_cast<double>(call) < std::round(wanted); ++call) {
      const auto& [phase, before] = excerpts[id][call % excerpts[id].size()];
      made.calls.push_back(phase);
      if (follows) follows->push_back(before);
    }
  }
  give_phases_graphs(made);
  made.provenance[std::string(phases_fact)] =
      format_percent(bytes[0] / std::max(1.0, bytes[0] + bytes[of_no_phase])) + " of the bytes";
  if (bytes[of_no_phase] > 0)
    made.notes.push_back(
        fmt::format("{} of the bytes form no phase: they are lone messages, or follow in a chain",
                    format_percent(bytes[of_no_phase] / (bytes[0] + bytes[of_no_phase]))));
  if (timeline.share_of_run() < 0.999)
    made.notes.push_back(fmt::format("the phases are those of {} of the run, repeated to stand for all of it",
                                     format_percent(timeline.share_of_run())));
  return made;
}

Trace messages_as_calls(const Trace& trace, bool in_order) {
  Trace made = in_order && trace.timings.timeline ? phases_as_calls(trace) : Trace();
  if (made.calls.empty()) {
    std::vector<WeightedPattern> patterns;
    for (RestStep& step : message_steps(*trace.rest, RestFunction::send))
      patterns.push_back({std::move(step.cells), static_cast<double>(step.weight), step.on_device});
    made = trace_of_patterns(trace, std::move(patterns));
  }
  made.provenance["traffic"] = "point-to-point";
  return made;
}

std::vector<WeightedPattern> all_patterns_of(const Trace& trace) {
  std::vector<WeightedPattern> all;
  for (const RestStep& step : rest_steps(*trace.rest, trace.ranks)) {
    for (WeightedPattern& pattern : patterns_of(step, *trace.rest, Collectives::open_mpi).patterns)
      all.push_back(
          {std::move(pattern.cells), pattern.weight * static_cast<double>(step.weight), step.on_device});
  }
  return all;
}

}  // namespace

CollectiveRounds patterns_of(const RestStep& step, const Rest& rest, Collectives rules) {
  CollectiveRounds all;
  std::vector<WeightedPattern>& patterns = all.patterns;
  if (is_message(step.function)) patterns.push_back({step.cells, 1});
  for (const RestCollective& part : step.parts) {
    const Group& group = rest.groups[part.group];
    const auto ranks = static_cast<Rank>(group.size());
    const CollectiveRounds own = rounds_of(step.function, ranks, part.bytes / part.calls, rules);
    all.copied = std::max(all.copied, own.copied);
    patterns.resize(std::max(patterns.size(), own.patterns.size()));
    for (std::size_t i = 0; const auto& [cells, weight, on_device] : own.patterns) {
      WeightedPattern& together = patterns[i++];
      together.weight = std::max(together.weight, weight);
      for (const auto& [src, dst, bytes] : cells)
        together.cells.push_back({group[(src + part.root) % ranks], group[(dst + part.root) % ranks], bytes});
    }
  }
  for (WeightedPattern& pattern : patterns) {
    for (Cell& cell : pattern.cells) cell.bytes = std::max<Bytes>(cell.bytes, 1);
    normalise(pattern.cells);
  }
  return all;
}

Trace blank_trace(Rank ranks) {
  Trace trace;
  trace.ranks = ranks;
  trace.groups = {whole_group(ranks)};
  trace.communicators = {{0}};
  return trace;
}

void add_sparse_calls(Trace& trace, std::vector<Cell> cells, std::uint64_t calls, bool on_device) {
  const Call call{static_cast<Id>(trace.patterns.size()),
                  static_cast<Id>(trace.communicators.size() - 1),
                  {.neighbor = true, .on_device = on_device}};
  trace.patterns.push_back({trace.communicators.back().group, std::move(cells)});
  trace.calls.insert(trace.calls.end(), calls, call);
}

Trace point_to_point_trace(const Trace& trace) {
  if (!trace.rest) fail("this trace does not say what was sent point to point; a new capture records that");
  Trace made = messages_as_calls(trace, true);
  if (made.calls.empty()) fail("this trace has no point-to-point messages with bytes");
  return made;
}

Trace calls_and_phases(const Trace& trace) {
  if (!trace.timings.timeline) fail("this trace has no timeline, which the phases need; capture it again");
  std::vector<Id> follows;
  Trace made = phases_as_calls(trace, &follows);
  made.provenance["traffic"] = "point-to-point";
  const auto first_group = static_cast<Id>(made.groups.size());
  const auto first_communicator = static_cast<Id>(made.communicators.size());
  const auto first_pattern = static_cast<Id>(made.patterns.size());
  made.groups.insert(made.groups.end(), trace.groups.begin(), trace.groups.end());
  for (const Communicator& own : trace.communicators)
    made.communicators.emplace_back(own).group += first_group;
  for (const Pattern& own : trace.patterns) made.patterns.emplace_back(own).group += first_group;
  const std::vector<Call> phases = std::exchange(made.calls, {});
  Id taken = 0;
  const auto take_calls = [&](std::size_t count) {
    for (; taken < std::min(count, trace.calls.size()); ++taken) {
      const Call& own = trace.calls[taken];
      made.calls.push_back(
          {own.pattern + first_pattern, own.communicator + first_communicator, own.form, no_id, own.request});
    }
  };
  for (std::size_t id = 0; id < phases.size(); ++id) {
    take_calls(follows[id]);
    made.calls.push_back(phases[id]);
  }
  take_calls(trace.calls.size());
  if (made.calls.empty())
    fail("this trace has no all-to-all calls, and no point-to-point messages with bytes");
  return made;
}

Trace stand_in_for(const Trace& trace, bool in_order) {
  if (!has_rest_traffic(trace)) fail("this trace has no all-to-all calls, and no other messages either");
  Trace made = messages_as_calls(trace, in_order);
  if (made.calls.empty()) {
    made = trace_of_patterns(trace, all_patterns_of(trace));
    made.provenance["traffic"] = "other collectives";
  }
  made.rest = trace.rest;
  if (in_order) {
    made.timings.timeline = trace.timings.timeline;
    made.sites = trace.sites;
  }
  made.rest->stands_in = true;
  return made;
}

std::string traffic_name(const Trace& trace, const Call& call) {
  const auto traffic = trace.provenance.find("traffic");
  if (traffic == trace.provenance.end() || !call.form.neighbor || trace.patterns[call.pattern].group != 0)
    return {};
  return traffic->second + (call.communicator == of_no_phase ? ", no phase" : "");
}

Trace all_traffic(const Trace& trace) {
  Trace all;
  all.ranks = trace.ranks;
  if (!trace.rest->stands_in) {
    all.groups = trace.groups;
    all.communicators = trace.communicators;
    all.patterns = trace.patterns;
    all.calls = trace.calls;
  }
  all.hosts = trace.hosts;
  all.processes = trace.processes;
  all.communicators.push_back({static_cast<Id>(all.groups.size())});
  all.groups.push_back(whole_group(trace.ranks));
  for (auto& [cells, weight, on_device] : all_patterns_of(trace)) {
    for (Cell& cell : cells)
      cell.bytes = multiply_bytes(cell.bytes, static_cast<std::uint64_t>(std::ceil(weight)));
    add_sparse_calls(all, std::move(cells), 1);
  }
  return all;
}

}  // namespace a2av
