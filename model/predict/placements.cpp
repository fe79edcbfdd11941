#include "model/predict/placements.hpp"

#include "experiments/flags.hpp"
#include "model/predict/prediction.hpp"

namespace a2av::model {

void add_times(Proposal& proposal, const Trace& trace, const Wiring& wiring, const PlatformModel& platform) {
  constexpr double max_work = 2e8;
  const std::vector<CallKind> kinds = kinds_of(trace);
  const auto scenario = [&](const PolicyLoads& policy, Id exchange) {
    return Scenario(trace, kinds,
                    {policy.placement.hosts, &wiring, exchange, {Arrival::Kind::recorded}, true, true});
  };
  const double work = 2 * static_cast<double>(proposal.predictions.size()) *
                      scenario(proposal.predictions[0], 0).least_work(platform.best.library);
  if (work > max_work) {
    proposal.warnings.emplace_back(
        "the calls are too large to predict their times here; `a2av simulate --placement` does that");
    return;
  }
  proposal.platform = fmt::format("{}; {}", platform.name, library_text(platform.best.library));
  const PlatformModel used = affordable(platform, work);
  for (const Id exchange : {Id{0}, parse_exchange("sparse")}) {
    std::vector<std::vector<double>> totals;
    for (PolicyLoads& policy : proposal.predictions) {
      const bool as_first = policy.placement.hosts == proposal.predictions[0].placement.hosts;
      totals.push_back(predict(scenario(policy, exchange), as_first ? used : reseated(used)).totals);
      PredictedTotal& total = exchange == 0 ? policy.as_it_is : policy.all_at_once;
      total.seconds = range_of(totals.back(), used);
      total.ratio = ratio_range(totals.back(), totals[0], used);
    }
  }
}

}  // namespace a2av::model
