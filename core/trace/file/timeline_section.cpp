#include "core/trace/file/section_coder.hpp"
#include "core/trace/file/sections.hpp"
#include "core/trace/validate.hpp"

namespace a2av {

void code_timeline(SectionCoder& coder, Trace& trace) {
  if (!coder.reading() && !trace.timings.timeline) return;
  Timeline& timeline = coder.reading() ? trace.timings.timeline.emplace() : *trace.timings.timeline;
  const auto time = [&](std::int64_t& ns) {
    coder.number(ns);
    if (coder.reading()) ns = static_cast<std::int64_t>(std::min<std::uint64_t>(ns, max_time_ns));
  };
  if (coder.reading()) require_memory(static_cast<double>(coder.reader().rest().size()), "the trace");
  time(timeline.run_ns);
  coder.number(timeline.calls);
  coder.groups(timeline.communicators);
  for (StepSite& each : coder.list(timeline.sites)) {
    coder.text(each.function);
    coder.optional(each.site, trace.sites.size());
  }
  for (Excerpt& excerpt : coder.list(timeline.excerpts)) {
    time(excerpt.begin_ns);
    time(excerpt.end_ns);
    for (Rank rank = 0; rank < trace.ranks; ++rank) {
      if (coder.reading()) excerpt.steps.emplace_back(coder.reader().text());
      if (!coder.reading()) coder.writer().text(excerpt.steps[rank]);
    }
  }
}

}  // namespace a2av
