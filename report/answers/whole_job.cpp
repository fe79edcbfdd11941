#include "report/answers/whole_job.hpp"

#include <utility>

#include "core/base/units.hpp"
#include "report/answers/trace.hpp"

namespace a2av::report {

void add_whole_run(Document& document, const Platform& platform) {
  if (!platform.whole_run) return;
  const auto& [withheld, compute_ratio, measured, share_of_run, runs, interrupts] = *platform.whole_run;
  if (runs.empty()) return document.say("There is no figure for the whole run: {}.", withheld);
  const Estimate& seconds = runs[0].seconds;
  const char* where = platform.first().model() ? "on the simulated platform" : "here";
  document.lead("The whole run is predicted to take {} {} (range: {}). That is {} times the measured {}.",
                format_time(seconds.value), where, interval_text(seconds),
                format_ratio(seconds.value / measured), format_time(measured));
  if (share_of_run < 1) document.say("It is estimated from {} of the run.", format_percent(share_of_run));
  if (interrupts >= least_share_of_run * seconds.value)
    document.say("It leaves out about {} of the capture's computing, which was the kernel's work on packets.",
                 format_time(interrupts));
  if (compute_ratio != 1)
    document.lead("It assumes that computing takes {:g} times as long {}.", compute_ratio, where);
  Figure figure(
      "table", "The whole run under each condition", "",
      {{"exchange", "text"}, {"placement", "text"}, {"whole run", "seconds", "other"}, {"/ first", "ratio"}},
      {true});
  for (const PlayedRun& run : runs)
    figure.add({run.exchange, run.placement, run.seconds, run.seconds.value / seconds.value});
  if (runs.size() > 1) document.show(Section::replay, figure);
}

std::vector<std::string> whole_job_sentences(const WholeJob& job) {
  const auto predicted = [&](std::string_view subject, const Estimate& seconds, double measured) {
    return fmt::format("{} predicted to take {} on {} (range: {}). That is {} times the measured {}.",
                       subject, format_time(seconds.value), job.there, interval_text(seconds),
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

std::vector<std::string> whole_job_assumptions(const WholeJob& job) {
  std::vector<std::string> sentences;
  if (job.obstacle && std::isnan(job.predicted_spent.value)) return sentences;
  if (job.here_is_foreign)
    sentences.push_back(
        fmt::format("It takes {} for the platform of the capture, but its MPI library or its ranks "
                    "per host are not the capture's.",
                    job.here));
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

Document whole_job_document(std::span<const WholeJob> jobs) {
  Document document{
      .topic = Topic::whole_job, .title = "The whole job of " + jobs[0].name, .opens_page = false};
  std::vector<std::string> assumptions;
  for (const WholeJob& job : jobs) {
    for (bool first = true; const std::string& sentence : whole_job_sentences(job))
      document.add(
          std::exchange(first, false) && !job.obstacle ? Sentence::Role::lead : Sentence::Role::detail,
          sentence);
    std::ranges::copy_if(whole_job_assumptions(job), std::back_inserter(assumptions),
                         [&](const std::string& each) { return std::ranges::count(assumptions, each) == 0; });
    if (job.obstacle) continue;
    document.opens_page = true;
    Figure figure("table", fmt::format("On {}, on average over the ranks", job.there), "",
                  {{"part", "text"},
                   {"measured", "seconds"},
                   {"replay here", "seconds"},
                   {"replay there", "seconds"},
                   {"predicted", "seconds"}});
    for (std::size_t part = 0; const auto& [measured, ours, theirs, predicted] : job.parts) {
      if (measured > 0 || predicted > 0)
        figure.add({part_name(static_cast<JobPart>(part)), measured, ours, theirs, predicted});
      ++part;
    }
    figure.add({"whole run", job.run, unknown, unknown, job.predicted_run.value});
    document.show(Section::platforms, figure);
  }
  std::vector<std::string> places;
  for (const WholeJob& job : jobs) {
    if (!job.obstacle) places.push_back(format_time(job.predicted_run.value) + " on " + job.there);
  }
  if (places.size() > 1)
    document.opening = fmt::format("The whole run of {}, measured at {}, is predicted to take {}.",
                                   jobs[0].name, format_time(jobs[0].run), listed(places));
  for (const std::string& assumption : assumptions) document.lead("{}", assumption);
  document.advice = "If the processors differ, give their ratio to the replay, as `--compute-ratio`.";
  return document;
}

}  // namespace a2av::report
