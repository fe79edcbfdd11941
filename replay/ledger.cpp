#include "replay/ledger.hpp"

#include "replay/rank_figures.hpp"

namespace a2av::replay {
namespace {

double seconds(std::int64_t nanoseconds) { return static_cast<double>(nanoseconds) / 1e9; }

/// Reduced with MPI_MAX.
struct Latest {
  std::int64_t enter_ns = INT64_MIN;
  std::int64_t exit_ns = INT64_MIN;
  std::int64_t duration_ns = 0;
  std::int64_t missed = 0;
};

/// Reduced with MPI_SUM.
struct Sums {
  double duration = 0;
  double wait = 0;
  double ranks = 0;
};

}  // namespace

Ledger::Ledger(std::span<const Plan> plans, std::span<const Setting> settings, const CommonClock& clock)
    : plans_(plans), settings_(settings), clock_(clock) {
  for (const Setting& setting : settings) own_.emplace_back(plans[setting.staging].kinds.size());
}

void Ledger::keep(const Task& task, const OwnTiming& timing, double wait) {
  OwnSamples& own = own_[task.setting][timing.kind];
  if (own.only_trials && !task.trial) own = {{}, {}, false};
  own.time.push_back(static_cast<float>(seconds(timing.span.exit_ns - timing.span.enter_ns)));
  own.wait.push_back(static_cast<float>(wait));
}

std::vector<Measured> Ledger::combine(const Task& task, std::span<const OwnTiming> timings) {
  const auto on_common_clock = [&](Span span) {
    const std::int64_t enter_ns = clock_.common_ns(span.enter_ns);
    return Span{enter_ns, enter_ns + (span.exit_ns - span.enter_ns)};
  };
  std::vector<Latest> latest(task.count);
  for (const OwnTiming& timing : timings) {
    const Span span = on_common_clock(timing.span);
    latest[timing.index] = {span.enter_ns, span.exit_ns, span.exit_ns - span.enter_ns, timing.missed ? 1 : 0};
  }
  MPI_Allreduce(MPI_IN_PLACE, latest.data(), static_cast<int>(4 * task.count), MPI_INT64_T, MPI_MAX,
                MPI_COMM_WORLD);

  std::vector<Sums> own(task.count);
  for (const OwnTiming& timing : timings) {
    const Span span = on_common_clock(timing.span);
    own[timing.index] = {seconds(span.exit_ns - span.enter_ns),
                         seconds(wait_ns(span, latest[timing.index].enter_ns)), 1};
    if (latest[timing.index].missed == 0) keep(task, timing, own[timing.index].wait);
  }
  std::vector<Sums> sums(is_root() ? task.count : 0);
  MPI_Reduce(own.data(), sums.data(), static_cast<int>(3 * task.count), MPI_DOUBLE, MPI_SUM, 0,
             MPI_COMM_WORLD);

  std::vector<Measured> measured;
  for (std::size_t i = 0; i < sums.size(); ++i) {
    measured.push_back({{seconds(latest[i].duration_ns), sums[i].duration / sums[i].ranks,
                         sums[i].wait / sums[i].ranks, seconds(latest[i].exit_ns - latest[i].enter_ns)},
                        latest[i].missed != 0});
  }
  return measured;
}

std::vector<RankFigures> Ledger::gather_ranks(std::span<const Id> host_of_rank) const {
  const std::size_t settings = settings_.size();
  std::vector<RankFigures> figures;
  for (Id setting = 0; setting < settings; ++setting) {
    std::vector<CallTimes> medians;
    for (const OwnSamples& own : own_[setting])
      medians.push_back(
          {median({own.time.begin(), own.time.end()}), unknown, median({own.wait.begin(), own.wait.end()})});
    figures.push_back(figures_of(plans_[settings_[setting].staging], world_rank(), host_of_rank, medians));
  }
  std::vector<RankFigures> gathered(is_root() ? settings * world_size() : 0);
  const auto bytes = static_cast<int>(settings * sizeof(RankFigures));
  MPI_Gather(figures.data(), bytes, MPI_BYTE, gathered.data(), bytes, MPI_BYTE, 0, MPI_COMM_WORLD);
  std::vector<RankFigures> by_rank(gathered.size());
  for (std::size_t row = 0; row < gathered.size(); ++row)
    by_rank[gathered[row].rank * settings + row % settings] = gathered[row];
  return by_rank;
}

}  // namespace a2av::replay
