#include "core/base/error.hpp"
#include "core/base/units.hpp"
#include "report/page/sections/sections.hpp"
#include "report/text/comparison_text.hpp"
#include "report/text/rest_text.hpp"
#include "report/text/whole_job_text.hpp"

// Answers that set several platforms against each other.

namespace a2av::page {

void add_ranking(Page& page, std::span<const Ranked> ranking, const std::string& trace, double threshold) {
  const std::string& baseline = std::ranges::find(ranking, 0U, &Ranked::index)->name;
  Figure figure{
      "dots",
      "Ranking",
      fmt::format("Each one's time ÷ that on {}, with 95% intervals. Above 1 is slower. Within the band, {} "
                  "either way, counts as the same.",
                  baseline, format_percent(threshold)),
      {{"platform", "text", "label"},
       {"ratio", "ratio", "value"},
       Bounds().low("ratio"),
       Bounds().high("ratio"),
       {"verdict", "text", "verdict"}},
      true,
      threshold};
  for (const auto& [name, index, ratio, verdict, is_tied] : ranking)
    figure.add({name, ratio.value, ratio.low, ratio.high,
                index == 0 ? "baseline" : std::string(name_in(verdict_names, verdict))});
  const std::string title = count_of(ranking.size(), "platform");
  page.platforms.insert(page.platforms.begin(), {.title = title, .figures = {figure}});

  std::erase_if(page.answers, [&](const Answer& answer) {
    return answer.topic == Topic::platforms && std::ranges::any_of(ranking, [&](const Ranked& each) {
             return answer.about == fmt::format("{} against {}", each.name, baseline);
           });
  });
  const bool has_tie = std::ranges::count(ranking, true, &Ranked::is_tied) > 1;
  page.answers.push_back({Topic::platforms, title, ranking_sentences(ranking),
                          has_tie
                              ? "Choose among the tied ones on other grounds, or make more launches on each."
                              : "Before you choose, see under Platforms what else differs between them.",
                          trace});
}

void add_whole_jobs(Page& page, std::span<const WholeJob> jobs, const Platform& here,
                    std::span<const std::string> there) {
  const std::string title = "The whole job of " + jobs[0].name;
  Figure figure{"rows",
                "The whole run",
                "Measured where it was captured, and predicted elsewhere.",
                {{"platform", "text", "label"}},
                true};
  for (std::size_t part = 0; part < job_parts; ++part)
    figure.columns.push_back({std::string(part_name(static_cast<JobPart>(part))), "seconds", "stack"});
  const auto add = [&](const std::string& name, const WholeJob& job, double PartPrediction::*field) {
    std::vector<Value> row{name};
    for (const PartPrediction& part : job.parts) row.emplace_back(part.measured > 0 ? part.*field : unknown);
    figure.add(row);
  };
  Answer answer{Topic::whole_job, title};
  Block block{title, "Its measured run, and what it is predicted to take elsewhere"};
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    const std::vector<std::string> sentences = whole_job_sentences(jobs[i], {there[i], {}});
    block.findings.insert(block.findings.end(), sentences.begin(), sentences.end());
    if (jobs[i].obstacle) continue;
    answer.sentences.push_back(sentences[0]);
    if (figure.rows() == 0) add("measured", jobs[i], &PartPrediction::measured);
    add(there[i] + ", predicted", jobs[i], &PartPrediction::predicted);
  }
  block.figures = {figure};
  const auto whole = std::ranges::find_if(jobs, [](const WholeJob& job) { return !job.obstacle; });
  if (whole != jobs.end()) {
    for (const std::string& sentence : whole_job_assumptions(*whole, here))
      block.findings.push_back(sentence);
    answer.sentences.emplace_back("That assumes the same speed of computing and of files.");
    answer.advice = "If the processors differ, give their ratio to `a2av replay` as --compute-ratio.";
    page.answers.push_back(std::move(answer));
  }
  page.platforms.insert(page.platforms.begin(), std::move(block));
}

}  // namespace a2av::page
