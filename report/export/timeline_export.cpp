#include "report/export/timeline_export.hpp"

#include "core/base/csv.hpp"
#include "core/base/json.hpp"
#include "core/base/units.hpp"
#include "core/trace/linked_steps.hpp"
#include "core/trace/site_text.hpp"
#include "core/trace/traffic.hpp"

namespace a2av {
namespace {

/// Calls `visit(linked, place)` for each step, rank by rank within an excerpt. Where excerpts touch, a step
/// comes in only one of them.
template <class Visit>
void for_each_step(const Trace& trace, Visit visit) {
  const Timeline& timeline = timeline_in(trace);
  if (timeline.share_of_run() < 0.999)
    note(fmt::format("the timeline has excerpts, with {} of the run",
                     format_percent(timeline.share_of_run())));
  for (const Excerpt& excerpt : timeline.excerpts) {
    const LinkedExcerpt linked = link_steps(trace, excerpt);
    for (Rank rank = 0; rank < trace.ranks; ++rank) {
      const LinkedSteps& own = linked.ranks[rank];
      for (Id index = 0; index < own.steps.size(); ++index) {
        const Id joint = own.joints[index];
        if (joint == no_id && own.steps[index].site == no_id) continue;
        const std::int64_t at_ns =
            linked.enter_ns(joint == no_id ? StepPlace{rank, index} : linked.joints[joint].last);
        if (timeline.holds(excerpt, at_ns)) visit(linked, StepPlace{rank, index});
      }
    }
  }
}

std::string_view function_of(const Trace& trace, const Step& step) {
  return step.site == no_id ? std::string_view("MPI") : trace.timings.timeline->sites[step.site].function;
}

/// In an all-to-all call, what the rank sends.
Bytes bytes_of_step(const Trace& trace, Rank rank, const Step& step) {
  if (step.kind.action != Action::call) return step.bytes;
  const Pattern& pattern = trace.patterns[trace.calls[step.subject].pattern];
  const Group& group = trace.group_of(pattern);
  const auto position = static_cast<Rank>(std::ranges::find(group, rank) - group.begin());
  return bytes_of({std::ranges::lower_bound(pattern.cells, position, {}, &Cell::src),
                   std::ranges::upper_bound(pattern.cells, position, {}, &Cell::src)});
}

std::string json_string(std::string_view text) {
  return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace

const Timeline& timeline_in(const Trace& trace) {
  if (!trace.timings.timeline)
    fail("this trace has no timeline; a new capture that runs to its end records one");
  return *trace.timings.timeline;
}

void write_timeline(const Export& source) {
  const Trace& trace = source.trace;
  timeline_in(trace);
  const std::vector<std::string> sites = step_site_texts(trace, 3);
  CsvWriter csv(source.output);
  csv.row("rank", "function", "enter_s", "exit_s", "peer", "bytes", "site");
  for_each_step(trace, [&](const LinkedExcerpt& linked, StepPlace place) {
    const Step& step = linked.step(place);
    const bool is_wait = step.kind.action == Action::wait;
    // A Wait is one row, whatever it completes.
    if (is_wait && step.kind.continues) return;
    csv.fields(place.rank, function_of(trace, step));
    csv.seconds(linked.enter_ns(place));
    csv.seconds(linked.exit_ns(place));
    csv.row(step.is_message() ? std::to_string(step.subject) : "",
            step.is_joint() ? std::to_string(bytes_of_step(trace, place.rank, step)) : "",
            step.site == no_id ? "" : sites[step.site]);
  });
}

void write_perfetto(const Export& source) {
  const Trace& trace = source.trace;
  const Timeline& timeline = timeline_in(trace);
  std::vector<std::string> sites = step_site_texts(trace, 3);
  for (std::string& site : sites) site = json_string(site);
  std::vector<std::string> names;
  for (const StepSite& site : timeline.sites) names.push_back(json_string(site.function));
  Output& output = source.output;
  // Ranks are threads, since Perfetto keeps only those in order. It shows each one's number after its name.
  output.write(R"({"displayTimeUnit":"ns","traceEvents":[)"
               "\n"
               R"({"ph":"M","pid":0,"name":"process_name","args":{"name":"job"}})");
  const auto event = [&](char phase, Rank rank, std::int64_t time_ns, const std::string& rest) {
    output.write(fmt::format(R"(,{}{{"ph":"{}","pid":0,"tid":{},"ts":{}.{:03},{}}})", '\n', phase, rank,
                             time_ns / 1000, time_ns % 1000, rest));
  };
  for (Rank rank = 0; rank < trace.ranks; ++rank) {
    const std::string name = has_nodes(trace) ? trace.host_name_of(rank) + ", rank" : "rank";
    event('M', rank, 0, fmt::format(R"("name":"thread_name","args":{{"name":{}}})", json_string(name)));
  }
  // A flow's ends lie inside their calls, which therefore last at least this long.
  constexpr std::int64_t least_ns = 2;
  std::uint64_t flows = 0;
  for_each_step(trace, [&](const LinkedExcerpt& linked, StepPlace place) {
    const Step& step = linked.step(place);
    const std::int64_t enter_ns = linked.enter_ns(place);
    if (!step.kind.continues) {
      const std::int64_t length_ns = std::max(step.exit_ns - enter_ns, least_ns);
      event(
          'X', place.rank, enter_ns,
          fmt::format(
              R"("dur":{}.{:03},"cat":"mpi","name":{},"args":{{"site":{}{}{}}})", length_ns / 1000,
              length_ns % 1000, step.site == no_id ? R"("MPI")" : names[step.site],
              step.site == no_id ? R"("")" : sites[step.site],
              step.is_message() ? fmt::format(R"(,"peer":{})", step.subject) : "",
              step.is_joint() ? fmt::format(R"(,"bytes":{})", bytes_of_step(trace, place.rank, step)) : ""));
    }
    if (step.kind.action != Action::send) return;
    StepPlace end = linked.partner_of(place);
    const LinkedSteps& theirs = linked.ranks[end.rank];
    if (theirs.waits[end.index] != no_id) end.index = theirs.waits[end.index];
    const std::string flow = fmt::format(R"("cat":"message","name":"message","id":{})", ++flows);
    event('s', place.rank, enter_ns, flow);
    // Rounding can put a receive before its send. The flow then ends in the next call.
    const std::int64_t end_ns = std::max(linked.exit_ns(end) - 1, linked.enter_ns(end) + 1);
    event('f', end.rank, std::max(end_ns, enter_ns + 1), end_ns > enter_ns ? flow + R"(,"bp":"e")" : flow);
  });
  output.write("\n]}\n");
}

}  // namespace a2av
