#include "tools/cli/rescaling.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/units.hpp"
#include "core/trace/traffic.hpp"
#include "generators/transforms/destinations.hpp"

namespace a2av::cli {

Trace rescaled_with_note(const Trace& trace, const Rescaling& rescaling, bool keep_shares) {
  Trace variant = rescaled(trace, rescaling);
  std::vector<Rank> on_host(trace.hosts.size() + 1);
  for (const HostId host : recorded_hosts(trace)) ++on_host[number_of(host)];
  const Rank per_node = std::ranges::max(on_host);
  std::vector<HostId> hosts;
  for (Rank rank = 0; per_node > 0 && rank < variant.ranks; ++rank) hosts.push_back(HostId{rank / per_node});
  if (keep_shares) restore_shares(variant, hosts, trace);
  const ShareChange change = share_change(trace, variant, hosts);
  note(fmt::format("{}{}{}", change.text, hosts.empty() ? "" : " on nodes of " + count_of(per_node, "rank"),
                   change.notable && !keep_shares ? ". --keep-shares keeps them" : ""));
  return variant;
}

}  // namespace a2av::cli
