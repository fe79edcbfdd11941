#include "core/placement/policies/policies.hpp"

#include <algorithm>
#include <deque>

#include "core/base/files.hpp"
#include "core/base/random.hpp"
#include "core/base/units.hpp"
#include "core/placement/launcher_files.hpp"
#include "core/trace/file/trace_file.hpp"
#include "core/trace/rest_patterns.hpp"
#include "core/trace/traffic.hpp"

namespace a2av {
namespace {

Placement place_launched(PlacementProblem& problem) { return with_slots(problem.launched); }

Placement place_packed(PlacementProblem& problem) {
  return with_slots(packed_hosts(problem.nodes, problem.trace.ranks));
}

Placement place_spread(PlacementProblem& problem) {
  std::deque<std::pair<Id, Rank>> open;
  for (Id node = 0; node < problem.nodes.size(); ++node) open.emplace_back(node, problem.nodes[node].slots);
  std::vector<HostId> hosts;
  for (; hosts.size() < problem.trace.ranks; open.pop_front()) {
    const auto [node, free] = open.front();
    hosts.push_back(HostId{node});
    if (free > 1) open.emplace_back(node, free - 1);
  }
  return with_slots(std::move(hosts));
}

Placement place_random(PlacementProblem& problem) {
  std::vector<HostId> slots = packed_hosts(problem.nodes, max_ranks);
  Random random(problem.seed);
  random.shuffle(slots);
  slots.resize(problem.trace.ranks);
  std::vector<std::uint64_t> order(slots.size());
  for (std::uint64_t& key : order) key = random.below(UINT32_MAX);
  return with_slots(std::move(slots), order);
}

NamedPlacement recorded_in(const Trace& trace) {
  if (!has_nodes(trace)) fail("the trace does not say on which hosts its ranks ran");
  return {trace.hosts, recorded_hosts(trace)};
}

Placement place_recorded(PlacementProblem& problem) try {
  bool by_name = false;
  return on_nodes(recorded_in(problem.trace), problem.nodes, by_name);
} catch (const Error& error) {
  fail("the recorded placement cannot be used: {}", error.what());
}

Placement place_from_file(const std::string& path, PlacementProblem& problem) {
  const Rank ranks = problem.trace.ranks;
  const bool is_trace = path.ends_with(".a2av");
  const NamedPlacement named = is_trace ? recorded_in(read_stored_trace(path))
                                        : parse_launcher_file(read_text(path), path, ranks, problem.nodes);
  if (named.hosts.size() != ranks)
    fail("{} has {}, not {}", path, count_of(named.hosts.size(), "rank"), ranks);
  try {
    bool by_name = false;
    Placement placement = on_nodes(named, problem.nodes, by_name);
    if (!by_name && !is_trace)
      problem.warnings.push_back(
          fmt::format("{} names hosts that are not among these, so its hosts stand for these in turn", path));
    return placement;
  } catch (const Error& error) {
    fail("{} cannot be used: {}", path, error.what());
  }
}

const PolicyRow* policy_named(std::string_view name) {
  const auto row = std::ranges::find(policy_table(), name, &PolicyRow::name);
  return row == policy_table().end() ? nullptr : &*row;
}

}  // namespace

std::span<const PolicyRow> policy_table() {
  static constexpr auto table = std::to_array<PolicyRow>({
      {"launched", "as the launcher puts them", place_launched},
      {"packed", "fill each node in turn", place_packed},
      {"spread", "round-robin over the nodes", place_spread},
      {"random", "shuffled, by --seed", place_random},
      {"recorded", "as in the captured run", place_recorded},
      {"balanced", "even out the larger of what each node's ranks send and receive", place_balanced},
      {"optimised", "lower the load on the busiest node and link, pattern by pattern", place_optimised},
  });
  return table;
}

std::string policies_text() {
  std::string text;
  for (const PolicyRow& row : policy_table()) text += fmt::format("\n  {:<15}{}", row.name, row.description);
  return text +
         fmt::format("\n  {:<15}{}", "FILE", "an Open MPI, Slurm or Cray file, or another trace's hosts");
}

std::string placement_name(std::string_view text) {
  std::string name = lowercase(trim(text));
  if (name == "optimized") name = "optimised";
  return policy_named(name) != nullptr ? name : std::string(trim(text));
}

std::string existing_placement(std::string_view text) {
  std::string name = placement_name(text);
  if (policy_named(name) == nullptr && !path_exists(name))
    fail_usage("{} is neither a file nor one of: {}", excerpt(name), names_of(policy_table()));
  return name;
}

Placement place(const std::string& name, PlacementProblem& problem) {
  const PolicyRow* row = policy_named(name);
  if (row == nullptr) return place_from_file(name, problem);
  if (!has_rest_traffic(problem.trace) || (row->place != place_balanced && row->place != place_optimised))
    return row->place(problem);
  const Trace all = all_traffic(problem.trace);
  PlacementProblem whole{all, problem.nodes, problem.launched, problem.network, problem.seed};
  Placement placement = row->place(whole);
  problem.warnings.insert(problem.warnings.end(), whole.warnings.begin(), whole.warnings.end());
  return placement;
}

std::vector<std::string> usable_policies(const PlacementProblem& problem) {
  std::vector<std::string> names;
  for (const PolicyRow& row : policy_table()) names.emplace_back(row.name);
  try {
    PlacementProblem trial = problem;
    place_recorded(trial);
  } catch (const Error&) {
    std::erase(names, "recorded");
  }
  return names;
}

}  // namespace a2av
