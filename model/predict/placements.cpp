#include "model/predict/placements.hpp"

#include <set>

#include "analysis/experiments/flags.hpp"
#include "model/predict/rest.hpp"

namespace a2av::model {

void add_times(Proposal& proposal, const Trace& trace, const Wiring& wiring, const ParameterSets& platform) {
  constexpr double max_work = 2e8;
  const std::vector<CallKind> kinds = kinds_of(trace);
  const auto scenario = [&](const PolicyLoads& policy, Id exchange) {
    return Scenario(trace, kinds,
                    {policy.placement.hosts, &wiring, exchange, {Arrival::Kind::recorded}, true, true});
  };
  const auto rest = proposal.all_bytes
                        ? std::make_optional<RestModel>(trace, platform.best.library.collectives)
                        : std::nullopt;
  const PolicyLoads& first = proposal.predictions[0];
  const double work = static_cast<double>(proposal.predictions.size()) *
                      (2 * scenario(first, 0).least_work(platform.best.library) +
                       (rest ? rest->work(first.placement.hosts, wiring, platform.best.library) : 0));
  if (work > max_work) {
    proposal.warnings.emplace_back(
        "the calls are too large to predict their times here; `a2av simulate --placement` does that");
    return;
  }
  proposal.platform = fmt::format("{}; {}", platform.name, library_text(platform.best.library));
  ParameterSets used = affordable(platform, work);
  used.error = platform.error_on(std::set(first.placement.hosts.begin(), first.placement.hosts.end()).size());
  std::array<std::vector<double>, 3> of_first;
  for (PolicyLoads& policy : proposal.predictions) {
    const ParameterSets own =
        policy.placement.hosts == first.placement.hosts ? used : with_unknown_sockets(used);
    const auto total_from = [&](std::size_t figure, const std::vector<double>& totals) {
      if (&policy == &first) of_first[figure] = totals;
      return PredictedTotal{range_of(totals, used.error), ratio_range(totals, of_first[figure], used.error)};
    };
    const std::vector<double> calls = predict(scenario(policy, 0), own).totals;
    policy.as_it_is = total_from(0, calls);
    policy.all_at_once = total_from(1, predict(scenario(policy, parse_exchange("sparse")), own).totals);
    if (!rest) continue;
    std::vector<double> together = rest->totals(policy.placement.hosts, wiring, own);
    for (std::size_t set = 0; set < together.size() && !trace.rest->stands_in; ++set)
      together[set] += calls[set];
    policy.with_rest = total_from(2, together);
  }
}

}  // namespace a2av::model
