#include "core/placement/policies/proposal.hpp"

#include <algorithm>

#include "core/trace/rest_patterns.hpp"

namespace a2av {

Proposal propose(PlacementProblem& problem, const std::string& policy) {
  std::vector<std::string> names = usable_policies(problem);
  if (policy != names[0]) names.erase(names.begin());  // without a launch, it is the same as `packed`
  if (std::ranges::count(names, policy) == 0) names.push_back(policy);
  if (policy == "launched") std::swap(names[0], names[1]);

  Proposal proposal{problem.nodes, total_bytes(problem.trace), {}};
  const auto all = has_rest_traffic(problem.trace) ? std::optional(all_traffic(problem.trace)) : std::nullopt;
  if (all) proposal.all_bytes = total_bytes(*all);
  for (const std::string& name : names) {
    if (name == policy) proposal.chosen = proposal.predictions.size();
    Placement placement = place(name, problem);
    Loads loads = loads_of(problem.trace, placement.hosts, problem.network);
    if (problem.network != nullptr && (name == policy || name == names[0]))
      proposal.links.push_back({name, link_loads(*problem.network, loads)});
    PolicyLoads& own =
        proposal.predictions.emplace_back(PolicyLoads{name, std::move(placement), std::move(loads)});
    if (all) own.all_loads = loads_of(*all, own.placement.hosts, problem.network);
  }
  if (problem.network != nullptr) proposal.warnings = problem.network->warnings();
  proposal.warnings.insert(proposal.warnings.end(), problem.warnings.begin(), problem.warnings.end());
  return proposal;
}

}  // namespace a2av
