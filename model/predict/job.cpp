#include "model/predict/job.hpp"

#include <numeric>

#include "analysis/profile/breakdown.hpp"
#include "analysis/statistics/estimates.hpp"
#include "core/base/parallel.hpp"

namespace a2av::model {
namespace {

/// That are held at once, and that all predictions together run through.
constexpr double most_held_steps = 12e6;
constexpr double most_run_steps = 2e8;
constexpr std::size_t least_sets = 3;

/// Over the whole run. It is not known how many are under way at once.
std::vector<Reach> reaches_of(const Rest& rest, const Setting& setting) {
  std::vector<std::pair<Rank, Rank>> pairs;
  for (const RestMessages& each : rest.messages) pairs.emplace_back(each.src, each.dst);
  std::ranges::sort(pairs);
  pairs.erase(std::unique(pairs.begin(), pairs.end()), pairs.end());
  const auto host_of = [&](Rank rank) { return number_of(setting.host_of_rank[rank]); };
  ReachCounter counter(setting.wiring->hosts);
  std::vector<double> partners(setting.host_of_rank.size());
  for (const auto& [from, to] : pairs) {
    counter.add_message(host_of(from), host_of(to));
    partners[from] += host_of(from) == host_of(to) ? 0 : 1;
  }
  for (Rank rank = 0; rank < partners.size(); ++rank) counter.add_rank(host_of(rank), partners[rank], 1);
  return counter.finish();
}

}  // namespace

JobModel::JobModel(const Trace& trace, std::span<const CallKind> kinds, Collectives rules)
    : trace_(trace),
      timeline_(*trace.timings.timeline),
      rest_(trace, rules),
      kind_of_call_(trace.calls.size()) {
  for (Id kind = 0; kind < kinds.size(); ++kind) {
    for (const Id call : kinds[kind].calls) kind_of_call_[call] = kind;
  }
  std::map<Group, Id> groups;
  for (Id id = 0; const Group& group : trace.rest->groups) groups.emplace(group, id++);
  for (const Group& group : timeline_.communicators)
    group_of_communicator_.push_back(groups.contains(group) ? groups.at(group) : no_id);
  link_excerpts();
  computing_.assign(trace.ranks, std::vector<float>(timeline_.sites.size() + 1));
  for (Rank rank = 0; rank < trace.ranks; ++rank) {
    std::vector<double> sums(timeline_.sites.size() + 1);
    for (const Part& part : parts_) {
      for (const Step& step : part.linked.ranks[rank].steps)
        sums[std::min<std::size_t>(step.site, sums.size() - 1)] += static_cast<double>(step.computing_ns);
      steps_ += static_cast<double>(part.linked.ranks[rank].steps.size());
    }
    std::ranges::transform(sums, computing_[rank].begin(),
                           [](double sum) { return static_cast<float>(sum); });
  }
}

/// The first, and as many of the others as can be held.
void JobModel::link_excerpts() {
  const std::vector<Excerpt>& all = timeline_.excerpts;
  const auto stride =
      static_cast<std::size_t>(std::clamp(std::ceil(static_cast<double>(timeline_.calls) / most_held_steps),
                                          1.0, std::max(1.0, static_cast<double>(all.size()) / 4)));
  for (std::size_t id = 0; id < all.size(); id += id == 0 ? (stride + 1) / 2 : stride) {
    parts_.push_back({link_steps(trace_, all[id])});
    detach_buffered_sends(parts_.back().linked);
    share_of_run_ +=
        static_cast<double>(all[id].end_ns - all[id].begin_ns) / static_cast<double>(timeline_.run_ns);
  }
  const double first = static_cast<double>(all[0].end_ns) / 1e9;
  for (Part& part : parts_) {
    part.stands_for = &part == parts_.data() ? first
                                             : (static_cast<double>(timeline_.run_ns) / 1e9 - first) /
                                                   static_cast<double>(parts_.size() - 1);
  }
}

std::vector<std::vector<float>> JobModel::ratios_for(Computing computing) const {
  const std::size_t sites = timeline_.sites.size() + 1;
  std::vector ratios(trace_.ranks, std::vector(sites, static_cast<float>(computing.ratio)));
  for (std::size_t site = 0; computing.evened && site < sites; ++site) {
    double sum = 0;
    double ranks = 0;
    for (const std::vector<float>& own : computing_) {
      sum += own[site];
      ranks += own[site] > 0 ? 1 : 0;
    }
    for (Rank rank = 0; rank < trace_.ranks; ++rank) {
      if (computing_[rank][site] > 0)
        ratios[rank][site] *= static_cast<float>(sum / ranks / computing_[rank][site]);
    }
  }
  return ratios;
}

/// A rank's steps in an excerpt give its pace in all that the excerpt stands for.
std::vector<SimulatedRank> JobModel::run(const JobSetting& setting, const Parameters& parameters) const {
  if (timeline_.excerpts.size() == 1) return run_steps(parts_[0].linked, setting, parameters);
  std::vector<SimulatedRank> all(trace_.ranks);
  for (const auto& [linked, stands_for] : parts_) {
    for (Rank rank = 0; const auto& [seconds, in_mpi] : run_steps(linked, setting, parameters)) {
      const std::vector<Step>& steps = linked.ranks[rank].steps;
      const double recorded =
          steps.empty() ? 0 : static_cast<double>(steps.back().exit_ns - beginning_ns(steps)) / 1e9;
      const double times = recorded > 0 ? stands_for / recorded : 0;
      all[rank].seconds += times * seconds;
      for (std::size_t part = 0; part < played_parts; ++part) all[rank].in_mpi[part] += times * in_mpi[part];
      ++rank;
    }
  }
  return all;
}

JobPrediction JobModel::predict(const Setting& setting, const ParameterSets& platform,
                                const Prediction& calls, Computing computing, std::size_t runs) const {
  const auto affordable_sets =
      static_cast<std::size_t>(most_run_steps / (1 + steps_) / static_cast<double>(runs));
  ParameterSets used =
      affordable(platform, rest_.work(setting.host_of_rank, *setting.wiring, platform.best.library));
  used.alternatives.resize(std::min(used.alternatives.size(), std::max(affordable_sets, least_sets) - 1));
  const auto of_rest = rest_.seconds(setting.host_of_rank, *setting.wiring, used);
  const std::vector<std::vector<float>> ratios = ratios_for(computing);
  const std::vector<Reach> reaches = reaches_of(*trace_.rest, setting);
  JobPrediction prediction{std::vector<double>(of_rest.size())};
  double in_mpi = 0;
  in_parallel(of_rest.size(), [&](std::size_t set) {
    const auto seconds_of = [&](const Step& step) {
      if (step.kind.action == Action::call) return calls.sets[set][kind_of_call_[step.subject]].transfer;
      const Id id = rest_.step_of(step.function, group_of_communicator_[step.subject], step.bytes);
      return id == no_id ? 0 : of_rest[set][id];
    };
    const std::vector<SimulatedRank> ranks =
        run({setting.host_of_rank, setting.wiring, reaches, ratios, seconds_of},
            set == 0 ? used.best : used.alternatives[set - 1]);
    const SimulatedRank& slowest = *std::ranges::max_element(ranks, {}, &SimulatedRank::seconds);
    prediction.runs[set] = slowest.seconds;
    if (set > 0) return;
    in_mpi = std::accumulate(slowest.in_mpi.begin(), slowest.in_mpi.end(), 0.0);
    for (const SimulatedRank& rank : ranks) {
      in_mpi = std::min(in_mpi, std::accumulate(rank.in_mpi.begin(), rank.in_mpi.end(), 0.0));
      for (std::size_t part = 0; part < played_parts; ++part)
        prediction.in_mpi[part] += rank.in_mpi[part] / trace_.ranks;
    }
  });
  // The model's error is that of the time in MPI, on the rank that waits least.
  const auto [least, most] = std::ranges::minmax(prediction.runs);
  prediction.seconds = {prediction.runs[0],
                        one_run(std::max(0.0, least - in_mpi * used.error / (1 + used.error))).low,
                        one_run(most + in_mpi * used.error).high};
  return prediction;
}

}  // namespace a2av::model
