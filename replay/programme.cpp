#include "replay/programme.hpp"

#include <algorithm>
#include <ctime>

#include "base/units.hpp"
#include "replay/exchanges/table.hpp"
#include "replay/experiments.hpp"
#include "trace/kinds.hpp"

namespace a2av::replay {
namespace {

std::vector<std::string> placement_names(const Options& options, const PlacementJob& placing) {
  if (!options.explain || options.placements.size() > 1) return options.placements;
  std::vector<std::string> names = options.placements;
  for (const std::string& policy :
       placing.nodes.size() > 1 ? usable_policies(placing) : std::vector<std::string>()) {
    if (policy != names[0]) names.push_back(policy);
  }
  return names;
}

void add_placements(Programme& programme, const Options& options, const Trace& trace, const Venue& venue) {
  auto network = venue.fabric ? std::optional(Network(*venue.fabric, venue.hosts)) : std::nullopt;
  PlacementJob placing{trace, {}, venue.host_of_process, network ? &*network : nullptr, options.seed};
  if (network) placing.warnings = network->warnings();
  for (const std::string& host : venue.hosts) placing.nodes.push_back({host});
  for (const Id host : venue.host_of_process) ++placing.nodes[host].slots;
  for (const std::string& name : placement_names(options, placing)) {
    const Placement placement = place(existing_placement(name), placing);
    Seating& seating = programme.placements.emplace_back(
        Seating{name, placement.hosts, processes_for(placement, venue.host_of_process), {}});
    if (network || options.explain) seating.loads = loads_of(trace, placement.hosts, placing.network);
    if (network) programme.links.push_back({name, link_loads(*network, seating.loads)});
  }
  programme.warnings = placing.warnings;
}

}  // namespace

Id Programme::add(Id exchange, Id placement, const NamedArrival& arrival, BufferState buffers, Part part) {
  const Staging staging{part, placement};
  const auto id = static_cast<Id>(std::ranges::find(stagings, staging) - stagings.begin());
  if (id == stagings.size()) stagings.push_back(staging);
  settings.push_back({exchange, arrival.arrival, buffers, id});
  variants.push_back({std::string(exchange_table()[exchange].name), placements[placement].name, arrival.name,
                      std::string(name_in(buffer_names, buffers)), std::string(name_in(part_names, part))});
  return static_cast<Id>(variants.size() - 1);
}

Programme programme_for(const Options& options, const Job& job, const Venue& venue) {
  Programme programme;
  add_placements(programme, options, job.trace, venue);
  Options lists = options;
  if (lists.arrivals.empty())
    lists.arrivals = {parse_arrival(job.recorded_arrival ? "recorded" : "together")};
  if (lists.buffers.empty())
    lists.buffers = {job.recorded_buffers ? BufferState::recorded : BufferState::rewritten};
  if (options.explain) {
    add_experiments(programme, lists, job.trace, venue);
    return programme;
  }
  for (const BufferState buffers : lists.buffers) {
    for (const NamedArrival& arrival : lists.arrivals) {
      for (Id placement = 0; placement < programme.placements.size(); ++placement) {
        for (const Id exchange : lists.exchanges) programme.add(exchange, placement, arrival, buffers);
      }
    }
  }
  return programme;
}

Result planned_result(const Options& options, const Job& job, const Programme& programme) {
  Result result = result_for(job.trace, file_name(options.trace));
  result.command = options.command;
  result.date = utc_date(std::time(nullptr));
  result.mode = name_in(mode_names, options.mode);
  result.warnings = job.warnings;
  result.warnings.insert(result.warnings.end(), programme.warnings.begin(), programme.warnings.end());
  result.variants = programme.variants;
  result.explanation = programme.explanation;
  for (const CallKind& kind : kinds_of(job.trace)) {
    for (Id variant = 0; variant < result.variants.size(); ++variant)
      result.cases.push_back({kind.pattern, kind_name(kind), kind.calls.size(), variant});
  }
  return result;
}

void write_links(const std::string& folder, const Programme& programme) {
  if (!programme.links.empty())
    write_file(folder + "/links.csv", [&](Output& output) { write_link_table(output, programme.links); });
}

std::string links_text(const Programme& programme) {
  if (programme.links.empty()) return {};
  const Loads& loads = programme.placements[0].loads;
  return hottest_links_text(programme.links[0]) +
         (loads.most_hops == 0 ? ""
                               : fmt::format("An off-node byte takes {:.2f} hops, and at most {}.\n",
                                             loads.mean_hops, loads.most_hops));
}

}  // namespace a2av::replay
