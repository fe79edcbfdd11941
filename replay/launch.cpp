#include "replay/launch.hpp"

#include <algorithm>
#include <ctime>
#include <set>

#include "base/files.hpp"
#include "base/progress.hpp"
#include "base/units.hpp"
#include "replay/cluster.hpp"
#include "replay/exchanges/library.hpp"
#include "replay/exchanges/open_mpi.hpp"
#include "replay/findings.hpp"
#include "replay/job.hpp"
#include "replay/ledger.hpp"
#include "replay/overlap.hpp"
#include "replay/planner.hpp"

namespace a2av::replay {
namespace {

/// What rank 0 keeps of the trace once the plans are out.
struct Overview {
  std::string folder;
  Result result;
  std::optional<Result> application;
  Score score;
  std::vector<bool> blocking;
};

Overview overview_of(const Options& options, Job& job, const Planner& planner) {
  Overview overview{result_folder_for(options),
                    result_for(job.trace, file_name(options.trace)),
                    std::move(job.application),
                    {},
                    {}};
  Result& result = overview.result;
  result.label = options.label.empty() ? file_name(overview.folder) : options.label;
  result.command = options.command;
  result.date = utc_date(std::time(nullptr));
  result.mode = name_in(mode_names, options.mode);
  result.warnings = job.warnings;
  for (const std::string& warning : planner.warnings()) result.warnings.push_back(warning);

  overview.score = {settings_of(options, job.as_recorded),
                    {},
                    planner.kind_of_call(),
                    planner.epochs(),
                    static_cast<Id>(job.trace.groups.size())};
  for (const Setting& setting : overview.score.settings) {
    result.variants.push_back({std::string(exchange_table()[setting.exchange].name), "launched",
                               setting.arrival.name, std::string(name_in(buffer_names, setting.buffers))});
  }
  std::set<std::string> missing;
  for (const CallKind& kind : planner.kinds()) {
    overview.score.weights.push_back(kind.calls.size());
    overview.blocking.push_back(kind.form.mode == Mode::blocking);
    for (Id variant = 0; variant < result.variants.size(); ++variant)
      result.cases.push_back({kind.pattern, kind_name(kind), kind.calls.size(), variant});
    if (available_form(kind.form) != kind.form) {
      missing.insert(fmt::format("this MPI library has no {}, so {} stands in", function_name(kind.form),
                                 function_name(available_form(kind.form))));
    }
  }
  result.warnings.insert(result.warnings.end(), missing.begin(), missing.end());
  return overview;
}

struct Prepared {
  Plan plan;
  std::vector<Setting> settings;
  Overview overview;  ///< at the root only
};

/// Only rank 0 reads the trace. Every other rank is sent its own plan, or an empty message if that failed.
Prepared prepare(const Options& options, bool has_threads) {
  Prepared prepared;
  Job job;
  std::optional<Planner> planner;
  on_root([&] {
    check_result_folder(result_folder_for(options), options.force);
    job = load_job(options, world_size());
    if (!has_threads && has_overlapping_blocking_calls(job.trace)) {
      job.warnings.emplace_back(
          "this MPI library lacks MPI_THREAD_MULTIPLE, so the threads' calls run one by one");
      job.trace.orders.clear();
    }
    prepared.overview = overview_of(options, job, planner.emplace(job.trace));
  });
  broadcast(job.as_recorded);
  prepared.settings = settings_of(options, job.as_recorded);

  Failure failure;
  for (Rank rank = 0; is_root() && rank < world_size(); ++rank) {
    std::string bytes;
    try {
      if (rank == 0) prepared.plan = planner->plan_for(0);
      if (rank > 0 && failure.status == 0) bytes = encode_plan(planner->plan_for(rank));
    } catch (const std::exception&) {
      failure = current_failure();
    }
    if (rank > 0) send_bytes(bytes, rank);
  }
  const std::string bytes = is_root() ? "" : receive_bytes(0);
  agree(failure);
  together([&] {
    if (!is_root()) prepared.plan = decode_plan(bytes);
  });
  return prepared;
}

/// The ranks at work. Rank 0 gives each task to all, and takes part in it like the others.
struct Crew {
  const Cluster& cluster;
  CommonClock& clock;
  Runner& runner;
  Ledger ledger;

  Task share(Task task) {
    struct {
      Task task;
      bool compare_clocks = false;
    } message{task, clock.due()};
    broadcast(message);
    if (message.compare_clocks) clock.compare();
    return message.task;
  }

  std::vector<Measured> measure(const Task& task) {
    const std::vector<OwnTiming> timings = runner.run(task);
    agree(runner.failure());
    return ledger.combine(task, timings);
  }

  void save(const std::function<void(std::vector<RankFigures>)>& write) const {
    std::vector<RankFigures> ranks = ledger.gather_ranks(cluster.host_of_rank);
    on_root([&] { write(std::move(ranks)); });
  }

  void follow() {
    for (Task task = share({}); task.type != Task::Type::stop; task = share({})) {
      if (task.type == Task::Type::save) {
        save({});
      } else {
        measure(task);
      }
    }
  }
};

void lead(Crew& crew, const Options& options, Overview& overview, std::int64_t began_ns) {
  Result& result = overview.result;
  std::optional<Progress> progress(std::in_place);
  std::optional<Conductor> conductor;
  const auto save = [&](bool last) {
    crew.share({Task::Type::save});
    crew.save([&](std::vector<RankFigures> ranks) {
      result.clock_error = crew.clock.error();
      ResultDetail detail{fill_cases(*conductor, overview.blocking, result), std::move(ranks)};
      withhold_waits(result, detail.ranks);
      result.complete = last && conductor->complete();
      for (const std::string& warning :
           last ? measurement_warnings(*conductor, result) : std::vector<std::string>()) {
        warn(result.warnings.emplace_back(warning));
      }
      write_result(overview.folder, result, detail);
    });
  };
  conductor.emplace(
      options, std::move(overview.score),
      Stagehands{[&](const Task& task) { return crew.measure(crew.share(task)); }, [&] { save(false); },
                 [&](const std::string& status) { progress->show(status); },
                 [&] { return static_cast<double>(monotonic_ns() - began_ns) / 1e9; }});
  conductor->run();
  progress.reset();
  save(true);
  crew.share({Task::Type::stop});

  standard_output().write(closing_text(result, overview.application,
                                       std::ranges::all_of(conductor->cases(), &CaseSamples::tried)));
  standard_output().write(fmt::format("Result: {}\n", printable(overview.folder)));
  standard_output().flush();
  if (std::ranges::count(result.variants, "recorded", &Variant::buffers) == 0) {
    note(overview.application
             ? "an application may see more than this; --mode trace reproduces its arrivals, buffers and "
               "caches"
             : "an application may see more than this: its ranks arrive apart, and its caches are colder");
  }
}

}  // namespace

void launch(const Options& options, bool has_threads) {
  const std::int64_t began_ns = monotonic_ns();
  together([&] {
    if (uses_open_mpi_algorithms(options)) require_open_mpi_algorithms();
  });
  Prepared prepared = prepare(options, has_threads);
  Result& result = prepared.overview.result;
  const Cluster cluster = survey_cluster();
  describe_platform(cluster, result);
  const Sync sync = options.sync.value_or(cluster.oversubscribed ? Sync::barrier : Sync::clock);
  result.sync = name_in(sync_names, sync);
  if (cluster.oversubscribed)
    result.warnings.emplace_back(
        "ranks outnumber cores (oversubscribed), so the times are mostly the scheduler's, not the network's");

  Buffers buffers(prepared.plan, prepared.settings);
  CacheSweeper caches(cluster.ranks_on_machine);
  const bool sweeps = std::ranges::any_of(prepared.settings, [](const Setting& setting) {
    return setting.buffers == BufferState::cold || setting.buffers == BufferState::recorded;
  });
  check_memory(cluster, buffers.bytes_needed() + static_cast<double>(sweeps ? caches.bytes_needed() : 0));
  together([&] {
    buffers.allocate();
    if (sweeps) caches.allocate();
  });
  on_root([&] {
    clear_result_folder(prepared.overview.folder);
    for (const std::string& warning : result.warnings) warn(warning);
  });

  CommonClock clock;
  Starter starter(sync, cluster.oversubscribed, clock, caches);
  Runner runner(prepared.plan, prepared.settings, cluster.host_of_rank, buffers, starter, options.seed);
  Crew crew{cluster, clock, runner, Ledger(prepared.plan, prepared.settings.size(), clock)};
  if (is_root()) {
    lead(crew, options, prepared.overview, began_ns);
  } else {
    crew.follow();
  }
}

}  // namespace a2av::replay
