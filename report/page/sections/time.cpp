#include <algorithm>

#include "base/error.hpp"
#include "base/units.hpp"
#include "report/page/picks.hpp"
#include "report/page/sections/sections.hpp"

namespace a2av::page {
namespace {

constexpr std::size_t max_host_rows = 16;
constexpr std::size_t max_coloured_patterns = 5;
/// Pairs of call and rank in all timelines of a page.
constexpr std::size_t span_room = 200'000;

/// What is drawn of a portion.
struct View {
  const char* title;
  const char* note;
  bool has_wait;
  bool has_time;
};

constexpr View split_view{"Wait and transfer",
                          "Wait lasts until the last rank arrives, and transfer is the rest.", true, true};
constexpr View time_view{"Time", "From entry to exit, waiting included.", false, true};
constexpr View wait_view{"Wait", "Until the last rank arrives.", true, false};

Figure portion_figure(const View& view, const std::vector<Portion>& portions, bool of_ranks) {
  std::vector<double> lengths;
  for (const Portion& portion : portions) lengths.push_back(view.has_time ? portion.time : portion.wait);
  Picks picks = largest_per_bin(lengths, of_ranks ? max_bars : portions.size());
  std::string note =
      of_ranks ? fmt::format("Over all calls. {}", view.note) : "That of each host's slowest rank.";
  if (picks.per_bin > 1)
    note += fmt::format(" Binned: a bar is the highest of {} ranks.", format_count(picks.per_bin));
  if (!of_ranks && portions.size() > max_host_rows) {
    std::ranges::stable_sort(picks.indices, std::greater(), [&](Id id) { return std::fmax(lengths[id], 0); });
    picks.indices.resize(max_host_rows);
    note += fmt::format(" The highest {} of {}.", max_host_rows, format_count(portions.size()));
  }
  Figure figure{of_ranks ? "bars" : "rows",
                fmt::format("{} per {}", view.title, of_ranks ? "rank" : "host"),
                note,
                {{of_ranks ? "rank" : "host", of_ranks ? "id" : "text", "label"},
                 {view.has_wait ? "transfer" : "time", "seconds", "stack"},
                 {"wait", "seconds", "stack"},
                 {"host", "text"}}};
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

Figure timeline_figure(const TraceInput& input) {
  Timeline timeline = timeline_of(input.trace, span_room / input.traces);
  const bool has_time = std::ranges::any_of(input.trace.timings.calls, &CallTiming::durations);
  Figure figure{"timeline",
                "Calls",
                std::string(has_time ? "Each call's time on its slowest rank." : "Each call's mean wait.") +
                    " Pick one to see its ranks." +
                    (timeline.per_bin > 1 ? fmt::format(" Binned: each is the slowest of {} calls.",
                                                        format_count(timeline.per_bin))
                                          : ""),
                {{"call", "id", "label"},
                 {"time", "seconds", has_time ? "stack" : ""},
                 {"wait", "seconds", has_time ? "" : "stack"},
                 {"transfer", "seconds"},
                 {"pattern", "id"},
                 {"", "text", "group"}},
                true};
  const auto coloured =
      std::span(input.profile.patterns).first(std::min(input.profile.patterns.size(), max_coloured_patterns));
  for (const TimelineCall& call : timeline.calls) {
    const Id pattern = input.trace.calls[call.call].pattern;
    figure.add({call.call, call.times.time, call.times.wait, call.times.transfer, pattern,
                std::ranges::count(coloured, pattern, &PatternProfile::id) > 0
                    ? fmt::format("pattern {}", pattern)
                    : "others"});
  }
  figure.timeline = std::move(timeline);
  return figure;
}

}  // namespace

void add_time(Page& page, const TraceInput& input) {
  if (!std::ranges::any_of(input.trace.timings.calls, &CallTiming::any)) return;
  Block& block = page.time.emplace_back(Block{input.name, "The application's own times"});
  const std::vector<Portion> ranks = rank_portions(input.trace, input.profile);
  add_portions(block, ranks, node_portions(ranks), input.trace.timings.timestamps);
  block.figures.push_back(timeline_figure(input));
}

void add_time(Page& page, const ResultInput& input) {
  const Result& result = input.platform.first();
  const std::string condition = condition_name(result, 0);
  Block block{platform_title(input.platform),
              "The replay's times" + (condition.empty() ? "" : ", with " + condition)};
  add_portions(block, input.ranks, input.nodes, true);
  if (!block.figures.empty()) page.time.push_back(std::move(block));
}

}  // namespace a2av::page
