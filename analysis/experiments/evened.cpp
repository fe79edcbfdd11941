#include "analysis/experiments/evened.hpp"

#include <algorithm>

#include "core/trace/traffic.hpp"
#include "generators/families/shape.hpp"
#include "generators/transforms/destinations.hpp"

namespace a2av {
namespace {

constexpr double as_good_as_even = 1.01;

bool is_uneven(const Trace& trace, const Pattern& pattern) {
  const auto ranks = static_cast<Rank>(trace.group_of(pattern).size());
  return pattern.cells.block() == 0 &&
         std::max(imbalance_of(pattern.cells, ranks, &Cell::src),
                  imbalance_of(pattern.cells, ranks, &Cell::dst)) > as_good_as_even;
}

/// Each rank that has such partners sends to equally many of them.
Shape over_all_ranks(const Partners& partners, Destination destination, std::size_t messages) {
  Rank senders = 0;
  for (Rank src = 0; src < partners.ranks(); ++src) senders += partners.count(src, destination) > 0 ? 1 : 0;
  const auto each = static_cast<Rank>(std::max<std::size_t>(1, (messages + senders / 2) / senders));
  Shape shape = empty_shape(partners.ranks(), static_cast<double>(each) * senders);
  for (Rank src = 0; src < partners.ranks(); ++src) {
    const Rank count = std::min(each, partners.count(src, destination));
    for (Rank i = 0; i < count; ++i)
      shape.shares.push_back({src, partners.at(src, destination, i), 1.0 / count});
  }
  sort_shares(shape);
  return shape;
}

/// Across an intercommunicator, only the pairs that talk already are sure to be allowed.
std::vector<Cell> evened(const std::vector<Cell>& cells, const Partners& partners, bool same_pairs) {
  std::vector<Cell> even;
  for (const Destination destination : destinations) {
    std::vector<Cell> part;
    std::ranges::copy_if(cells, std::back_inserter(part),
                         [&](const Cell& cell) { return partners.destination_of(cell) == destination; });
    if (part.empty()) continue;
    Shape shape =
        same_pairs ? shape_of(part, partners.ranks()) : over_all_ranks(partners, destination, part.size());
    if (same_pairs) std::ranges::for_each(shape.shares, [](Share& share) { share.weight = 1; });
    if (shape.shares.size() <= bytes_of(part)) part = to_cells(shape, bytes_of(part));
    even.insert(even.end(), part.begin(), part.end());
  }
  normalise(even);
  return even;
}

}  // namespace

bool has_imbalance(const Trace& trace) {
  return std::ranges::any_of(trace.patterns,
                             [&](const Pattern& pattern) { return is_uneven(trace, pattern); });
}

void even_out(Trace& trace, std::span<const HostId> host_of_rank) {
  std::vector<bool> in_place(trace.patterns.size());
  std::vector<bool> inter(trace.patterns.size());
  for (const Call& call : trace.calls) {
    if (call.form.in_place) in_place[call.pattern] = true;
    if (trace.communicators[call.communicator].first_side != 0) inter[call.pattern] = true;
  }
  const std::vector<Partners> partners = partners_by_group(trace, host_of_rank);
  for (Id id = 0; id < trace.patterns.size(); ++id) {
    Pattern& pattern = trace.patterns[id];
    if (!is_uneven(trace, pattern)) continue;
    pattern.cells = evened(pattern.cells, partners[pattern.group], inter[id]);
    if (in_place[id]) make_symmetric(pattern.cells.to_change());
  }
}

}  // namespace a2av
