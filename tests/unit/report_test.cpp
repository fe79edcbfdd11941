#include "report/page/figure_files.hpp"
#include "report/page/sections/sections.hpp"
#include "tests/unit/support.hpp"

namespace a2av {
namespace {

std::string answer_for(const std::vector<Estimate>& times) {
  Result result = result_for(trace_of_matrices(2, {{{0, 1, 8}}}), "t");
  for (const Estimate& time : times) {
    const auto condition = static_cast<Id>(result.conditions.size());
    result.conditions.push_back(
        {std::string(1, static_cast<char>('a' + condition)), "launched", "together", "reused"});
    result.cases.push_back(
        {.form = "MPI_Alltoallv", .weight = 1, .condition = condition, .samples = 9, .time = time});
  }
  return join(page::result_answer({"r", {result}}).sentences, " ");
}

TEST_CASE("variants whose intervals overlap are a tie") {
  CHECK(answer_for({{2, 1.8, 2.2}, {1, 0.9, 1.1}}) ==
        "The fastest is b (1.00 s). The slowest is a (2.00 s), which takes 2.00 times as long.");
  CHECK(answer_for({{1.2, 1.05, 1.3}, {1, 0.9, 1.1}}) ==
        "It is a tie between b (1.00 s) and a (1.20 s): their times are too close to tell apart.");
  CHECK(answer_for({{1.2, 1.05, 1.3}, {1, 0.9, 1.1}, {3, 2, 4}})
            .ends_with("The slowest is c (3.00 s), which takes 3.00 times as long."));
}

TEST_CASE("a tie names its members, and the baseline has its place") {
  CHECK(answer_for({{3, 2, 4}, {1, 0.9, 1.1}, {1.1, 1, 1.2}, {1.05, 1, 1.2}})
            .starts_with(
                "It is a tie between b (1.00 s), d (1.05 s) and c (1.10 s): their times are too close to "
                "tell apart. The baseline, a (3.00 s), comes in place 4 of 4."));
}

TEST_CASE("an interval that would squeeze the values ends in an arrow") {
  for (const double low : {-0.5, -9.0}) {
    page::Figure figure{"rows",
                        "Savings",
                        "",
                        {{"change", "text", "label"},
                         {"saving", "share", "value"},
                         {"low", "share", "low"},
                         {"high", "share", "high"}}};
    figure.add({"one", 0.3, low, 0.4});
    page::Page page;
    page.replay.push_back({.title = "r", .figures = {figure}});
    page::finish_figures(page);
    CHECK(page.replay[0].figures[0].reach == std::vector{std::max(low, -1.0), 0.4});
    CHECK((figure_files(page)[0].svg.find("An arrow") != std::string::npos) == (low < -1));
  }
}

}  // namespace
}  // namespace a2av
