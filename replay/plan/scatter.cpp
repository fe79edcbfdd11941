#include "replay/plan/scatter.hpp"

#include <algorithm>
#include <bit>
#include <vector>

#include "core/base/bytes.hpp"

namespace a2av::replay {
namespace {

// The subtree of process p runs from p up to p + its lowest set bit, and its parent is p - that bit.

Id lowest_bit(Id process) { return process & (0 - process); }
Id subtree_end(Id process, Id processes) { return std::min(processes, process + lowest_bit(process)); }

/// A chunk holds the bytes of the subtree's next processes, in order.
std::string pass_on(Id own, Id processes, const ScatterLink& link) {
  std::string kept;
  for (Id next = own; next < subtree_end(own, processes);) {
    const std::string chunk = link.receive(ProcessId{own - lowest_bit(own)});
    ByteReader reader(chunk);
    if (next == own) {
      kept = reader.text();
      ++next;
    }
    std::vector<std::pair<ProcessId, std::string_view>> parts;
    while (!reader.done()) {
      const Id child = own + std::bit_floor(next - own);
      const std::string_view from = reader.rest();
      for (; next < subtree_end(child, processes) && !reader.done(); ++next) reader.text();
      parts.emplace_back(ProcessId{child}, from.substr(0, from.size() - reader.rest().size()));
    }
    // The largest subtree has the longest way to go.
    std::for_each(parts.rbegin(), parts.rend(),
                  [&](const auto& part) { link.send(part.first, part.second); });
  }
  return kept;
}

}  // namespace

std::string scatter(ProcessId own, Id processes, const std::function<std::string(ProcessId)>& bytes_for,
                    const ScatterLink& link, std::size_t chunk_bytes) {
  if (own != ProcessId{0}) return pass_on(number_of(own), processes, link);
  for (Id child = std::bit_floor(processes - 1); child > 0; child /= 2) {
    ByteWriter chunk;
    for (Id process = child; process < subtree_end(child, processes); ++process) {
      chunk.text(bytes_for(ProcessId{process}));
      if (chunk.bytes().size() < chunk_bytes && process + 1 < subtree_end(child, processes)) continue;
      link.send(ProcessId{child}, chunk.bytes());
      chunk = {};
    }
  }
  return bytes_for(own);
}

}  // namespace a2av::replay
