#include "report/answers/platform.hpp"
#include "report/answers/runs.hpp"
#include "report/page/figure_files.hpp"
#include "tests/unit/support.hpp"

namespace a2av {
namespace {

TEST_CASE("runs without all-to-all calls are told apart by the part that grew most") {
  const auto run = [](const char* name, double computing, double in_messages, std::uint64_t traffic) {
    Breakdown breakdown{.run = computing + in_messages, .computing = computing, .all_to_all = 0, .ranks = {}};
    for (ClassCost& cost : breakdown.classes) cost.mean = 0;
    breakdown.classes[0].mean = in_messages;
    return report::CapturedRun{name, name, breakdown, traffic};
  };
  const report::Document slow_link =
      report::runs_document(std::array{run("b", 9, 6, 1), run("a", 8, 2, 1)}, 0.05);
  CHECK(slow_link.sentences().back()->text ==
        "b ran 1.50 times as long as a, 15.0 s against 10.0 s, and point-to-point took 4.00 s longer.");
  CHECK((slow_link.advice.ends_with("a2av info b --sites") && slow_link.sentences().size() == 2));
  const report::Document more_work =
      report::runs_document(std::array{run("a", 8, 2, 1), run("b", 12, 3, 2)}, 0.05);
  CHECK(more_work.sentences().back()->text.ends_with("computing took 4.00 s longer."));
  CHECK(more_work.sentences()[1]->text.starts_with("Their messages are not the same"));
}

std::string answer_for(const std::vector<Estimate>& times) {
  Result result = result_for(trace_of_matrices(2, {{{0, 1, 8}}}), "t");
  for (const Estimate& time : times) {
    const auto condition = static_cast<Id>(result.conditions.size());
    result.conditions.push_back(
        {std::string(1, static_cast<char>('a' + condition)), "launched", "together", "reused"});
    result.cases.push_back(
        {.form = "MPI_Alltoallv", .weight = 1, .condition = condition, .samples = 9, .time = time});
  }
  std::vector<std::string> sentences;
  const report::Document document = report::platform_document(platform_of("r", {result}));
  for (const report::Sentence* sentence : document.sentences()) {
    if (sentence->role == report::Sentence::Role::lead) sentences.push_back(sentence->text);
  }
  return join(sentences, " ");
}

TEST_CASE("variants of which neither is clearly the slower are a tie") {
  CHECK(answer_for({{2, 1.8, 2.2}, {1, 0.9, 1.1}})
            .starts_with("The fastest of the 2 is b. The baseline, a, comes in place 2. b takes 0.50 times "
                         "as long as the baseline (95% interval: 0.43 to 0.58)."));
  CHECK(answer_for({{1.2, 1.05, 1.3}, {1, 0.9, 1.1}})
            .starts_with("Of the 2, the first place is a tie between b and a:"));
  CHECK(testing::contains(answer_for({{1.2, 1.05, 1.3}, {1, 0.9, 1.1}, {3, 2, 4}}),
                          "The slowest is c, which takes 2.50 "));
}

TEST_CASE("a tie names its members, and the baseline has its place") {
  CHECK(answer_for({{3, 2, 4}, {1, 0.9, 1.1}, {1.1, 1, 1.2}, {1.05, 1, 1.2}})
            .starts_with("Of the 4, the first place is a tie between b, d and c: none of them is clearly "
                         "faster than all "
                         "the others. The baseline, a, comes in place 4."));
}

TEST_CASE("a table that is too wide for the terminal goes on below") {
  report::Figure figure("table", "Wide", "",
                        {{"row", "text"},
                         {std::string(60, 'a'), "seconds", "other"},
                         {std::string(60, 'b'), "bytes"},
                         {"none", "share"}});
  figure.add({"one", Estimate{2, 1, 3}, 2048, unknown});
  report::Document document;
  document.show(report::Section::time, figure);
  const std::string text = terminal_text(document);
  CHECK(words(text) ==
        words(fmt::format("Wide: row {} 95% interval one 2.00 s 1.00 s to 3.00 s row {} one 2.00 KiB",
                          std::string(60, 'a'), std::string(60, 'b'))));
}

TEST_CASE("an interval that would squeeze the values ends in an arrow") {
  for (const double low : {-0.5, -9.0}) {
    report::Figure figure{"rows",
                          "Savings",
                          "",
                          {{"change", "text", "label"},
                           {"saving", "share", "value"},
                           {"low", "share", "low"},
                           {"high", "share", "high"}}};
    figure.add({"one", 0.3, low, 0.4});
    const report::Page page = report::page_of("p", {{.title = "r", .parts = {figure}}});
    CHECK(page.documents[0].figures()[0]->reach == std::vector{std::max(low, -1.0), 0.4});
    CHECK((figure_files(page)[0].svg.find("An arrow") != std::string::npos) == (low < -1));
  }
}

}  // namespace
}  // namespace a2av
