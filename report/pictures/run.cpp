#include <algorithm>

#include "core/base/units.hpp"
#include "report/answers/waits.hpp"
#include "report/document/picks.hpp"
#include "report/pictures/pictures.hpp"

namespace a2av::report {
namespace {

constexpr std::size_t max_rank_rows = 8;
constexpr std::size_t max_cost_rows = 8;

Figure ranks_figure(const Breakdown& breakdown) {
  const bool few = breakdown.ranks.size() <= max_rank_rows;
  Figure figure(few ? "rows" : "bars", "Where each rank's run went", "The time in MPI includes waiting.",
                {{"rank", few ? "text" : "id", "label"}});
  figure.wide = figure.opens = true;
  for (std::size_t part = 0; part < job_parts; ++part)
    figure.columns.push_back({std::string(part_name(static_cast<JobPart>(part))), "seconds", "stack"});
  std::vector<double> computing;
  for (const RankBreakdown& own : breakdown.ranks) computing.push_back(own.computing);
  const Picks picks = largest_per_bin(computing, max_bars);
  if (picks.per_bin > 1)
    figure.omitted =
        fmt::format("Binned: a bar is the rank that computes most of {}.", format_count(picks.per_bin));
  for (const Id rank : picks.indices) {
    const RankBreakdown& own = breakdown.ranks[rank];
    std::vector<Value> row{few ? Value(fmt::format("rank {}", rank)) : Value(rank), own.computing,
                           breakdown.all_to_all > 0 ? own.all_to_all : unknown};
    for (std::size_t each = 0; each < rest_classes; ++each)
      row.emplace_back(breakdown.classes[each].calls > 0 ? own.classes[each] : unknown);
    figure.add(row);
  }
  return figure;
}

Figure costs_figure(const TraceInput& input, bool by_site) {
  const std::vector<CallsCost>& all = by_site ? input.waits.sites : input.waits.functions;
  const char* noun = by_site ? "site" : "function";
  Figure figure("rows", fmt::format("Time by {}", noun), "On the rank that spent longest in each.",
                {{noun, "text", "label"},
                 {"transfer", "seconds", "stack"},
                 {"wait", "seconds", "stack"},
                 {"rank", "id"},
                 {"calls", "count"}});
  figure.keep("The costliest", max_cost_rows, all.size(), noun);
  figure.wide = true;
  const std::vector<std::string> names = short_places(input.trace, first_of(all, max_cost_rows));
  for (std::size_t row = 0; const CallsCost& cost : first_of(all, max_cost_rows))
    figure.add({names[row++], std::isnan(cost.wait) ? cost.spent : cost.transfer(), cost.wait, cost.rank,
                cost.calls});
  return figure;
}

Figure step_figure(const Trace& trace, const TypicalStep& step) {
  Figure figure{"lanes",
                "A typical step",
                fmt::format("Measured, from {} into the run.", format_time(step.begin)),
                {{"rank", "id", "label"},
                 {"is", "text", "group"},
                 {"time into the step", "seconds", "low"},
                 {"to", "seconds", "value"}}};
  figure.wide = true;
  figure.legend = {"computing", "in MPI", "wait"};
  if (step.delay) figure.legend.emplace_back("the delay");
  figure.keep("It shows", step.ranks.size(), trace.ranks, "rank");
  for (const auto& [rank, calls, waits] : step.ranks) {
    figure.add({rank, figure.legend[0], 0, step.length});
    for (const auto& [from, to] : calls) figure.add({rank, figure.legend[1], from, to});
    for (const auto& [from, to] : waits) figure.add({rank, figure.legend[2], from, to});
    if (!step.delay || step.delay->rank != rank) continue;
    figure.highlights.push_back(
        {fmt::format("The delay that costs most: rank {}'s computing before {}, with {} in the whole run.",
                     rank, call_place(trace, step.delay->site), format_time(step.delay->caused)),
         figure.rows()});
    figure.add({rank, figure.legend[3], step.delayed.from, step.delayed.to});
  }
  return figure;
}

}  // namespace

void draw_run(Document& document, const TraceInput& input, const std::optional<TypicalStep>& step) {
  if (input.profile.cost.shared_cores || !input.profile.breakdown) return;
  std::vector figures{ranks_figure(*input.profile.breakdown)};
  if (step) figures.push_back(step_figure(input.trace, *step));
  figures.insert(figures.end(), {costs_figure(input, false), costs_figure(input, true)});
  const auto before = std::ssize(document.parts);
  for (Figure& figure : figures) document.show(Section::time, std::move(figure));
  std::rotate(document.parts.begin(), document.parts.begin() + before, document.parts.end());
}

}  // namespace a2av::report
