#include "report/text/whole_job_text.hpp"

#include "core/base/text.hpp"
#include "core/base/text_table.hpp"
#include "core/base/units.hpp"
#include "core/trace/provenance.hpp"
#include "report/text/rest_text.hpp"
#include "report/text/result_text.hpp"

namespace a2av {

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
    case Unforeseeable::no_timeline: return "the trace has no timeline. Capture the job again";
    case Unforeseeable::not_played: break;
  }
  return "that side has not played it. Replay it again, with time enough, and without --no-rest or --draw";
}

std::string whole_run_text(std::span<const Result> launches) {
  if (!launches[0].whole_run) return {};
  const WholeRun& whole = *launches[0].whole_run;
  std::vector<PlayedRun> runs;
  for (const PlayedRun& each : whole.runs) {
    if (auto run = played_run(launches, each.exchange, each.placement)) runs.push_back(std::move(*run));
  }
  if (runs.empty()) {
    const auto withheld = std::ranges::find_if(
        launches, [](const Result& each) { return each.whole_run && each.whole_run->runs.empty(); });
    return fmt::format(
        "There is no figure for the whole run: {}.\n",
        withheld == launches.end() ? "not all launches played it" : printable(withheld->whole_run->withheld));
  }
  std::string text = fmt::format(
      "The whole run is predicted to take {} here (range: {}). That is {} times the measured {}.\n",
      format_time(runs[0].seconds.value), interval_text(runs[0].seconds),
      format_ratio(runs[0].seconds.value / whole.measured), format_time(whole.measured));
  if (whole.share_of_run < 1)
    text += fmt::format("It is estimated from {} of the run.\n", format_percent(whole.share_of_run));
  if (whole.compute_ratio != 1)
    text += fmt::format("It assumes that computing takes {:g} times as long here.\n", whole.compute_ratio);
  if (runs.size() == 1) return text;
  TextTable table({"<exchange", "<placement", "whole run", "range", "/ first"});
  for (const PlayedRun& run : runs)
    table.add({printable(run.exchange), printable(run.placement), format_time(run.seconds.value),
               interval_text(run.seconds), format_ratio(run.seconds.value / runs[0].seconds.value)});
  return text + table.text();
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
    sentences.push_back(fmt::format("There is no figure for the whole run: {}.",
                                    job.reason.empty() || job.obstacle == Unforeseeable::swapped
                                        ? obstacle_words(*job.obstacle)
                                        : job.reason));
  return sentences;
}

std::vector<std::string> whole_job_assumptions(const WholeJob& job, const Platform& here) {
  std::vector<std::string> sentences;
  if (job.obstacle && std::isnan(job.predicted_spent.value)) return sentences;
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
  sentences.emplace_back(
      job.played ? "It assumes the same file speed."
                 : "It assumes the same file speed, and that computing hides none of the added time.");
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
      if (measured > 0 || predicted > 0)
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
