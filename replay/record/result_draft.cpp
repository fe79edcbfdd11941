#include "replay/record/result_draft.hpp"

#include <algorithm>

#include "analysis/explain/outcomes.hpp"
#include "analysis/profile/application.hpp"
#include "analysis/statistics/cohort_estimates.hpp"
#include "core/base/files.hpp"

namespace a2av::replay {

ResultDraft::ResultDraft(OutputOptions options, const Workload& workload, const Design& design,
                         const Planner& planner)
    : result(result_for(workload.trace, workload.name)), options_(std::move(options)), design_(design) {
  result.source = workload.source;
  result.mode = name_in(mode_names, workload.mode);
  for (const auto& warnings : {workload.warnings, design.warnings, planner.warnings()})
    result.warnings.insert(result.warnings.end(), warnings.begin(), warnings.end());
  result.conditions = design.names;
  result.explanation = design.explanation;
  result.replay()->staged =
      !workload.trace.timings.states.empty() &&
      std::ranges::count(design.conditions, BufferState::recorded, &Condition::buffers) > 0;
  for (const CallKind& kind : planner.kinds()) {
    blocking_.push_back(kind.form.mode == Mode::blocking);
    for (Id condition = 0; condition < result.conditions.size(); ++condition)
      result.cases.push_back({kind.pattern, kind_name(kind), kind.calls.size(), condition});
  }
  if (workload.trace.timings.timestamps)
    application_ = platform_of("", {application_result(workload.trace, "")});
}

void ResultDraft::open() {
  open_output_folder(options_, result.trace_name, result);
  replaces_ = is_result_folder(result.folder);
}

std::vector<Rounds> ResultDraft::summarise(const Sampler& sampler, const RoundEstimates& estimates) {
  // Per placement, then per group.
  std::vector<std::vector<bool>> on_one_host;
  for (const Permutation& placement : design_.placements) {
    const std::vector<HostId>& hosts = placement.host_of_rank;
    std::vector<bool>& own = on_one_host.emplace_back();
    for (const Group& ranks : result.groups)
      own.push_back(std::ranges::all_of(ranks, [&](Rank rank) { return hosts[rank] == hosts[ranks[0]]; }));
  }
  std::vector<Rounds> samples;
  for (Id id = 0; id < result.cases.size(); ++id) {
    Case& entry = result.cases[id];
    const bool one_host =
        on_one_host[design_.conditions[entry.condition].placement][result.patterns[entry.pattern].group];
    samples.push_back(sampler.cases()[id].summarise(entry, blocking_[id / result.conditions.size()],
                                                    one_host ? 0 : result.replay()->clock_error));
  }
  if (sampler.draw() != nullptr) describe_draw(sampler);
  result.spent = estimates.spent;
  if (result.explanation) {
    for (Experiment& experiment : result.explanation->experiments)
      experiment.ratio = estimates.ratios[experiment.condition];
  }
  return samples;
}

void ResultDraft::describe_draw(const Sampler& sampler) {
  const std::vector<std::uint64_t> drawn = sampler.drawn_calls();
  std::uint64_t calls = 0;
  std::uint64_t all_calls = 0;
  Bytes bytes = 0;
  Bytes all_bytes = 0;
  for (Id id = 0; id < result.cases.size(); ++id) {
    Case& entry = result.cases[id];
    const std::size_t kind = id / result.conditions.size();
    entry.cohort = sampler.draw()->cohorts().of_kind[kind];
    if (entry.condition != 0) continue;
    calls += drawn[kind];
    all_calls += entry.weight;
    bytes += drawn[kind] * result.patterns[entry.pattern].bytes;
    all_bytes += entry.weight * result.patterns[entry.pattern].bytes;
  }
  result.replay()->drawn = {calls, static_cast<double>(calls) / static_cast<double>(all_calls),
                            static_cast<double>(bytes) / std::max(1.0, static_cast<double>(all_bytes)),
                            sampler.whole_rounds()};
  estimate_from_cohorts(result.cases);
}

void ResultDraft::write(std::vector<Rounds> samples, std::span<const ProcessTimes> times, bool last) const {
  const std::size_t conditions = result.conditions.size();
  // The ranks' waits are withheld along with their cases'.
  std::vector<bool> withheld(conditions);
  for (const Case& entry : result.cases)
    withheld[entry.condition] = withheld[entry.condition] || std::isnan(entry.wait);

  ResultDetail detail{std::move(samples), {}};
  for (Id condition = 0; condition < conditions; ++condition) {
    for (RankFigures& rank : detail.ranks.emplace_back(ranks_of_plan_[design_.conditions[condition].plan])) {
      const ProcessTimes& own = times[number_of(rank.process) * conditions + condition];
      rank.time = own.time;
      rank.wait = withheld[condition] ? unknown : own.wait;
    }
  }
  if (result.explanation) detail.ranking = outcomes_of(result).changes;
  // A save that is not published still shows how long the last will take.
  save_result(result.folder, !replaces_ || (last && has_total(result)), [&](const std::string& draft) {
    if (!design_.links.empty())
      write_file(draft + "/links.csv", [&](Output& output) { write_link_table(output, design_.links); });
    write_result(draft, result, detail);
  });
}

}  // namespace a2av::replay
