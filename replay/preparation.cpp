#include "replay/preparation.hpp"

#include <set>

#include "analysis/result_folder.hpp"
#include "base/machine.hpp"
#include "replay/casting.hpp"
#include "replay/exchanges/library.hpp"
#include "replay/exchanges/open_mpi.hpp"
#include "replay/overlap.hpp"
#include "replay/probes.hpp"
#include "replay/world.hpp"

namespace a2av::replay {
namespace {

void fill_overview(Overview& overview, const Options& options, Job& job, const Planner& planner) {
  overview.result = planned_result(options, job, overview.programme);
  overview.application = std::move(job.application);
  overview.score = {overview.programme.settings,
                    {},
                    planner.kind_of_call(),
                    planner.epochs(),
                    static_cast<Id>(job.trace.groups.size())};
  std::vector<std::string>& warnings = overview.result.warnings;
  for (const std::string& warning : planner.warnings()) warnings.push_back(warning);
  std::set<std::string> missing;
  for (const CallKind& kind : planner.kinds()) {
    overview.score.weights.push_back(kind.calls.size());
    overview.blocking.push_back(kind.form.mode == Mode::blocking);
    if (available_form(kind.form) != kind.form) {
      missing.insert(fmt::format("this MPI library has no {}, so {} stands in", function_name(kind.form),
                                 function_name(available_form(kind.form))));
    }
  }
  warnings.insert(warnings.end(), missing.begin(), missing.end());
}

/// `casting` is the root's. If it fails, the other ranks get empty messages, and all agree on the failure.
Plan share_plans(std::optional<Casting>& casting, Id staging) {
  Plan plan;
  Failure failure;
  for (Rank rank = 0; is_root() && rank < world_size(); ++rank) {
    std::string bytes;
    try {
      if (rank == 0) plan = casting->plan_for(staging, 0);
      if (rank > 0 && failure.status == 0) bytes = encode_plan(casting->plan_for(staging, rank));
    } catch (const std::exception&) {
      failure = current_failure();
    }
    if (rank > 0) send_bytes(bytes, rank);
  }
  const std::string bytes = is_root() ? "" : receive_bytes(0);
  agree(failure);
  together([&] {
    if (!is_root()) plan = decode_plan(bytes);
  });
  return plan;
}

}  // namespace

Prepared prepare(const Options& options, const Cluster& cluster, bool has_threads) {
  Job job;
  Venue venue{cluster.hosts, cluster.host_of_rank};
  on_root([&] {
    if (!options.output.empty()) check_result_folder(options.output, options.force);
    if (options.fabric) venue.fabric = options.fabric->read();
    job = load_job(options, world_size());
    if (!has_threads && has_overlapping_blocking_calls(job.trace)) {
      job.warnings.emplace_back(
          "this MPI library lacks MPI_THREAD_MULTIPLE, so the threads' calls run one by one");
      job.trace.orders.clear();
    }
  });
  if (options.explain) {
    venue.rates = probe_hosts(cluster.host_of_rank);
    venue.has_open_mpi_algorithms = has_open_mpi_algorithms();
    venue.memory = available_memory();
  }

  Prepared prepared;
  Programme& programme = prepared.overview.programme;
  std::optional<Casting> casting;
  on_root([&] {
    programme = programme_for(options, job, venue);
    fill_overview(prepared.overview, options, job, casting.emplace(job.trace, programme).whole());
  });
  std::array counts{programme.settings.size(), programme.stagings.size()};
  broadcast(counts);
  prepared.settings = programme.settings;
  prepared.settings.resize(counts[0]);
  for (Setting& setting : prepared.settings) broadcast(setting);
  for (Id staging = 0; staging < counts[1]; ++staging)
    prepared.plans.push_back(share_plans(casting, staging));
  return prepared;
}

}  // namespace a2av::replay
