#include "generators/transforms/destinations.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/units.hpp"
#include "core/trace/traffic.hpp"
#include "generators/transforms/variants.hpp"

namespace a2av {
namespace {

/// By destination.
using Split = std::array<double, destinations.size()>;

double& part_of(Split& split, Destination destination) {
  return split[static_cast<std::size_t>(destination)];
}

Split split_of(const std::vector<Cell>& cells, const Partners& partners) {
  Split bytes{};
  for (const Cell& cell : cells)
    part_of(bytes, partners.destination_of(cell)) += static_cast<double>(cell.bytes);
  return bytes;
}

Split split_of(const Pattern& pattern, const Partners& partners) {
  if (pattern.cells.block() == 0) return split_of(pattern.cells, partners);
  Split bytes{};
  for (Rank src = 0; src < partners.ranks(); ++src) {
    for (const Destination destination : destinations)
      part_of(bytes, destination) +=
          static_cast<double>(pattern.cells.block()) * partners.count(src, destination);
  }
  return bytes;
}

Split shares_of(const Trace& trace, std::span<const HostId> host_of_rank) {
  const std::vector<Partners> partners = partners_by_group(trace, host_of_rank);
  const double all = std::max(1.0, static_cast<double>(total_bytes(trace)));
  Split shares{};
  for (Id id = 0; const std::uint64_t weight : weights_of(trace)) {
    const Pattern& pattern = trace.patterns[id++];
    const Split bytes = split_of(pattern, partners[pattern.group]);
    for (std::size_t i = 0; i < shares.size(); ++i) shares[i] += static_cast<double>(weight) * bytes[i] / all;
  }
  return shares;
}

/// Bytes for which a sender has no such partner go to any other rank.
Rank partner_for(const Partners& partners, Rank src, Destination wanted) {
  for (const Destination destination : {wanted, Destination::on_node, Destination::off_node}) {
    if (partners.count(src, destination) > 0) return partners.at(src, destination, 0);
  }
  return src;
}

void turn_messages(std::vector<Cell>& cells, const Partners& partners, const Split& wanted) {
  const Split found = split_of(cells, partners);
  double lacking = 0;
  for (std::size_t i = 0; i < found.size(); ++i) lacking += std::max(0.0, wanted[i] - found[i]);
  if (lacking < 1) return;
  for (std::size_t index = 0, count = cells.size(); index < count; ++index) {
    const Cell cell = cells[index];
    const auto from = static_cast<std::size_t>(partners.destination_of(cell));
    const double spare = static_cast<double>(cell.bytes) * std::max(0.0, 1 - wanted[from] / found[from]);
    for (std::size_t to = 0; to < found.size(); ++to) {
      const auto bytes =
          std::min(cells[index].bytes,
                   static_cast<Bytes>(std::round(spare * std::max(0.0, wanted[to] - found[to]) / lacking)));
      if (bytes == 0) continue;
      cells[index].bytes -= bytes;
      cells.push_back({cell.src, partner_for(partners, cell.src, destinations[to]), bytes});
    }
  }
  normalise(cells);
}

bool has_several(std::span<const HostId> hosts) {
  return std::ranges::adjacent_find(hosts, std::not_equal_to()) != hosts.end();
}

}  // namespace

Partners::Partners(const Group& group, std::span<const HostId> host_of_rank)
    : by_host_(whole_group(static_cast<Rank>(group.size()))), places_(group.size()) {
  const auto host_of = [&](Rank position) {
    return host_of_rank.empty() ? HostId{} : host_of_rank[group[position]];
  };
  std::ranges::stable_sort(by_host_, {}, host_of);
  for (Rank first = 0, end = 0; first < ranks(); first = end) {
    while (end < ranks() && host_of(by_host_[end]) == host_of(by_host_[first])) ++end;
    for (Rank own = first; own < end; ++own) places_[by_host_[own]] = {own, first, end};
  }
}

Destination Partners::destination_of(const Cell& cell) const {
  if (cell.src == cell.dst) return Destination::self;
  return places_[cell.src].first == places_[cell.dst].first ? Destination::on_node : Destination::off_node;
}

Rank Partners::count(Rank src, Destination destination) const {
  const Rank on_host = places_[src].end - places_[src].first;
  return destination == Destination::self      ? 1
         : destination == Destination::on_node ? on_host - 1
                                               : ranks() - on_host;
}

Rank Partners::at(Rank src, Destination destination, Rank index) const {
  const auto [own, first, end] = places_[src];
  if (destination == Destination::self) return src;
  if (destination == Destination::on_node) return by_host_[first + (own - first + 1 + index) % (end - first)];
  return by_host_[(end + (own - first + index) % count(src, destination)) % ranks()];
}

std::vector<Partners> partners_by_group(const Trace& trace, std::span<const HostId> host_of_rank) {
  std::vector<Partners> partners;
  for (const Group& group : trace.groups) partners.emplace_back(group, host_of_rank);
  return partners;
}

void make_symmetric(std::vector<Cell>& cells) {
  const std::vector<Cell> back = transposed(cells);
  cells.insert(cells.end(), back.begin(), back.end());
  normalise(cells);
  for (Cell& cell : cells) cell.bytes = (cell.bytes + 1) / 2;
}

void restore_shares(Trace& rescaled, std::span<const HostId> host_of_rank, const Trace& original) {
  std::vector<HostId> old_hosts = recorded_hosts(original);
  if (old_hosts.empty() || !has_several(host_of_rank)) {
    old_hosts.clear();
    host_of_rank = {};
  }
  const std::vector<Partners> before = partners_by_group(original, old_hosts);
  const std::vector<Partners> after = partners_by_group(rescaled, host_of_rank);
  std::vector<bool> in_place(rescaled.patterns.size());
  for (const Call& call : rescaled.calls)
    in_place[call.pattern] = in_place[call.pattern] || call.form.in_place;
  for (Id id = 0; id < rescaled.patterns.size(); ++id) {
    Pattern& pattern = rescaled.patterns[id];
    const std::vector<Cell>& old_cells = original.patterns[id].cells;
    if (old_cells.empty()) continue;
    Split wanted = split_of(old_cells, before[pattern.group]);
    for (double& bytes : wanted)
      bytes *= static_cast<double>(pattern.cells.bytes()) / static_cast<double>(bytes_of(old_cells));
    turn_messages(pattern.cells.to_change(), after[pattern.group], wanted);
    if (in_place[id]) make_symmetric(pattern.cells.to_change());
  }
  rescaled.provenance["derived"] += ", keeping their shares by destination";
  fit_forms(rescaled);
}

ShareChange share_change(const Trace& original, const Trace& rescaled, std::span<const HostId> host_of_rank) {
  constexpr double notable_change = 0.05;
  Split before = shares_of(original, recorded_hosts(original));
  Split after = shares_of(rescaled, host_of_rank);
  const auto changes = [&](Destination destination) {
    return std::abs(part_of(before, destination) - part_of(after, destination)) > notable_change;
  };
  ShareChange change{
      fmt::format("bytes to self go from {} to {}", format_percent(part_of(before, Destination::self)),
                  format_percent(part_of(after, Destination::self))),
      rescaled.ranks > 1 && changes(Destination::self)};
  if (!has_nodes(original) && host_of_rank.empty()) return change;
  change.text += fmt::format(
      ", and off-node bytes from {} to {}",
      has_nodes(original) ? format_percent(part_of(before, Destination::off_node)) : "an unknown share",
      host_of_rank.empty() ? "an unknown share" : format_percent(part_of(after, Destination::off_node)));
  change.notable =
      change.notable || (has_nodes(original) && has_several(host_of_rank) && changes(Destination::off_node));
  return change;
}

}  // namespace a2av
