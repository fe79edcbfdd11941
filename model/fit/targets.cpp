#include "model/fit/targets.hpp"

#include <algorithm>
#include <cmath>

namespace a2av::model {
namespace {

/// Of each run, the costliest batches are fitted: so many, as long as their work stays below the second.
constexpr std::size_t max_fitted_batches = 12;
constexpr double usual_fitted_work = 3e6;
/// An input's figures err together, so they count as no more than this many independent ones.
constexpr double most_independent_figures = 8;

constexpr Figure longest_time = [](const ObservedCall& call) { return call.times.time; };
constexpr Figure mean_time = [](const ObservedCall& call) { return call.times.mean; };
constexpr Figure shortest_time = [](const ObservedCall& call) { return call.shortest; };
constexpr Figure transfer_time = [](const ObservedCall& call) { return call.times.transfer; };

/// With the medians over all the batches that it stands for.
FittedBatch fitted_batch(const FitInput& input, const ObservedRun& run, std::span<const Batch* const> alike) {
  FittedBatch fitted{&input, &run.scenario, &run.scenario.batches()[alike[0]->like]};
  for (Id call = 0; call < fitted.batch->own; ++call) {
    const auto usual = [&](Figure figure) {
      std::vector<double> seconds;
      for (const Batch* batch : alike) seconds.push_back(figure(run.kinds[batch->kinds[call]]));
      return median(std::move(seconds));
    };
    double calls = 0;
    for (const Batch* batch : alike)
      calls += static_cast<double>(input.kinds[batch->kinds[call]].calls.size());
    // The transfer has no waiting in it. Without that, the ranks' spread tells waiting from moving bytes.
    const bool has_transfer = usual(transfer_time) > 0;
    const double seconds = calls * usual(has_transfer ? transfer_time : longest_time);
    if (!(seconds > 0)) continue;
    fitted.seconds += seconds;
    const double weight = input.of_replay ? 1 : std::sqrt(seconds);
    fitted.targets.push_back({call, has_transfer ? transfer_time : longest_time, seconds / calls, weight});
    for (const Figure figure : {mean_time, shortest_time}) {
      if (!has_transfer && usual(figure) > 0)
        fitted.targets.push_back({call, figure, usual(figure), weight / 4});
    }
  }
  return fitted;
}

}  // namespace

std::vector<FittedBatch> fitted_batches(const FitInput& input) {
  std::vector<FittedBatch> chosen;
  for (const ObservedRun& run : input.runs) {
    std::map<Id, std::vector<const Batch*>> alike;
    for (const Batch& batch : run.scenario.batches()) alike[batch.like].push_back(&batch);
    std::vector<FittedBatch> batches;
    for (const auto& [like, members] : alike) batches.push_back(fitted_batch(input, run, members));
    std::erase_if(batches, [](const FittedBatch& batch) { return batch.targets.empty(); });
    std::ranges::stable_sort(batches, std::greater(), &FittedBatch::seconds);
    double work = 0;
    for (std::size_t index = 0;
         index < std::min(batches.size(), max_fitted_batches) && work < usual_fitted_work; ++index) {
      // A replay's cheap cases tell of the latencies, so they take turns with the costly ones.
      const std::size_t place = !input.of_replay ? index
                                : index % 2 == 0 ? index / 2
                                                 : batches.size() - 1 - index / 2;
      work += run.scenario.work(*chosen.emplace_back(batches[place]).batch, {});
    }
  }

  double all = 0;
  double figures = 0;
  for (const FittedBatch& batch : chosen) {
    for (const Target& target : batch.targets) {
      all += target.weight;
      ++figures;
    }
  }
  const double counted = input.of_replay ? figures : std::min(figures, most_independent_figures);
  for (FittedBatch& batch : chosen) {
    for (Target& target : batch.targets) target.weight *= counted / all;
  }
  return chosen;
}

}  // namespace a2av::model
