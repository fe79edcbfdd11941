#include <numeric>

#include "analysis/compare/comparison.hpp"
#include "analysis/statistics/cases.hpp"
#include "core/base/random.hpp"
#include "core/trace/builder.hpp"
#include "generators/transforms/variants.hpp"
#include "report/answers/platform.hpp"
#include "tests/unit/support.hpp"

using namespace a2av;
using namespace a2av::testing;

namespace {

const Trace two_patterns = trace_of_matrices(2, {{{0, 1, 300}}, {{1, 0, 100}}, {{0, 1, 300}}});

/// A launch in which pattern n takes (n + 1) × `seconds`, within 1%.
Result launch_of(double seconds, const Trace& trace = two_patterns) {
  Result result = result_for(trace, "t");
  result.complete = true;
  result.conditions = {{"alltoallv", "launched", "together", "rewritten"}};
  for (Id id = 0; id < trace.patterns.size(); ++id) {
    const double time = seconds * (id + 1);
    result.cases.push_back(
        {id, "MPI_Alltoallv", weights_of(trace)[id], 0, 100, 0, {time, time * 0.99, time * 1.01}});
  }
  return result;
}

Platform launches_of(std::initializer_list<double> times) {
  std::vector<Result> launches;
  for (const double seconds : times) launches.push_back(launch_of(seconds));
  return platform_of("p", launches);
}

Comparison compared(const Platform& baseline, const Platform& other) {
  return compare(baseline, other, std::nullopt, 0.05);
}

bool warns(const Comparison& comparison, const std::string& part) {
  return std::ranges::any_of(comparison.warnings,
                             [&](const std::string& warning) { return contains(warning, part); });
}

template <class Trial>
double coverage_of(Trial covers) {
  constexpr int trials = 10'000;
  int covered = 0;
  for (int trial = 0; trial < trials; ++trial) covered += covers() ? 1 : 0;
  return static_cast<double>(covered) / trials;
}

}  // namespace

TEST_CASE("the median's interval has the textbook's order statistics") {
  for (const auto& [count, low, high] :
       {std::array{6, 1, 6}, std::array{10, 2, 9}, std::array{20, 6, 15}, std::array{100, 40, 61}}) {
    std::vector<double> values(count);
    std::iota(values.rbegin(), values.rend(), 1);
    const Estimate estimate = estimate_median(values);
    CHECK(std::array{estimate.value, estimate.low, estimate.high} ==
          std::array<double, 3>{(count + 1) / 2.0, 1.0 * low, 1.0 * high});
  }
  CHECK(std::isnan(estimate_median(std::vector<double>{1}).low));
}

TEST_CASE("a median's interval is the narrowest that the binomial distribution allows") {
  for (int count = 6; count <= 300; ++count) {
    double term = std::pow(0.5, count);
    int outside = 0;
    for (double below = term; (below += term *= (count - outside) / (outside + 1.0)) <= 0.025;) ++outside;
    std::vector<double> values(count);
    std::iota(values.begin(), values.end(), 0);
    CHECK(estimate_median(values).low == outside);
  }
}

TEST_CASE("the ratio's interval is 1.3 times Welch's") {
  // Logarithms 0, 0.1, 0.2 against 1, 1.1, 1.2: a standard error of 0.08165, and t = 2.7764 at 4 degrees of
  // freedom.
  const auto side = [](double start) {
    return std::vector<Estimate>{{std::exp(start)}, {std::exp(start + 0.1)}, {std::exp(start + 0.2)}};
  };
  const Estimate ratio = estimate_ratio(side(0), side(1));
  CHECK(near(std::log(ratio.value), 1));
  CHECK(near(std::log(ratio.high) - 1, 1.3 * 0.22670, 1e-4));
}

TEST_CASE("intervals cover the truth in about 95% of simulated trials") {
  Random random(1);
  const auto noise = [&](double spread) { return std::exp(spread * random.normal()); };
  const auto covers_one = [](const Estimate& estimate) { return estimate.low <= 1 && 1 <= estimate.high; };
  for (const std::size_t count : {3U, 6U, 50U}) {
    const double coverage = coverage_of([&] {
      std::vector<double> values(count);
      for (double& value : values) value = noise(0.5);
      return covers_one(estimate_median(values));
    });
    INFO(count << " values: " << coverage);
    CHECK(coverage > 0.935);
    CHECK(coverage < 0.985);
  }
  CHECK(coverage_of([&] {
          std::vector<std::vector<double>> rounds(12, std::vector<double>(30));
          for (auto& round : rounds) {
            const double drift = noise(0.1);
            for (double& value : round) value = drift * noise(0.02);
          }
          return covers_one(estimate_median(rounds));
        }) > 0.935);
  for (const std::size_t launches : {1U, 5U}) {
    const double coverage = coverage_of([&] {
      std::vector<Estimate> a(5);
      std::vector<Estimate> b(launches);
      for (auto* side : {&a, &b}) {
        for (Estimate& launch : *side) launch.value = launch.low = launch.high = noise(0.1);
      }
      return covers_one(estimate_ratio(a, b));
    });
    CHECK(coverage > 0.935);
    CHECK(coverage < 0.99);
  }
}

TEST_CASE("a verdict needs the whole interval") {
  CHECK(verdict_of({1.2, 1.06, 1.3}, 0.05) == Verdict::slower);
  CHECK(verdict_of({0.9, 0.8, 0.94}, 0.05) == Verdict::faster);
  CHECK(verdict_of({1.03, 1.02, 1.04}, 0.05) == Verdict::same);
  CHECK(verdict_of({1.2, 1.04, 1.3}, 0.05) == Verdict::inconclusive);
  CHECK(verdict_of({1.2}, 0.05) == Verdict::inconclusive);
}

TEST_CASE("the spread between launches decides, where there are several") {
  const Comparison single = compared(launches_of({1}), launches_of({1.2}));
  CHECK(near(single.total.baseline, 4));
  CHECK(near(single.total.ratio.value, 1.2));
  CHECK(single.total.verdict == Verdict::inconclusive);
  CHECK(compared(launches_of({1}), launches_of({2.5})).total.verdict == Verdict::inconclusive);
  CHECK(compared(launches_of({1}), launches_of({2.7})).total.verdict == Verdict::slower);
  CHECK(warns(single, "each side is one launch"));
  const Comparison noisy = compared(launches_of({0.8, 1, 1.25}), launches_of({1, 1.2, 1.44}));
  CHECK(near(noisy.total.ratio.value, 1.2));
  CHECK(noisy.total.verdict == Verdict::inconclusive);
  CHECK(noisy.warnings.empty());
  const Comparison steady = compared(launches_of({0.99, 1, 1.01}), launches_of({1.19, 1.2, 1.21}));
  CHECK(gate_status({&steady, 1}, 0.05) == 3);
  CHECK(gate_status({&steady, 1}, 0.3) == 0);
  CHECK(gate_status({&single, 1}, 0.3) == 4);
  CHECK(gate_status({&noisy, 1}, 0.05) == 4);
}

TEST_CASE("patterns match by content, in any order, or else by origin") {
  const Platform baseline = launches_of({1});
  const Comparison partial = compared(
      baseline, platform_of("other", {launch_of(1, trace_of_matrices(2, {{{1, 1, 100}}, {{0, 1, 300}}}))}));
  CHECK(near(partial.total.ratio.value, 2));
  CHECK(near(partial.baseline_share, 600.0 / 700));
  CHECK(near(partial.other_share, 0.75));
  CHECK(warns(partial, "85.7%"));
  CHECK(warns(partial, "weights differ"));
  CHECK(gate_status({&partial, 1}, 10) == 4);

  const Platform balanced =
      platform_of("balanced", {launch_of(1, with_balance(two_patterns, Balance::dense))});
  CHECK(compared(baseline, balanced).match == Match::origin);
  CHECK(compared(baseline, balanced).complete);
  CHECK(
      contains(error_of([&] { compare(baseline, balanced, Match::content, 0.05); }), "no pattern in common"));
}

TEST_CASE("an application is set beside the replay's placement that is like its own") {
  Result application = launch_of(1);
  application.timed = ByCapture();
  application.conditions = {{"alltoallv", "launched", "recorded", "recorded"}};
  Result replay = launch_of(5);
  replay.conditions = {application.conditions[0], {"alltoallv", "recorded", "recorded", "recorded"}};
  for (const Case& entry : launch_of(2).cases) replay.cases.emplace_back(entry).condition = 1;
  const Comparison comparison = compared(platform_of("app", {application}), platform_of("replay", {replay}));
  CHECK(near(comparison.total.ratio.value, 2));
  CHECK(comparison.chosen == std::vector<std::pair<std::string, std::string>>{{"replay", "recorded"}});
}

TEST_CASE("few probes widen the interval of a replay beside its application") {
  const auto reach_with = [](const std::vector<double>& coldness) {
    Result application = launch_of(1);
    application.timed = ByCapture{coldness};
    const Estimate ratio =
        compared(platform_of("app", {application}), launches_of({2, 2, 2, 2})).agreement->ratio;
    CHECK(near(ratio.value, 2));
    return std::log(ratio.high / ratio.value);
  };
  const double of_launches = reach_with({});
  std::vector<double> probes{0.4, 0.5, 0.7, 0.7, 0.9, 1};
  CHECK(near(reach_with(probes), std::hypot(of_launches, 0.3)));
  CHECK(near(reach_with({0.7}), std::hypot(of_launches, 1)));
  for (std::size_t i = 0; i < 600; ++i) probes.push_back(double{probes[i]});
  CHECK(near(reach_with(probes), of_launches));
}

TEST_CASE("a wide interval is blamed on the probes only where they are few") {
  const auto blames_probes = [](const std::vector<double>& coldness) {
    Result application = launch_of(1);
    application.timed = ByCapture{coldness};
    return compared(platform_of("app", {application}), launches_of({0.9, 1, 1, 1.1})).agreement->few_probes;
  };
  CHECK(blames_probes({0.7}));
  CHECK(!blames_probes(std::vector(600, 0.7)));
}

TEST_CASE("what else differs is listed") {
  Platform a = launches_of({1});
  Platform b = a;
  a.launches[0].mpi = "Open MPI v4.1.4, package: Debian";
  b.launches[0].mpi = "Open MPI v5.0.11, package: other";
  b.launches[0].tuning = {{"UCX_TLS", "rc"}};
  b.launches[0].conditions[0].buffers = "cold";
  std::vector<std::string> found;
  for (const Difference& each : compared(a, b).differences)
    found.push_back(each.what + ": " + each.baseline + " / " + each.other);
  CHECK(found == std::vector<std::string>{"MPI library: Open MPI v4.1.4 / Open MPI v5.0.11",
                                          "empty messages: sent / skipped", "UCX_TLS: unset / rc",
                                          "--buffers: rewritten / cold"});
}

TEST_CASE("a winner's flags are given only if it clearly wins") {
  const auto text_with = [](double seconds) {
    Result result = launch_of(1);
    result.conditions.push_back({"ompi-linear", "launched", "together", "rewritten"});
    for (const Case& entry : launch_of(seconds).cases) result.cases.emplace_back(entry).condition = 1;
    return terminal_text(report::platform_document(platform_of("r", {result})));
  };
  CHECK(contains(text_with(0.5), "An application gets ompi-linear with: mpirun --mca"));
  CHECK(!contains(text_with(0.995), "An application gets"));
  CHECK(contains(text_with(0.995), "within noise of alltoallv"));
}

TEST_CASE("two predictions share the doubts of their parameters, and no others") {
  const auto simulated = [](const std::string& placement, SetTotals totals, std::uint64_t identity = 1) {
    Result result = launch_of(totals.sets[0] / 4);
    for (Case& entry : result.cases)
      entry.time = {entry.time.value, entry.time.value / 2, 2 * entry.time.value};
    result.conditions[0].placement = placement;
    result.timed = ByModel{"a model", identity, 0.1, {std::move(totals)}};
    return platform_of(placement, {result});
  };
  const Platform baseline = simulated("launched", {{4, 2, 8}});
  const Ratio slower = compared(baseline, simulated("launched", {{8, 5, 12}})).total;
  CHECK((near(slower.ratio.low, 1.5 / 1.1) && near(slower.ratio.high, 2.5 * 1.1) &&
         slower.verdict == Verdict::slower));
  CHECK(compared(baseline, simulated("launched", {{8, 5, 12}}, 2)).total.verdict == Verdict::inconclusive);

  const Platform spread = simulated("spread", {{4, 2, 8}, {3, 6}});
  const Estimate moved = compared(baseline, spread).total.ratio;
  CHECK((near(moved.low, 0.75 / 1.1) && near(moved.high, 1.5 * 1.1)));
  CHECK(near(compared(spread, baseline).total.ratio.high, 1.1 / 0.75));
  CHECK(compared(spread, spread).total.ratio.high == 1);
}
