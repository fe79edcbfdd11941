// The sections that say what was exchanged and in what order.

#include "core/trace/file/section_coder.hpp"
#include "core/trace/file/sections.hpp"

namespace a2av {
namespace {

/// Neighbouring ranks and calls differ little, so lists of them are stored as differences.
std::uint64_t difference_code(std::uint32_t value, std::uint32_t last) {
  return zigzag(std::int64_t{value} - last);
}
std::uint32_t after_difference(std::uint64_t code, std::uint32_t last) {
  return last + static_cast<std::uint32_t>(unzigzag(code));
}

void code_cells(SectionCoder& coder, std::vector<Cell>& cells) {
  Cell last;
  for (Cell& cell : coder.list(cells)) {
    coder.below(cell.src, max_ranks, last.src);
    coder.below(cell.dst, max_ranks, cell.src == last.src ? last.dst : 0);
    coder.number(cell.bytes);
    last = cell;
  }
}

}  // namespace

void code_patterns(SectionCoder& coder, Trace& trace) {
  for (Group& group : coder.list(trace.groups)) {
    Rank last = 0;
    for (Rank& rank : coder.list(group)) {
      std::uint64_t code = difference_code(rank, last);
      coder.number(code);
      if (coder.reading()) rank = after_difference(code, last);
      last = rank;
    }
  }
  for (Pattern& pattern : coder.list(trace.patterns)) {
    coder.below(pattern.group, trace.groups.size());
    coder.below(pattern.point, no_id);
    Id origin = pattern.origin ? pattern.origin->pattern : no_id;
    coder.optional(origin);
    if (coder.reading() && origin != no_id) pattern.origin = {origin, coder.reader().fixed(8)};
    if (!coder.reading() && pattern.origin) coder.writer().fixed(pattern.origin->identity, 8);
    code_cells(coder, coder.reading() ? pattern.cells.to_change()
                                      : const_cast<std::vector<Cell>&>(pattern.cells.listed()));
  }
}

void code_calls(SectionCoder& coder, Trace& trace) {
  for (Communicator& communicator : coder.list(trace.communicators)) {
    coder.below(communicator.group, trace.groups.size());
    coder.below(communicator.first_side, max_ranks);
  }
  for (Call& call : coder.list(trace.calls)) {
    coder.below(call.pattern, trace.patterns.size());
    coder.below(call.communicator, trace.communicators.size());
    std::uint64_t form = form_code(call.form);
    coder.number(form);
    if (coder.reading()) call.form = form_of_code(form);
    coder.optional(call.site);
    coder.optional(call.request);
  }
}

void code_orders(SectionCoder& coder, Trace& trace) {
  if (!coder.reading() && trace.orders.empty()) return;
  Group ranks;
  for (const auto& [rank, events] : trace.orders) ranks.push_back(rank);
  for (Rank& rank : coder.list(ranks)) {
    coder.below(rank, max_ranks);
    Id last = 0;
    for (Event& event : coder.list(trace.orders[rank])) {
      std::uint64_t code = difference_code(event.call, last) << 1 | (event.completes ? 1 : 0);
      coder.number(code);
      if (coder.reading()) event = {after_difference(code >> 1, last), (code & 1) != 0};
      last = event.call;
    }
  }
}

}  // namespace a2av
