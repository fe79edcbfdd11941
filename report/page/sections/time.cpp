#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "core/trace/cohorts.hpp"
#include "report/page/picks.hpp"
#include "report/page/sections/sections.hpp"
#include "report/text/rest_text.hpp"

namespace a2av::page {
namespace {

constexpr std::size_t max_host_rows = 16;
constexpr std::size_t max_late_rows = 6;
constexpr std::size_t max_coloured_patterns = 5;
/// Pairs of call and rank in a timeline, while a page has no more than three.
constexpr std::size_t span_room = 200'000;

/// What is drawn of a portion.
struct View {
  const char* title;
  const char* note;
  const char* host_note;
  bool has_wait;
  bool has_time;
};

constexpr View split_view{
    "Wait and transfer", "Wait lasts until the last rank arrives, and transfer is the rest.",
    "The longest wait among each host's ranks, and the rest of their longest time.", true, true};
constexpr View time_view{"Time", "From entry to exit, waiting included.", "That of each host's slowest rank.",
                         false, true};
constexpr View wait_view{"Wait", "Until the last rank arrives. A rank that waits long is early, not late.",
                         "The longest wait among each host's ranks.", true, false};

Figure portion_figure(const View& view, const std::vector<Portion>& portions, bool of_ranks) {
  std::vector<double> lengths;
  for (const Portion& portion : portions) lengths.push_back(view.has_time ? portion.time : portion.wait);
  Picks picks = largest_per_bin(lengths, of_ranks ? max_bars : portions.size());
  if (!of_ranks && portions.size() > max_host_rows) {
    std::ranges::stable_sort(picks.indices, std::greater(), [&](Id id) { return std::fmax(lengths[id], 0); });
    picks.indices.resize(max_host_rows);
  }
  Figure figure{of_ranks ? "bars" : "rows",
                fmt::format("{} per {}", view.title, of_ranks ? "rank" : "host"),
                of_ranks ? fmt::format("Over all calls. {}", view.note) : view.host_note,
                {{of_ranks ? "rank" : "host", of_ranks ? "id" : "text", "label"},
                 {view.has_wait ? "transfer" : "time", "seconds", "stack"},
                 {"wait", "seconds", "stack"},
                 {"host", "text"}}};
  figure.bin(picks.per_bin);
  if (!of_ranks) figure.keep("The highest", max_host_rows, portions.size(), "host");
  for (const Id id : picks.indices) {
    const Portion& portion = portions[id];
    figure.add({of_ranks ? Value(id) : Value(portion.host),
                !view.has_time  ? unknown
                : view.has_wait ? portion.transfer()
                                : portion.time,
                view.has_wait ? portion.wait : unknown, of_ranks ? portion.host : ""});
  }
  return figure;
}

void add_portions(Block& block, const std::vector<Portion>& ranks, const std::vector<Portion>& nodes,
                  bool one_run) {
  const auto any_known = [&](double Portion::*field) {
    return std::ranges::any_of(ranks, [&](const Portion& portion) { return !std::isnan(portion.*field); });
  };
  std::vector<View> views;
  if (any_known(&Portion::time)) views.push_back(time_view);
  if (any_known(&Portion::wait)) views.push_back(wait_view);
  if (views.size() == 2 && one_run) views = {split_view};
  for (const View& view : views) {
    block.figures.push_back(portion_figure(view, ranks, true));
    block.figures.back().wide = nodes.size() < 2;
    if (nodes.size() > 1) block.figures.push_back(portion_figure(view, nodes, false));
  }
}

Figure lateness_figure(const TraceInput& input, bool of_ranks) {
  const std::vector<Lateness>& entries = of_ranks ? input.profile.ranks : input.profile.hosts;
  const std::vector<Id> order = entries.size() > 1 ? most_often_last(entries) : std::vector<Id>();
  const std::string noun = of_ranks ? "rank" : "host";
  Figure figure{"rows",
                of_ranks ? "Ranks that come last" : "Hosts that come last",
                fmt::format("The calls in which all others wait for that {}.", noun),
                {{noun, "text", "label"},
                 {"calls", "count", "value"},
                 {"of its calls", "share"},
                 {"mean lateness then", "seconds"}}};
  figure.keep("The first", max_late_rows, order.size(), noun);
  for (const Id id : std::span(order).first(std::min(order.size(), max_late_rows))) {
    const auto last = static_cast<double>(entries[id].last);
    figure.add({of_ranks ? fmt::format("rank {}", id) : input.trace.hosts[id], last,
                last / static_cast<double>(entries[id].ordered_calls), entries[id].late / last});
  }
  return figure;
}

/// The costliest patterns or cohorts have a colour each, and the others share the last.
struct CallColours {
  explicit CallColours(const TraceInput& input) {
    const Trace& trace = input.trace;
    std::vector<Id> coloured;
    const auto choose = [&](const auto& parts, std::string_view noun) {
      for (const auto* part : costliest_first(parts)) {
        names.push_back(coloured.size() < max_coloured_patterns ? fmt::format("{} {}", noun, part->id)
                                                                : "others");
        if (coloured.size() == max_coloured_patterns) break;
        coloured.push_back(part->id);
      }
    };
    for (const Call& call : trace.calls) of_call.push_back(call.pattern);
    if (input.profile.varied) {
      choose(input.profile.cohorts, "cohort");
      const std::vector<CallKind> kinds = kinds_of(trace);
      for (Id kind = 0; const Id cohort : cohorts_of(trace, kinds).of_kind) {
        for (const Id call : kinds[kind++].calls) of_call[call] = cohort;
      }
    } else {
      choose(input.profile.patterns, "pattern");
    }
    for (Id& id : of_call) id = static_cast<Id>(std::ranges::find(coloured, id) - coloured.begin());
  }

  std::vector<std::string> names;
  std::vector<Id> of_call;
};

Figure run_figure(const Breakdown& breakdown) {
  Figure figure{
      "rows",
      "Where the run went",
      fmt::format("Of its {}, on average over the ranks, waiting included.{}", format_time(breakdown.run),
                  breakdown.whole ? "" : " Computing includes the calls that were left out."),
      {{"part", "text", "label"}, {"time", "seconds", "value"}, {"of the run", "share"}},
      true};
  for (const auto& [part, seconds] : parts_of(breakdown))
    figure.add({std::string(part_name(part)), seconds, seconds / breakdown.run});
  return figure;
}

Figure timeline_figure(const TraceInput& input) {
  const CallColours colours(input);
  TimedCalls timeline =
      timed_calls_of(input.trace, colours.of_call, 3 * span_room / std::max<std::size_t>(input.traces, 3));
  const bool has_time = std::ranges::any_of(input.trace.timings.calls, &CallTiming::durations);
  Figure figure{"timeline",
                "Calls",
                has_time ? "Each call's time on its slowest rank." : "Each call's mean wait.",
                {{"call", "id", "label"},
                 {"time", "seconds", has_time ? "stack" : ""},
                 {"wait", "seconds", has_time ? "" : "stack"},
                 {"transfer", "seconds"},
                 {"pattern", "id"},
                 {"", "text", "group"}},
                true};
  figure.legend = colours.names;
  for (const TimedCall& call : timeline.calls)
    figure.add({call.call, call.times.time, call.times.wait, call.times.transfer,
                input.trace.calls[call.call].pattern, colours.names[colours.of_call[call.call]]});
  if (timeline.per_bin > 1)
    figure.omitted = fmt::format("Binned: each is the slowest of up to {} calls of its colour.",
                                 format_count(timeline.per_bin));
  const std::vector<double> lengths = figure.lengths();
  if (const auto slowest = std::ranges::max_element(lengths); slowest != lengths.end()) {
    const auto row = static_cast<std::size_t>(slowest - lengths.begin());
    const Id call = timeline.calls[row].call;
    figure.highlights.push_back(
        {fmt::format("{}: call {}, of pattern {}, with {}.", has_time ? "Slowest call" : "Longest wait", call,
                     input.trace.calls[call].pattern, format_time(*slowest)),
         row});
  }
  figure.timeline = std::move(timeline);
  return figure;
}

}  // namespace

std::string lateness_sentence(const TraceInput& input) {
  std::vector<std::string> parts;
  for (const bool of_ranks : {true, false}) {
    if (const Figure figure = lateness_figure(input, of_ranks); figure.rows() > 0)
      parts.push_back(fmt::format("{}{} ({})", of_ranks ? "" : "host ", figure.texts("label")[0],
                                  count_of(static_cast<std::uint64_t>(figure.lengths()[0]), "call")));
  }
  return parts.empty() ? "" : fmt::format("Most often last to arrive: {}.", join(parts, " and "));
}

void add_time(Page& page, const TraceInput& input) {
  const bool is_timed = std::ranges::any_of(input.trace.timings.calls, &CallTiming::any);
  const std::optional<Breakdown>& breakdown = input.profile.breakdown;
  const bool has_run = breakdown && breakdown->run > 0;
  if (!is_timed && !has_run) return;
  Block& block = page.time.emplace_back(Block{input.name, "The application's own times"});
  if (has_run) block.figures.push_back(run_figure(*breakdown));
  if (!is_timed) return;
  block.figures.insert(block.figures.end(), {lateness_figure(input, true), lateness_figure(input, false)});
  if (const std::string sentence = lateness_sentence(input); !sentence.empty())
    block.findings.push_back(sentence);
  const std::vector<Portion> ranks = rank_portions(input.trace, input.profile);
  add_portions(block, ranks, node_portions(ranks), input.trace.timings.timestamps);
  block.figures.push_back(timeline_figure(input));
}

void add_time(Page& page, const ResultInput& input) {
  const Result& result = input.platform.first();
  const std::string condition = condition_name(result, 0);
  Block block{
      platform_title(input.platform),
      std::string(input.platform.launches.size() > 1 ? "The first launch's times" : "The replay's times") +
          (condition.empty() ? "" : ", with " + condition)};
  add_portions(block, input.ranks, input.nodes, true);
  for (Figure& figure : block.figures) figure.shares_axis = figure.title + result.trace_name;
  if (!block.figures.empty()) page.time.push_back(std::move(block));
}

}  // namespace a2av::page
