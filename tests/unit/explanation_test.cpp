#include "analysis/experiments/traffic_part.hpp"
#include "analysis/explain/outcomes.hpp"
#include "analysis/hosts/rates.hpp"
#include "core/result_format/result_folder.hpp"
#include "core/trace/builder.hpp"
#include "report/answers/platform.hpp"
#include "tests/unit/support.hpp"

using namespace a2av;
using namespace a2av::replay;
using namespace a2av::testing;

namespace {

Result explained(const std::vector<Estimate>& times) {
  Result result = result_for(trace_of_matrices(2, {{{0, 1, 8}}}), "t");
  result.hosts = {"a"};
  result.processes = {{HostId{0}}, {HostId{0}}};
  result.explanation = {{}, 0.5};
  result.rates = {{1e9}};
  for (Id id = 0; id < times.size(); ++id) {
    result.conditions.push_back({"alltoallv", "launched", "together", "rewritten", std::to_string(id)});
    result.cases.push_back({0, "MPI_Alltoallv", 1, id, 9, 0, times[id]});
    if (id > 0) result.explanation->experiments.push_back({id, "placement", std::to_string(id)});
  }
  return result;
}

std::string explanation_text(const Result& result) {
  report::Document document;
  add_explanation(document, platform_of("r", {result}));
  return terminal_text(document);
}

}  // namespace

TEST_CASE("clear savings come first, and a placement that lowers no load claims none") {
  Result result = explained({{1, 0.99, 1.01},
                             {0.8, 0.79, 0.81},
                             {0.5, 0.1, 2},
                             {0.3, 0.29, 0.31},
                             {0.6, 0.59, 0.61},
                             {1, 0.99, 1.01},
                             {2, 1.9, 2.1}});
  result.explanation->experiments[2].plausible = false;
  const ScratchFolder scratch;
  make_folder(scratch / "r");
  write_result(scratch / "r", result, {});
  std::string ranking;
  for (const Outcome& outcome : outcomes_of(read_result(scratch / "r")).changes)
    ranking += outcome.experiment.change + " " + outcome.verdict + ", ";
  CHECK(ranking == "4 saves, 1 saves, 3 unclear, 2 unclear, 5 no change, 6 costs, ");
  CHECK(near(outcomes_of(result).changes[0].saving.value, 0.4));
  CHECK(contains(explanation_text(result), "50.0% of the limit"));
}

TEST_CASE("an explanation opens with its cause, or with the limit if nothing saves") {
  CHECK(explanation_text(explained({{1, 0.99, 1.01}, {0.8, 0.79, 0.81}}))
            .starts_with("The main cause is where the ranks are placed. With the placement 1, the calls take "
                         "20.0% less"));
  Result result = explained({{1, 0.99, 1.01}, {0.5, 0.1, 2}});
  CHECK(!contains(explanation_text(result), "already move"));
  result.timed = ByModel();
  result.explanation->limit = 0.9;
  CHECK(contains(explanation_text(result),
                 "a2av calibrate` can narrow the ranges.\nThe bytes already move about as fast as the node "
                 "can carry them."));
}

TEST_CASE("causes that cannot be told apart are named together, with the cheaper remedy first") {
  Result result = explained({{1, 1, 1}, {0.3, 0.25, 0.35}, {0.35, 0.3, 0.4}, {0.8, 0.79, 0.81}});
  std::vector<Experiment>& experiments = result.explanation->experiments;
  experiments[0].cause = "imbalance";
  experiments[1].cause = "exchange";
  CHECK(explanation_text(result).starts_with(
      "The main cause is the algorithm that MPI uses; or uneven traffic. Their"));
  experiments[1].ratio = {0.5, 0.45, 0.55};
  CHECK(explanation_text(result).starts_with("The main cause is uneven traffic. With"));
}

TEST_CASE("a host is slow only against at least two others") {
  const std::vector<HostRates> rates{{9, 100, 100}, {9, 25, 90}, {9, 100, 100}};
  const auto shares = shortfalls(rates, std::vector<Rank>(3, 2));
  CHECK(shares[0].sent == 1);
  CHECK(shares[1].sent == 0.25);
  CHECK(shares[1].received == 1);
  CHECK(shortfalls(rates, std::vector<Rank>{40, 1, 40})[1].sent == 1);  // one rank cannot fill a link
  CHECK(shortfalls(std::span(rates).first(2), std::vector<Rank>(2, 2))[1].sent == 1);
}

TEST_CASE("the parts of the traffic divide its cells") {
  const Trace trace = trace_of_matrices(3, {{{0, 0, 1}, {0, 1, 10}, {0, 2, 100}, {2, 1, 1000}}});
  const auto hosts = on_hosts({0, 0, 1});
  const std::vector<HostRates> shares{{1, 1, 1}, {1, 0.5, 1}};
  const auto bytes = [&](TrafficPart part) { return total_bytes(with_part(trace, part, hosts, shares)); };
  CHECK(bytes(TrafficPart::on_node) == 11);
  CHECK(bytes(TrafficPart::off_node) == 1100);
  CHECK(bytes(TrafficPart::empty) == 0);
  CHECK(bytes(TrafficPart::even_links) == 611);
  CHECK(bytes(TrafficPart::balanced) == 1111);
}

TEST_CASE("paired ratios outrank totals, and no data gives no conclusion") {
  Result result = explained({{1, 0.1, 9}, {2, 0.1, 9}, {1, 0.1, 9}});
  result.spent.assign(3, {{4, 3, 5}, 1});
  std::vector<Experiment>& experiments = result.explanation->experiments;
  experiments[0].ratio = experiments[1].ratio = Estimate{0.5, 0.48, 0.52};
  experiments[1].against = 1;
  const ScratchFolder scratch;
  make_folder(scratch / "r");
  write_result(scratch / "r", result, {});
  const std::vector<Outcome> changes = outcomes_of(read_result(scratch / "r")).changes;
  CHECK((changes[0].verdict == "saves" && near(changes[0].saved, 2)));
  CHECK(near(changes[1].saving.value, 0.25));

  experiments[0].ratio = experiments[1].ratio = Estimate{1, 0.12, 9.85};
  CHECK(contains(explanation_text(result), "up to 88.0%"));
  CHECK(contains(explanation_text(result), "No saving is clear yet"));
  experiments[0].ratio = experiments[1].ratio = Estimate{};
  CHECK(explanation_text(result).starts_with("No conclusion"));
}
