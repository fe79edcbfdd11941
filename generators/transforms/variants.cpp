#include "generators/transforms/variants.hpp"

#include <algorithm>
#include <cmath>

#include "core/trace/kinds.hpp"
#include "core/trace/traffic.hpp"

namespace a2av {
namespace {

bool crosses_sides(const std::vector<Cell>& cells, Rank first_side) {
  return std::ranges::all_of(
      cells, [&](const Cell& cell) { return (cell.src < first_side) != (cell.dst < first_side); });
}

/// Each side of an intercommunicator may send its own size.
bool is_uniform(const Cells& cells, std::uint64_t size, Rank first_side) {
  if (cells.block() > 0 && first_side == 0) return true;
  const auto split = std::ranges::lower_bound(cells, first_side, {}, &Cell::src);
  const std::uint64_t full = first_side == 0 ? size * size : first_side * (size - first_side);
  return std::ranges::all_of(
      std::array{std::span(cells.begin(), split), std::span(split, cells.end())},
      [&](std::span<const Cell> part) {
        return part.empty() || (part.size() == full && std::ranges::all_of(part, [&](const Cell& cell) {
                                  return cell.bytes == part[0].bytes;
                                }));
      });
}

void mark_variant(Trace& trace, const std::string& step) {
  const auto identities = pattern_identities(trace);
  for (Id id = 0; id < trace.patterns.size(); ++id) {
    if (!trace.patterns[id].origin) trace.patterns[id].origin = {id, identities[id]};
  }
  std::string& steps = trace.provenance["derived"];
  steps += (steps.empty() ? "" : ", ") + step;
  trace.tallies.clear();
  if (trace.rest) trace.rest->forget_times();
}

}  // namespace

Trace begin_variant(const Trace& trace, const std::string& step) {
  Trace variant = trace;
  variant.timings = {};
  variant.layouts = {};
  mark_variant(variant, step);
  return variant;
}

void fit_forms(Trace& trace) {
  for (const CallKind& kind : kinds_of(trace)) {
    if (kind.first_side == 0 || crosses_sides(trace.patterns[kind.pattern].cells, kind.first_side)) continue;
    for (const Id call : kind.calls) trace.communicators[trace.calls[call].communicator].first_side = 0;
  }
  for (const CallKind& kind : kinds_of(trace)) {
    const Pattern& pattern = trace.patterns[kind.pattern];
    Form form = kind.form;
    form.in_place = form.in_place && kind.first_side == 0 &&
                    (pattern.cells.block() > 0 || pattern.cells.listed() == transposed(pattern.cells));
    // Whether a neighbourhood collective is uniform depends on its graph, which the replay works out.
    if (form.collective == Collective::alltoall && !form.neighbor &&
        !is_uniform(pattern.cells, trace.group_of(pattern).size(), kind.first_side)) {
      form.collective = Collective::alltoallv;
    }
    for (const Id call : kind.calls) trace.calls[call].form = form;
  }
}

Trace with_scaled_bytes(const Trace& trace, double factor) {
  Trace variant = begin_variant(trace, fmt::format("bytes x {:g}", factor));
  const auto scale = [&](Bytes& bytes) {
    if (bytes > 0)
      bytes =
          static_cast<Bytes>(std::clamp(std::round(static_cast<long double>(bytes) * factor), 1.0L, 0x1p63L));
  };
  for (Pattern& pattern : variant.patterns) {
    if (Bytes block = pattern.cells.block(); block > 0) {
      scale(block);
      pattern.cells = Cells::even(static_cast<Rank>(variant.group_of(pattern).size()), block);
    } else {
      for (Cell& cell : pattern.cells.to_change()) scale(cell.bytes);
    }
  }
  if (variant.rest) {
    for (RestMessages& messages : variant.rest->messages) scale(messages.bytes);
    for (RestCollective& collective : variant.rest->collectives) scale(collective.bytes);
    normalise(*variant.rest);
  }
  total_bytes(variant);  // refuses too large a factor
  return variant;
}

Trace with_transposed(const Trace& trace) {
  Trace variant = begin_variant(trace, "transposed");
  for (Pattern& pattern : variant.patterns) pattern.cells = transposed(std::move(pattern.cells.to_change()));
  if (variant.rest) {
    for (RestMessages& messages : variant.rest->messages) std::swap(messages.src, messages.dst);
    normalise(*variant.rest);
  }
  return variant;
}

Trace part_of(const Trace& trace, const std::string& step, const std::function<bool(const Call&)>& keeps) {
  Trace part = trace;
  mark_variant(part, step);
  std::vector<bool> used(trace.patterns.size());
  for (const Call& call : trace.calls) used[call.pattern] = used[call.pattern] || keeps(call);
  std::vector<Id> pattern_ids(trace.patterns.size(), no_id);
  std::vector<Pattern> patterns;
  for (Id id = 0; id < used.size(); ++id) {
    if (!used[id]) continue;
    pattern_ids[id] = static_cast<Id>(patterns.size());
    patterns.push_back(std::move(part.patterns[id]));
  }
  part.patterns = std::move(patterns);

  part.calls.clear();
  part.timings = {trace.timings.timestamps, {}, {}};
  part.layouts.of_call.clear();
  std::vector<Id> call_ids(trace.calls.size(), no_id);
  for (Id id = 0; id < trace.calls.size(); ++id) {
    if (!keeps(trace.calls[id])) continue;
    call_ids[id] = static_cast<Id>(part.calls.size());
    part.calls.emplace_back(trace.calls[id]).pattern = pattern_ids[trace.calls[id].pattern];
    if (!trace.layouts.of_call.empty()) part.layouts.of_call.push_back(trace.layouts.of_call[id]);
    if (!trace.timed()) continue;
    part.timings.calls.emplace_back(trace.timings.calls[id]).first = part.timings.spans.size();
    for (std::size_t i = 0; !trace.timings.page_faults.empty() && i < trace.spans_of(id).size(); ++i) {
      const std::uint64_t span = trace.timings.calls[id].first + i;
      part.timings.page_faults.push_back(trace.timings.page_faults[span]);
      if (!trace.timings.faults_counted.empty())
        part.timings.faults_counted.push_back(trace.timings.faults_counted[span]);
    }
    part.timings.spans.insert(part.timings.spans.end(), trace.spans_of(id).begin(), trace.spans_of(id).end());
  }
  const auto renumbered = [&](auto list) {
    for (auto& entry : list) entry.call = call_ids[entry.call];
    std::erase_if(list, [](const auto& entry) { return entry.call == no_id; });
    return list;
  };
  part.timings.states = renumbered(trace.timings.states);
  part.timings.flights = renumbered(trace.timings.flights);
  for (auto& [rank, events] : part.orders) events = renumbered(std::move(events));
  return part;
}

Trace heaviest_part(const Trace& trace, std::size_t count) {
  std::vector<Id> kept = heaviest_first(trace);
  kept.resize(std::min(count, kept.size()));
  std::ranges::sort(kept);
  return part_of(trace, fmt::format("top {}", count),
                 [&](const Call& call) { return std::ranges::binary_search(kept, call.pattern); });
}

}  // namespace a2av
