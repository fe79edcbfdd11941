// The replay from start to end: choose the experiments, plan them, run and sample them, and write the result.

#include "replay/replay.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "analysis/explain/outcomes.hpp"
#include "core/base/files.hpp"
#include "core/base/machine.hpp"
#include "core/base/outputs.hpp"
#include "core/base/progress.hpp"
#include "core/trace/file/shipped.hpp"
#include "core/trace/file/trace_file.hpp"
#include "exchange/methods/library.hpp"
#include "exchange/methods/open_mpi.hpp"
#include "replay/job/job_replay.hpp"
#include "replay/links/link_probes.hpp"
#include "replay/record/warnings.hpp"
#include "replay/run/distribution.hpp"
#include "replay/run/workers.hpp"
#include "replay/world/variables.hpp"
#include "report/answers/platform.hpp"

namespace a2av::replay {
namespace {

/// Of the time that planning leaves.
constexpr double share_for_job = 0.6;
constexpr double share_for_explained_job = 0.25;

/// What the root keeps once the plans are out. It is empty on the other processes.
struct RootState {
  Design design;
  std::optional<ResultDraft> draft;
  CaseList cases;
  JobReplay job;
  bool job_had_time = true;
};

CaseList case_list(const Trace& trace, const Design& design, const Planner& planner, bool may_draw) {
  CaseList list{
      design.conditions, {}, planner.kind_of_call(), planner.epochs(), static_cast<Id>(trace.groups.size())};
  for (Id call = 0; call < trace.calls.size(); ++call)
    list.unfilled.push_back(planner.overlap_of(call) == Overlap::pipelined || planner.resends(call));
  for (const CallKind& kind : planner.kinds()) {
    list.weights.push_back(kind.calls.size());
    list.points.push_back(trace.patterns[kind.pattern].point);
  }
  if (may_draw) list.draw.emplace(trace, planner.kinds(), planner.epochs());
  return list;
}

void note_missing_forms(std::span<const CallKind> kinds, Result& result) {
  std::set<std::string> missing;
  for (const CallKind& kind : kinds) {
    if (const Form form = exchange::available_form(kind.form); form != kind.form)
      missing.insert(fmt::format("this MPI library has no working {}, so {} stands in",
                                 function_name(kind.form), function_name(form)));
  }
  result.warnings.insert(result.warnings.end(), missing.begin(), missing.end());
}

/// Collective. Only the root reads the trace.
Workload read_workload(const Options& options, bool has_threads, Cluster& cluster) {
  Workload workload;
  on_root([&] {
    check_output_folder(options.output);
    for (const auto& path : {options.variables_file, options.values_file}) {
      if (path) check_output(*path, options.output.force);
    }
    if (options.design.fabric) cluster.fabric = options.design.fabric->read();
    const auto ranks = static_cast<Rank>(cluster.host_of_process.size());
    workload = workload_of(read_trace(trace_file_for(options.workload.path, ranks)), options.workload,
                           cluster.host_of_process, has_threads);
  });
  return workload;
}

/// Collective. The root chooses the experiments, and each process gets its own plans.
std::vector<Plan> choose_and_plan(const Options& options, Workload workload, Cluster cluster,
                                  const Memories& memories, RootState& root) {
  if (options.design.explain) {
    cluster.rates = probe_hosts(cluster.host_of_process, Streams::most, memories.chosen());
    cluster.has_open_mpi_algorithms = exchange::has_open_mpi_algorithms();
    cluster.memory = available_memory();
  }

  std::optional<LaunchPlanner> planner;
  on_root([&] {
    root.design = design_for(options.design, workload, cluster);
    const Planner& whole = planner.emplace(workload.trace, root.design).whole();
    root.cases = case_list(workload.trace, root.design, whole, !options.sampling.samples);
    note_missing_forms(whole.kinds(),
                       root.draft.emplace(options.output, workload, root.design, whole).result);
    memories.describe(root.draft->result);
    if (options.with_job) root.job.plan(workload, root.design, root.draft->result);
  });
  describe_platform(cluster, root.draft ? &root.draft->result : nullptr);

  std::size_t count = root.design.planned.size();
  broadcast(count);
  std::vector<Plan> plans;
  for (Id plan = 0; plan < count; ++plan) {
    plans.push_back(distribute_plan(planner ? &*planner : nullptr, plan));
    on_root([&] { root.draft->add_ranks(planner->rank_figures(plan)); });
  }
  return plans;
}

/// At the root: the other processes follow it through `Workers`.
class RootHooks final : public SamplerHooks {
 public:
  RootHooks(const SamplingOptions& options, const StartPolicy& starts, Workers& workers, RootState& root,
            std::int64_t began_ns)
      : workers_(workers),
        draft_(*root.draft),
        job_had_time_(root.job_had_time),
        began_ns_(began_ns),
        max_time_s_(options.max_time_s),
        sampler_(options, std::move(root.cases), starts, *this) {}

  void sample_and_write() {
    sampler_.run();
    progress_.reset();
    write(true);
    workers_.stop();
  }

  std::vector<Measured> measure(const Task& task) override {
    progress_->show(fmt::format("{}, {:.0f} s of at most {:.0f} s",
                                task.trial ? "first calls" : fmt::format("round {}", task.round), elapsed(),
                                max_time_s_));
    return workers_.measure(task);
  }
  RoundEstimates estimate(Id rounds) override { return workers_.estimate(rounds); }
  double elapsed() override { return static_cast<double>(monotonic_ns() - began_ns_) / 1e9; }
  void save() override { write(false); }

 private:
  void write(bool last) {
    Result& result = draft_.result;
    workers_.save(sampler_.whole_rounds(), sampler_.draw() != nullptr,
                  [&](std::span<const ProcessTimes> times, const RoundEstimates& estimates) {
                    result.elapsed_s = elapsed();
                    result.replay()->clock_error = workers_.clock_error();
                    result.replay()->state = workers_.state_check();
                    result.replay()->sync = name_in(sync_names, sampler_.starts().rule().sync);
                    result.complete = last && sampler_.complete() && job_had_time_;
                    result.replay()->payload_checked =
                        std::ranges::all_of(sampler_.cases(), &CaseSamples::tried);
                    std::vector<Rounds> samples = draft_.summarise(sampler_, estimates);
                    for (const std::string& warning :
                         last ? measurement_warnings(sampler_, result) : std::vector<std::string>())
                      warn(result.warnings.emplace_back(warning));
                    draft_.write(std::move(samples), times, last);
                  });
  }

  Workers& workers_;
  ResultDraft& draft_;
  bool job_had_time_;
  std::int64_t began_ns_;
  double max_time_s_;
  std::optional<Progress> progress_{std::in_place};
  Sampler sampler_;
};

void print_closing(const RootState& root) {
  const ResultDraft& draft = *root.draft;
  const Platform platform = platform_of(draft.result.folder, {draft.result});
  report::Document document = report::replay_document(
      platform,
      draft.application() ? try_compare(*draft.application(), platform, Match::content) : std::nullopt);
  add_links(document, root.design, platform);
  write_file("-", fmt::format("{}Result: {}\n", terminal_text(document), printable(draft.result.folder)));
  if (std::ranges::count(root.design.conditions, BufferState::recorded, &Condition::buffers) > 0 ||
      draft.result.memory != MemoryKind::host)
    return;
  if (!draft.application())
    return note("an application may see more than this: its ranks arrive apart, and its caches are colder");
  const bool by_default = draft.result.mode == "patterns" && !draft.result.explanation &&
                          root.design.names.size() == 1 && root.design.names[0].buffers == "rewritten";
  note(fmt::format("an application may see more than this; {}",
                   by_default ? "--mode trace reproduces its arrivals, buffers and caches"
                              : "--buffers recorded reproduces its buffers and caches"));
}

}  // namespace

int replay_trace(const Options& options, bool has_threads) {
  const std::int64_t began_ns = monotonic_ns();
  together([&] {
    if (options.design.asks_for(exchange::Method::open_mpi)) exchange::require_open_mpi_algorithms();
  });
  const Machine machine(options.workload.scale_bytes.value_or(1));
  Cluster cluster = survey_cluster();
  Workload workload = read_workload(options, has_threads, cluster);
  const Memories memories(memory_of(workload.trace), machine);
  RootState root;
  std::vector<Plan> plans = choose_and_plan(options, std::move(workload), std::move(cluster), memories, root);
  const bool plays_job = root.job.agree_to_play();
  std::vector<Condition> conditions = root.design.conditions;
  broadcast(conditions);
  auto points = static_cast<Id>(root.draft ? root.draft->result.sweep.points.size() : 0);
  broadcast(points);
  Workers workers(std::move(plans), std::move(conditions), points, machine, memories, options.design.seed,
                  plays_job);
  if (plays_job) {
    const double share = options.design.explain ? share_for_explained_job : share_for_job;
    const std::int64_t now_ns = monotonic_ns();
    const double left_ns =
        std::min(options.sampling.max_time_s, 1e9) * 1e9 - static_cast<double>(now_ns - began_ns);
    root.job_had_time =
        root.job.play({options.compute_ratio, options.sampling.samples, options.design.seed},
                      now_ns + static_cast<std::int64_t>(share * left_ns), workers, machine, memories) ||
        options.design.explain;
  }

  on_root([&] {
    Result& result = root.draft->result;
    result.oversubscribed = machine.oversubscribed();
    if (result.oversubscribed)
      result.warnings.emplace_back(
          "ranks outnumber cores (oversubscribed), so the times are mostly the scheduler's, not the "
          "network's");
    if (workers.any_packed()) {
      result.warnings.emplace_back(
          "some messages are replayed end to end, not as they lay: they shared bytes, or were too far apart");
    }
    root.draft->open();
    for (const std::string& warning : result.warnings) warn(warning);
  });
  if (!is_root()) {
    workers.follow();
    return 0;
  }
  RootHooks(options.sampling, StartPolicy(options.sync, machine.oversubscribed()), workers, root, began_ns)
      .sample_and_write();
  print_closing(root);
  if (options.variables_file) write_file(*options.variables_file, known_variables());
  if (options.values_file) write_file(*options.values_file, variable_values());
  const Result& result = root.draft->result;
  if (!has_total(result)) {
    tell("error", fmt::format("the time ran out before there was a total{}; raise --max-time",
                              root.draft->replaces() ? ", so the earlier result stays in the folder" : ""));
    return 4;
  }
  return result.explanation && !outcomes_of(result).measured ? 4 : 0;
}

}  // namespace a2av::replay
