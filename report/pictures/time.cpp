#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "core/trace/cohorts.hpp"
#include "report/document/picks.hpp"
#include "report/pictures/pictures.hpp"

namespace a2av::report {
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

/// Those of one `trace` have one axis. `which` ends their notes.
void add_portions(Document& document, const std::vector<Portion>& ranks, bool one_run,
                  const std::string& trace, const std::string& which) {
  const std::vector<Portion> nodes = node_portions(ranks);
  const auto any_known = [&](double Portion::*field) {
    return std::ranges::any_of(ranks, [&](const Portion& portion) { return !std::isnan(portion.*field); });
  };
  std::vector<View> views;
  if (any_known(&Portion::time)) views.push_back(time_view);
  if (any_known(&Portion::wait)) views.push_back(wait_view);
  if (views.size() == 2 && one_run) views = {split_view};
  for (const View& view : views) {
    for (const bool of_ranks : {true, false}) {
      Figure figure = portion_figure(view, of_ranks ? ranks : nodes, of_ranks);
      figure.note += which;
      figure.wide = nodes.size() < 2;
      figure.opens = of_ranks && trace.empty();
      figure.shares_axis = trace.empty() ? "" : figure.title + trace;
      if (of_ranks || nodes.size() > 1) document.show(Section::time, std::move(figure));
    }
  }
}

/// The costliest patterns or cohorts have a colour each, and the others share the last.
struct CallColours {
  explicit CallColours(const TraceInput& input) {
    const Trace& trace = input.trace;
    std::vector<Id> coloured;
    const auto choose = [&](const auto& parts, std::string_view noun) {
      for (const auto* part : sorted_by(parts, SortBy::time)) {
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

Figure timeline_figure(const TraceInput& input, std::size_t traces) {
  const CallColours colours(input);
  TimedCalls timeline =
      timed_calls_of(input.trace, colours.of_call, 3 * span_room / std::max<std::size_t>(traces, 3));
  const bool has_time = std::ranges::any_of(input.trace.timings.calls, &CallTiming::durations);
  Figure figure{"timeline",
                "Calls",
                has_time ? "Each call's time on its slowest rank." : "Each call's mean wait.",
                {{"call", "id", "label"},
                 {"time", "seconds", has_time ? "stack" : ""},
                 {"wait", "seconds", has_time ? "" : "stack"},
                 {"transfer", "seconds"},
                 {"pattern", "id"},
                 {"", "text", "group"}}};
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

void draw_times(Document& document, const TraceInput& input, const Distributions& distributions,
                std::size_t traces) {
  if (std::ranges::none_of(input.trace.timings.calls, &CallTiming::any)) return;
  add_lateness(document, input, max_late_rows);
  add_portions(document, distributions.ranks, input.trace.timings.timestamps, "", "");
  document.show(Section::time, timeline_figure(input, traces));
}

void draw_times(Document& document, const Platform& platform, const LaunchDetail& detail) {
  const std::string condition = condition_name(platform.first(), 0);
  add_portions(document, detail.ranks, true, platform.first().trace_name,
               std::string(platform.launches.size() > 1 ? " Of the first launch." : "") +
                   (condition.empty() ? "" : fmt::format(" With {}.", condition)));
}

}  // namespace a2av::report
