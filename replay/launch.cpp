#include "replay/launch.hpp"

#include <algorithm>
#include <deque>

#include "base/files.hpp"
#include "base/progress.hpp"
#include "replay/exchanges/open_mpi.hpp"
#include "replay/findings.hpp"
#include "replay/ledger.hpp"
#include "replay/preparation.hpp"

namespace a2av::replay {
namespace {

/// The ranks at work. Rank 0 gives each task to all, and takes part in it like the others.
struct Crew {
  const Cluster& cluster;
  CommonClock& clock;
  std::span<const Setting> settings;
  std::deque<Runner>& runners;  ///< per staging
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
    Runner& runner = runners[settings[task.setting].staging];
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
      ResultDetail detail{fill_cases(*conductor, overview.programme, overview.blocking, result),
                          std::move(ranks)};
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
  standard_output().write(
      fmt::format("{}Result: {}\n", links_text(overview.programme), printable(overview.folder)));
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
  const Cluster cluster = survey_cluster();
  Prepared prepared = prepare(options, cluster, has_threads);
  Result& result = prepared.overview.result;
  describe_platform(cluster, result);
  const Sync sync = options.sync.value_or(cluster.oversubscribed ? Sync::barrier : Sync::clock);
  result.sync = name_in(sync_names, sync);
  if (cluster.oversubscribed)
    result.warnings.emplace_back(
        "ranks outnumber cores (oversubscribed), so the times are mostly the scheduler's, not the network's");

  Buffers buffers(prepared.plans, prepared.settings);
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
    prepared.overview.folder = claim_result_folder(options);
    result.label = options.label.empty() ? file_name(prepared.overview.folder) : options.label;
    clear_result_folder(prepared.overview.folder);
    write_links(prepared.overview.folder, prepared.overview.programme);
    for (const std::string& warning : result.warnings) warn(warning);
  });

  CommonClock clock;
  Starter starter(sync, cluster.oversubscribed, clock, caches);
  std::deque<Runner> runners;
  for (const Plan& plan : prepared.plans)
    runners.emplace_back(plan, prepared.settings, cluster.host_of_rank, buffers, starter, options.seed);
  Crew crew{cluster, clock, prepared.settings, runners, Ledger(prepared.plans, prepared.settings, clock)};
  if (is_root()) {
    lead(crew, options, prepared.overview, began_ns);
  } else {
    crew.follow();
  }
}

}  // namespace a2av::replay
