#include "report/export/result_export.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/json.hpp"
#include "core/base/text.hpp"

namespace a2av {
namespace {

/// Equal for the same case in the results of two platforms, which is how compare.py pairs them.
std::string case_name(const Result& result, const Case& entry) {
  const ConditionNames& condition = result.conditions[entry.condition];
  std::string name =
      fmt::format("pattern:{} {} {} {} {} {} {}", entry.pattern,
                  point_name(result.sweep, result.patterns[entry.pattern].point), entry.form,
                  condition.exchange, condition.placement, condition.arrival, condition.buffers);
  if (condition.traffic != ConditionNames().traffic) name += " " + condition.traffic;
  const auto parts = words(name);
  return join(std::vector<std::string>(parts.begin(), parts.end()), "/");
}

}  // namespace

std::string gbench_json(const Result& result, const std::vector<Rounds>& samples) {
  Json benchmarks = Json::array();
  for (Id id = 0; id < result.cases.size(); ++id) {
    const std::string name = case_name(result, result.cases[id]);
    const auto entry = [&](const std::string& suffix, const char* type, std::size_t iterations,
                           double seconds) -> Json& {
      // MPI polls, so a rank's processor time is its wall time.
      return benchmarks.emplace_back(Json{{"name", name + suffix},
                                          {"family_index", id},
                                          {"per_family_instance_index", 0},
                                          {"run_name", name},
                                          {"run_type", type},
                                          {"repetitions", samples[id].size()},
                                          {"threads", 1},
                                          {"iterations", iterations},
                                          {"real_time", seconds * 1e9},
                                          {"cpu_time", seconds * 1e9},
                                          {"time_unit", "ns"}});
    };
    for (std::size_t round = 0; round < samples[id].size(); ++round) {
      entry("", "iteration", samples[id][round].size(),
            median_times(samples[id][round]).time)["repetition_index"] = round;
    }
    if (result.cases[id].samples == 0) continue;
    entry("_median", "aggregate", samples[id].size(), result.cases[id].time.value)
        .update({{"aggregate_name", "median"}, {"aggregate_unit", "time"}});
  }
  return json_text({{"context",
                     {{"date", result.date},
                      {"host_name", result.hosts.empty() ? "" : result.hosts[0]},
                      {"executable", "a2av-replay"},
                      {"num_cpus", result.ranks},
                      {"label", result.label},
                      {"mpi", result.mpi},
                      {"simulation", result.model() ? result.model()->description : ""},
                      {"command", result.command}}},
                    {"benchmarks", std::move(benchmarks)}});
}

std::string osu_text(const Result& result) {
  std::string text;
  for (Id id = 0; id < result.conditions.size(); ++id) {
    const ConditionNames& condition = result.conditions[id];
    text +=
        "# " + printable(fmt::format("a2av replay of {} on {} ranks: {}, arrival {}, buffers {}, sync {}",
                                     result.trace_name, result.ranks, condition.exchange, condition.arrival,
                                     condition.buffers, result.replay() ? result.replay()->sync : "clock"));
    if (condition.placement != "launched") text += ", placement " + printable(condition.placement);
    if (condition.traffic != ConditionNames().traffic) text += ", traffic " + printable(condition.traffic);
    if (result.model()) text += ", simulated";
    text += fmt::format("\n{:<10}{:>20}{:>20}{:>12}{:>10}\n", "# Size", "Avg Latency(us)",
                        "Median Slowest(us)", "Iterations", "Pattern");
    for (const Case& entry : result.cases) {
      if (entry.condition != id || entry.samples == 0) continue;
      const PatternSummary& pattern = result.patterns[entry.pattern];
      text += fmt::format("{:<10}{:>20.3f}{:>20.3f}{:>12}{:>10}\n",
                          pattern.bytes / std::max<std::uint64_t>(pattern.messages, 1), entry.mean * 1e6,
                          entry.time.value * 1e6, entry.samples, entry.pattern);
    }
  }
  return text;
}

}  // namespace a2av
