#include "analysis/profile/profile.hpp"
#include "core/trace/builder.hpp"
#include "report/answers/findings.hpp"
#include "tests/unit/support.hpp"

using namespace a2av;
using namespace a2av::testing;

namespace {

/// Calls of 1 MiB each way between two ranks, with a span for each, in a run of 1,000 ns.
Trace with_spans(const std::vector<Span>& spans) {
  Trace trace = trace_of_matrices(
      2, std::vector<std::vector<Cell>>(spans.size() / 2, {{0, 1, 1 << 20}, {1, 0, 1 << 20}}));
  trace.timings = {true, {}, spans};
  for (std::uint64_t first = 0; first < spans.size(); first += 2)
    trace.timings.calls.push_back({first, true, true});
  trace.processes.assign(2, {.run_ns = 1000});
  return trace;
}

}  // namespace

TEST_CASE("spent keeps the slow call that the typical total drops, and waiting is named first") {
  const Trace trace = with_spans({{0, 10}, {0, 10}, {100, 110}, {100, 110}, {590, 600}, {200, 600}});
  const Profile profile = profile_of(trace);
  CHECK(near(profile.total.time, 30e-9));
  CHECK(profile.cost.rank == 1);
  CHECK(near(profile.cost.spent, 420e-9));
  CHECK(near(profile.cost.wait, 390e-9));
  CHECK(trace_document({"t", "t", trace, profile}, report::SortBy::time, 1).sentences()[0]->text ==
        "42.0% of the run is in all-to-all calls.");
  CHECK(
      report::findings_text({"t", "my run.a2av", trace, profile, findings_of(trace, profile, {})})[0]
          .line() ==
      "Late ranks: 86.7% of the time is waiting for the last to arrive, so the network is not the main cost. "
      "Next: a2av info 'my run.a2av' --late");
}

TEST_CASE("a share of time is of time spent, and calls that hardly matter get no other finding") {
  Trace trace =
      with_spans({{0, 10}, {0, 10}, {20, 30}, {20, 30}, {40, 100}, {99, 100}, {200, 220}, {200, 220}});
  trace.patterns.push_back({0, {{0, 1, 1}}});
  trace.calls[3].pattern = 1;
  CHECK(near(profile_of(trace).patterns[0].time_share, 0.8));
  trace.processes.assign(2, {.run_ns = 100'000});
  const std::vector<Finding> findings = findings_of(trace, profile_of(trace), {}).ranked;
  CHECK((findings.size() == 1 && findings[0].cause == Cause::sliver));
}

TEST_CASE("calls that overlap are spent once, in whatever order a rank started them") {
  Trace trace = with_spans({{50, 200}, {0, 100}, {0, 120}, {40, 110}});
  trace.orders[0] = {{1, false}, {0, false}, {1, true}, {0, true}};
  const Cost cost = cost_of(trace);
  CHECK(near(cost.spent, 200e-9));
  CHECK(near(cost.wait, 40e-9));
}

TEST_CASE("a wait that the clocks' error could account for is unknown") {
  Trace trace = with_spans({{0, 100}, {50, 100}});
  trace.processes[1] = {.clock = 1, .clock_error_ns = 30};
  CHECK(near(cost_of(trace).spent, 100e-9));
  CHECK(std::isnan(cost_of(trace).wait));
}

TEST_CASE("calls whose page faults were not counted have those of the next that were") {
  Trace trace = with_spans({{0, 9}, {0, 9}, {10, 19}, {10, 19}, {20, 29}, {20, 29}, {30, 39}, {30, 39}});
  CHECK_FALSE(profile_of(trace).page_faults);
  trace.timings.page_faults = {900, 0, 0, 0, 256, 0, 0, 0};
  trace.timings.faults_counted = {true, true, false, false, true, false, false, false};
  const Profile profile = profile_of(trace);
  CHECK(profile.page_faults == 900 + 3 * 256);
  CHECK(
      report::findings_text({"t", "t", trace, profile, findings_of(trace, profile, {})})[0].text.starts_with(
          "The calls take 1,668 page faults"));
}

TEST_CASE("an interval that says nothing is given in words") {
  CHECK(report::interval_text({0.02, 0.014, 286551961649004}) == "very wide");
  CHECK(report::bracketed({1163.32, 9.5, 142000}, {}) == " (95% interval: above 9.50)");
  CHECK(report::formatted(1163.32, "ratio") == "1,160");
  CHECK(report::formatted(-0.0002, "share") == "-0.02%");
  CHECK(report::formatted(-1e-12, "share") == "0.0%");
  CHECK(report::interval_text({0.02, 0.014, 0.05}) == "14.0 ms to 50.0 ms");
}
