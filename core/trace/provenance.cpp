#include "core/trace/provenance.hpp"

#include <set>

#include "core/base/text.hpp"

namespace a2av {

bool shared_cores(const Trace& trace) {
  constexpr std::int64_t least_part_of_run = 10;
  constexpr std::int64_t least_queued_ns = 10'000'000;  // a launcher's own work takes less
  // Where it was not measured, the ranks of a host outnumber its CPUs.
  std::map<HostId, std::pair<std::size_t, std::set<std::string>>> unmeasured;
  for (const Process& process : trace.processes) {
    if (process.queued_ns >= std::max(process.run_ns / least_part_of_run, least_queued_ns)) return true;
    if (process.queued_ns || process.cpus.empty() || process.run_ns == 0) continue;
    ++unmeasured[process.host].first;
    unmeasured[process.host].second.insert(process.cpus);
  }
  return std::ranges::any_of(unmeasured, [](const auto& host) {
    std::set<std::uint32_t> cpus;
    for (const std::string& list : host.second.second)
      std::ranges::copy(parse_ranges(list, 1 << 16), std::inserter(cpus, cpus.end()));
    return cpus.size() < host.second.first;
  });
}

}  // namespace a2av
