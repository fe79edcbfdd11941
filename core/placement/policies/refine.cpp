#include "core/placement/policies/refine.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/random.hpp"
#include "core/trace/traffic.hpp"

namespace a2av {
namespace {

/// The lighter patterns are added up and count as one.
constexpr Id max_layers = 16;
constexpr int stages = 24;
/// In all stages together: how many swaps are tried per rank, and how many loads they may touch.
constexpr double swaps_per_rank = 4000;
constexpr double max_touches = 1.2e8;

/// A message of a rank, with its pattern's weight.
struct Edge {
  Rank peer = 0;
  std::uint16_t layer = 0;
  bool sends = false;
  double bytes = 0;
};

std::vector<std::vector<Edge>> edges_of(const Trace& trace) {
  const auto weights = weights_of(trace);
  const std::vector<Id> heaviest = heaviest_first(trace);
  std::vector<std::vector<Cell>> layers(std::min<std::size_t>(heaviest.size(), max_layers));
  for (std::size_t i = 0; i < heaviest.size(); ++i) {
    const Pattern& pattern = trace.patterns[heaviest[i]];
    const Group& ranks = trace.group_of(pattern);
    for (const auto& [src, dst, bytes] : pattern.cells) {
      if (src != dst)
        layers[std::min(i, layers.size() - 1)].push_back(
            {ranks[src], ranks[dst], bytes * weights[heaviest[i]]});
    }
  }
  std::vector<std::vector<Edge>> edges(trace.ranks);
  const auto scale = static_cast<double>(total_bytes(trace));
  for (std::size_t i = 0; i < layers.size(); ++i) {
    const auto layer = static_cast<std::uint16_t>(i);
    normalise(layers[i]);
    for (const auto& [src, dst, bytes] : std::exchange(layers[i], {})) {
      edges[src].push_back({dst, layer, true, static_cast<double>(bytes) / scale});
      edges[dst].push_back({src, layer, false, static_cast<double>(bytes) / scale});
    }
  }
  return edges;
}

/// The loads of each layer on some resources. Its cost is the sum of the layers' norms: unlike a maximum, a
/// norm also falls when the second busiest is relieved.
class Pressure {
 public:
  Pressure(std::size_t layers, std::size_t resources)
      : resources_(resources),
        loads_(layers * resources),
        changes_(loads_.size()),
        sums_(layers),
        next_sums_(layers) {}

  void change(std::size_t layer, std::size_t resource, double bytes) {
    const std::size_t at = layer * resources_ + resource;
    if (changes_[at] == 0) changed_.push_back({at, layer});
    changes_[at] += bytes;
  }

  /// What the changes so far would add to the cost. They are then dropped, unless `accept` follows.
  double rise() {
    next_sums_ = sums_;
    next_loads_.clear();
    for (const auto& [at, layer] : changed_) {
      if (changes_[at] == 0) continue;
      const double load = loads_[at] + std::exchange(changes_[at], 0);
      next_sums_[layer] += power(load) - power(loads_[at]);
      next_loads_.emplace_back(at, load);
    }
    changed_.clear();
    double rise = 0;
    for (std::size_t layer = 0; layer < sums_.size(); ++layer) {
      if (next_sums_[layer] != sums_[layer]) rise += root(next_sums_[layer]) - root(sums_[layer]);
    }
    return rise;
  }

  void accept() {
    sums_ = next_sums_;
    for (const auto& [at, load] : next_loads_) loads_[at] = load;
  }

  /// Takes the norm of order 2^`squarings` from now on, clears rounding errors, and returns the sum of the
  /// layers' maxima.
  double restart(int squarings) {
    squarings_ = squarings;
    double busiest = 0;
    for (std::size_t layer = 0; layer < sums_.size() && resources_ > 0; ++layer) {
      const auto own = std::span(loads_).subspan(layer * resources_, resources_);
      sums_[layer] = 0;
      for (const double load : own) sums_[layer] += power(load);
      busiest += std::ranges::max(own);
    }
    return busiest;
  }

 private:
  [[nodiscard]] double power(double value) const {
    for (int i = 0; i < squarings_; ++i) value *= value;
    return value;
  }
  [[nodiscard]] double root(double value) const {
    for (int i = 0; i < squarings_; ++i) value = std::sqrt(std::max(value, 0.0));
    return value;
  }

  std::size_t resources_;
  int squarings_ = 1;
  std::vector<double> loads_;
  std::vector<double> changes_;
  std::vector<std::pair<std::size_t, std::size_t>> changed_;
  std::vector<std::pair<std::size_t, double>> next_loads_;
  std::vector<double> sums_;
  std::vector<double> next_sums_;
};

class Annealer {
 public:
  Annealer(const PlacementProblem& problem, std::vector<HostId> hosts)
      : problem_(problem),
        edges_(edges_of(problem.trace)),
        hosts_(std::move(hosts)),
        members_(problem.nodes.size()),
        nodes_(std::min<std::size_t>(problem.trace.patterns.size(), max_layers), 2 * problem.nodes.size()),
        links_(std::min<std::size_t>(problem.trace.patterns.size(), max_layers),
               problem.network == nullptr ? 0 : 2 * problem.network->fabric().links.size()),
        random_(problem.seed) {
    for (Rank rank = 0; rank < hosts_.size(); ++rank) {
      members_[node_of(rank)].push_back(rank);
      if (!edges_[rank].empty()) active_.push_back(rank);
      for (const Edge& edge : edges_[rank]) {
        if (edge.sends) carry(edge, node_of(rank), node_of(edge.peer), edge.bytes);
      }
    }
    rise();
    accept();
  }

  std::vector<HostId> run() {
    std::vector<HostId> best = hosts_;
    double least = restart(0);
    const double swaps = swaps_per_rank * static_cast<double>(active_.size()) / stages;
    // About what one rank adds to the busiest load, and a thousandth of that at the end.
    double temperature = 0.5 * least / static_cast<double>(std::max<std::size_t>(active_.size(), 1));
    for (int stage = 0; stage < stages && least > 1e-12; ++stage, temperature *= 0.75) {
      touches_ = -effort();
      double tried = 0;
      for (; tried < swaps && touches_ + effort() < max_touches / stages; ++tried) try_swap(temperature);
      // With too little time to cool down again, heat would only spoil the start.
      if (stage == 0 && tried < swaps / 20) temperature /= 100;
      if (const double cost = restart(stage + 1); cost < least) {
        least = cost;
        best = hosts_;
      }
    }
    return best;
  }

 private:
  [[nodiscard]] Id node_of(Rank rank) const { return number_of(hosts_[rank]); }
  [[nodiscard]] double effort() const { return problem_.network == nullptr ? 0 : problem_.network->effort(); }
  double restart(int stage) {
    const int squarings = 1 + 4 * stage / (stages + 1);
    return nodes_.restart(squarings) + links_.restart(squarings);
  }
  double rise() { return nodes_.rise() + (problem_.network == nullptr ? 0 : links_.rise()); }
  void accept() {
    nodes_.accept();
    links_.accept();
  }

  void carry(const Edge& edge, Id own, Id other, double bytes) {
    ++touches_;
    if (own == other) return;
    const auto [from, to] = edge.sends ? std::pair(own, other) : std::pair(other, own);
    nodes_.change(edge.layer, 2 * std::size_t{from}, bytes);
    nodes_.change(edge.layer, 2 * std::size_t{to} + 1, bytes);
    if (problem_.network == nullptr) return;
    for (const auto [way, part] : problem_.network->route(from, to)) {
      links_.change(edge.layer, way, bytes * part * problem_.network->cost_of(way));
      ++touches_;
    }
  }

  void move(Rank rank, Id to) {
    for (const Edge& edge : edges_[rank]) {
      carry(edge, node_of(rank), node_of(edge.peer), -edge.bytes);
      carry(edge, to, node_of(edge.peer), edge.bytes);
    }
    hosts_[rank] = HostId{to};
  }

  /// A rank goes to a slot, mostly beside one of its peers, and the rank there, if any, takes its place.
  void try_swap(double temperature) {
    const Rank rank = active_[random_.below(active_.size())];
    const Id from = node_of(rank);
    const auto to = static_cast<Id>(random_.below(4) == 0
                                        ? random_.below(members_.size())
                                        : node_of(edges_[rank][random_.below(edges_[rank].size())].peer));
    touches_ += 4;
    if (to == from) return;
    const std::size_t slot = random_.below(problem_.nodes[to].slots);
    const Rank other = slot < members_[to].size() ? members_[to][slot] : no_id;
    move(rank, to);
    if (other != no_id) move(other, from);
    if (rise() > 2 * temperature * random_.uniform()) {
      hosts_[rank] = HostId{from};
      if (other != no_id) hosts_[other] = HostId{to};
      return;
    }
    accept();
    const auto place = std::ranges::find(members_[from], rank);
    if (other == no_id) {
      members_[from].erase(place);
      members_[to].push_back(rank);
    } else {
      std::swap(*place, members_[to][slot]);
    }
  }

  const PlacementProblem& problem_;
  std::vector<std::vector<Edge>> edges_;
  std::vector<HostId> hosts_;
  std::vector<Group> members_;
  Group active_;
  Pressure nodes_;
  Pressure links_;
  Random random_;
  double touches_ = 0;
};

}  // namespace

std::vector<HostId> refined(const PlacementProblem& problem, std::vector<HostId> hosts) {
  return Annealer(problem, std::move(hosts)).run();
}

}  // namespace a2av
