#include "report/answers/runs.hpp"

#include <algorithm>

#include "core/base/units.hpp"
#include "report/answers/findings.hpp"

namespace a2av::report {
namespace {

Figure parts_figure(std::span<const CapturedRun> runs) {
  Figure figure("rows", "Where each run went", "On average over the ranks. The time in MPI includes waiting.",
                {{"run", "text", "label"}});
  figure.wide = true;
  for (std::size_t part = 0; part < job_parts; ++part)
    figure.columns.push_back({std::string(part_name(static_cast<JobPart>(part))), "seconds", "stack"});
  for (const CapturedRun& run : runs) {
    std::vector<Value> row{run.name};
    for (std::size_t part = 0; part < job_parts; ++part)
      row.emplace_back(run.breakdown.mean_of(part) > 0 ? run.breakdown.mean_of(part) : unknown);
    figure.add(row);
  }
  return figure;
}

}  // namespace

Document runs_document(std::span<const CapturedRun> runs, double threshold) {
  const auto [first, last] =
      std::ranges::minmax_element(runs, {}, [](const CapturedRun& each) { return each.breakdown.run; });
  const Breakdown& shorter = first->breakdown;
  const Breakdown& longer = last->breakdown;
  Document document{Topic::platforms, "The runs side by side"};
  document.show(Section::platforms, parts_figure(runs));
  document.add(Sentence::Role::caveat, "Each is one run, and runs of one job differ too.");
  if (first->traffic != last->traffic)
    document.add(Sentence::Role::caveat,
                 "Their messages are not the same, so they may have done other work.");
  if (longer.run <= (1 + threshold) * shorter.run) {
    document.lead("The runs took about as long: {} to {}.", format_time(shorter.run),
                  format_time(longer.run));
    document.advice = "Report one run alone, to see what could make them faster.";
    return document;
  }
  std::array<double, job_parts> gaps{};
  for (std::size_t part = 0; part < job_parts; ++part)
    gaps[part] = longer.mean_of(part) - shorter.mean_of(part);
  const auto widest = std::ranges::max_element(gaps);
  const auto part = static_cast<JobPart>(widest - gaps.begin());
  document.lead("{} ran {} times as long as {}, {} against {}, and {} took {} longer.", last->name,
                format_ratio(longer.run / shorter.run), first->name, format_time(longer.run),
                format_time(shorter.run), part_name(part), format_time(*widest));
  document.advice =
      part == JobPart::computing || part == JobPart::io
          ? "Compare the two runs' inputs, processors and file systems. The network is not the main cause."
          : "To see whether that is waiting or transfer: " + NextCommands{last->path}.a2av("info", "--sites");
  return document;
}

}  // namespace a2av::report
