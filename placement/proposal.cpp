#include "placement/proposal.hpp"

#include <algorithm>

namespace a2av {

Proposal propose(PlacementJob& job, const std::string& policy) {
  std::vector<std::string> names = usable_policies(job);
  if (policy != names[0]) names.erase(names.begin());  // without a launch, it is the same as `packed`
  if (std::ranges::count(names, policy) == 0) names.push_back(policy);
  if (policy == "launched") std::swap(names[0], names[1]);

  Proposal proposal{job.nodes, total_bytes(job.trace), {}};
  for (const std::string& name : names) {
    if (name == policy) proposal.chosen = proposal.predictions.size();
    Placement placement = place(name, job);
    Loads loads = loads_of(job.trace, placement.hosts, job.network);
    if (job.network != nullptr && (name == policy || name == names[0]))
      proposal.links.push_back({name, link_loads(*job.network, loads)});
    proposal.predictions.push_back({name, std::move(placement), std::move(loads)});
  }
  if (job.network != nullptr) proposal.warnings = job.network->warnings();
  proposal.warnings.insert(proposal.warnings.end(), job.warnings.begin(), job.warnings.end());
  return proposal;
}

}  // namespace a2av
