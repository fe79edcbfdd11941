#include "report/text/rest_text.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "base/text_table.hpp"
#include "base/units.hpp"
#include "report/text/findings.hpp"
#include "report/text/result_text.hpp"
#include "statistics/estimates.hpp"
#include "trace/model/provenance.hpp"

namespace a2av {
namespace {

constexpr std::size_t most_rest_cases = 8;

std::string traffic_words(const ClassCost& cost, std::string_view noun) {
  const std::string bytes = format_bytes(static_cast<double>(cost.bytes.value_or(0)));
  return cost.calls == 0 ? (cost.bytes > 0 ? bytes : "")
         : cost.bytes    ? bytes + " in " + count_of(cost.calls, noun)
                         : "";
}

std::string obstacle_words(Unforeseeable obstacle) {
  switch (obstacle) {
    case Unforeseeable::no_times: return "the trace has no times of the application";
    case Unforeseeable::no_rest:
      return "the trace cannot tell what else the job sent, and that may be most of its traffic. A new "
             "capture "
             "records it";
    case Unforeseeable::incomplete: return "the capture did not run to the end";
    case Unforeseeable::left_out:
      return "the capture left calls out: it was paused or limited, or met an intercommunicator or other "
             "jobs";
    case Unforeseeable::one_sided:
      return "the job's one-sided calls are not replayed, and they could take a notable part of it there";
    case Unforeseeable::management:
      return "the job makes so many communicators that this could take a notable part of it there, and that "
             "is not replayed";
    case Unforeseeable::shared_cores: return std::string(shared_cores_note);
    case Unforeseeable::swapped:
      return "the second side is more like the platform of the capture than the first. Name the replay on "
             "that platform first";
    case Unforeseeable::device:
      return "the job's buffers were on a GPU, and a side was not replayed from such buffers, or the capture "
             "does not say which they were";
    case Unforeseeable::rest_not_replayed: break;
  }
  return "a side has not timed this trace's rest. Replay it again, with time enough, and without --no-rest, "
         "--draw "
         "or --explain";
}

}  // namespace

std::string_view part_name(JobPart part) {
  constexpr std::array<std::string_view, job_parts> names{"computing",         "all-to-all", "point-to-point",
                                                          "other collectives", "one-sided",  "file I/O"};
  return names[static_cast<std::size_t>(part)];
}

std::vector<std::pair<JobPart, double>> parts_of(const Breakdown& breakdown) {
  std::vector<std::pair<JobPart, double>> parts{
      {JobPart::computing, breakdown.computing},
      {JobPart::all_to_all, breakdown.all_to_all},
      {JobPart::point_to_point, breakdown.of(RestClass::point_to_point).mean},
      {JobPart::collectives, breakdown.of(RestClass::collectives).mean}};
  for (const auto& [part, rest_class] :
       {std::pair(JobPart::one_sided, RestClass::one_sided), std::pair(JobPart::io, RestClass::io)}) {
    if (breakdown.of(rest_class).calls > 0) parts.emplace_back(part, breakdown.of(rest_class).mean);
  }
  return parts;
}

std::string breakdown_text(const Trace& trace, const Breakdown& breakdown) {
  const std::string sends = traffic_words(breakdown.of(RestClass::point_to_point), "message");
  const std::string collectives = traffic_words(breakdown.of(RestClass::collectives), "call");
  if (std::isnan(breakdown.run)) {
    return (sends.empty() ? "" : fmt::format("The rest has {} point to point.\n", sends)) +
           (collectives.empty() ? "" : fmt::format("The rest has {} of other collectives.\n", collectives));
  }
  TextTable table({"<", "time", "share", "<"});
  const std::array<std::string, job_parts> more{
      breakdown.whole ? "" : "with the calls that were left out",
      traffic_words({trace.calls.size(), total_bytes(trace)}, "call"), sends, collectives};
  for (const auto& [part, seconds] : parts_of(breakdown))
    table.add({std::string(part_name(part)), format_time(seconds), run_percent(seconds / breakdown.run),
               more[static_cast<std::size_t>(part)]});
  return fmt::format("Where the run of {} went, on average over the ranks, waiting included:\n{}",
                     format_time(breakdown.run), table.text());
}

std::string rest_result_text(std::span<const Result> launches) {
  const Result& first = launches[0];
  const auto is_alike = [&](const Result& launch) { return launch.rest.size() == first.rest.size(); };
  if (first.rest.empty() || !std::ranges::all_of(launches, is_alike)) return {};
  TextTable table({"<", "<", "time", interval_name(first)});
  for (std::size_t placement = 0; placement < first.rest.size(); ++placement) {
    for (const auto& [part, field] : {std::pair(JobPart::point_to_point, &RestResult::point_to_point),
                                      std::pair(JobPart::collectives, &RestResult::collectives)}) {
      std::vector<Estimate> each;
      for (const Result& launch : launches) each.push_back(launch.rest[placement].*field);
      if (each[0].value == 0) continue;
      const Estimate seconds = estimate_over_launches(each);
      table.add({first.rest.size() > 1 ? printable(first.rest[placement].placement) : "",
                 std::string(part_name(part)), format_time(seconds.value), interval_text(seconds)});
    }
  }
  return "The rest of the application's MPI calls, without waiting:\n" + table.text();
}

std::string rest_cases_text(const Result& result) {
  if (result.rest.empty()) return {};
  const std::vector<RestCase>& cases = result.rest[0].cases;
  TextTable table({"<costliest of the rest", "ranks", "size", "weight", "each"});
  for (const RestCase& each : std::span(cases).first(std::min(cases.size(), most_rest_cases)))
    table.add({printable(each.function), format_count(each.ranks),
               format_bytes(static_cast<double>(each.bytes)), format_count(each.weight),
               format_time(each.seconds)});
  return table.text();
}

std::vector<std::string> whole_job_sentences(const WholeJob& job, const Platform& there) {
  const auto predicted = [&](std::string_view subject, const Estimate& seconds, double measured) {
    return fmt::format("{} predicted to take {} on {} (range: {}). That is {} times the measured {}.",
                       subject, format_time(seconds.value), there.name, interval_text(seconds),
                       format_ratio(seconds.value / measured), format_time(measured));
  };
  std::vector<std::string> sentences;
  if (!job.obstacle)
    sentences.push_back(predicted("The whole run of " + job.name + " is", job.predicted_run, job.run));
  if (job.spent > 0 && !std::isnan(job.predicted_spent.value))
    sentences.push_back(
        predicted(job.obstacle ? "The all-to-all calls of " + job.name + " are" : "Its all-to-all calls are",
                  job.predicted_spent, job.spent));
  if (job.obstacle)
    sentences.push_back(
        fmt::format("There is no figure for the whole run: {}.", obstacle_words(*job.obstacle)));
  return sentences;
}

std::vector<std::string> whole_job_assumptions(const WholeJob& job, const Platform& here) {
  std::vector<std::string> sentences;
  if (std::isnan(job.predicted_spent.value)) return sentences;
  if (job.here_is_foreign)
    sentences.push_back(
        fmt::format("It takes {} for the platform of the capture, but its MPI library or its ranks "
                    "per host are not the capture's.",
                    here.name));
  if (job.obstacle) return sentences;
  sentences.push_back(
      job.compute_ratio == 1
          ? "It assumes the same computing speed; --compute-ratio changes that."
          : fmt::format("It assumes that computing takes {:g} times as long there.", job.compute_ratio));
  sentences.emplace_back("It assumes the same file speed, and that computing hides none of the added time.");
  if (job.parts[static_cast<std::size_t>(JobPart::one_sided)].measured > 0)
    sentences.emplace_back("It assumes that the one-sided calls take as long as they did.");
  return sentences;
}

std::string whole_job_text(const WholeJob& job, const Platform& here, const Platform& there) {
  std::string text;
  for (const std::string& sentence : whole_job_sentences(job, there)) text += printable(sentence) + "\n";
  if (!job.obstacle) {
    TextTable table({"<", "measured", "replay here", "replay there", "predicted"});
    const auto replayed = [](double seconds) { return std::isnan(seconds) ? "" : format_time(seconds); };
    for (std::size_t each = 0; each < job_parts; ++each) {
      const auto& [measured, ours, theirs, predicted] = job.parts[each];
      if (measured > 0)
        table.add({std::string(part_name(static_cast<JobPart>(each))), format_time(measured), replayed(ours),
                   replayed(theirs), format_time(predicted)});
    }
    table.add({"whole run", format_time(job.run), "", "", format_time(job.predicted_run.value)});
    text += "\nOn average over the ranks:\n" + table.text() + "\n";
  }
  for (const std::string& sentence : whole_job_assumptions(job, here)) text += printable(sentence) + "\n";
  return text;
}

}  // namespace a2av
