#include "core/trace/trace.hpp"

#include <xxhash.h>

#include <algorithm>
#include <numeric>

#include "core/base/bytes.hpp"
#include "core/trace/rest_patterns.hpp"

namespace a2av {
namespace {

std::uint64_t hash_of(const ByteWriter& writer, std::uint64_t seed) {
  return XXH64(writer.bytes().data(), writer.bytes().size(), seed);
}

}  // namespace

Group whole_group(Rank ranks) {
  Group group(ranks);
  std::iota(group.begin(), group.end(), Rank{0});
  return group;
}

Bytes total_bytes(const Trace& trace) {
  const auto weights = weights_of(trace);
  Bytes sum = 0;
  for (Id id = 0; id < weights.size(); ++id) {
    sum = add_bytes(sum, multiply_bytes(trace.patterns[id].cells.bytes(), weights[id]));
  }
  return sum;
}

std::vector<std::uint64_t> weights_of(const Trace& trace) {
  std::vector<std::uint64_t> weights(trace.patterns.size());
  for (const Call& call : trace.calls) ++weights[call.pattern];
  return weights;
}

std::size_t replaceable_calls(const Trace& trace) {
  return static_cast<std::size_t>(std::ranges::count_if(trace.calls, [&](const Call& call) {
    return call.form.collective == Collective::alltoallv && call.form.mode == Mode::blocking &&
           !call.form.neighbor && !call.form.in_place &&
           trace.communicators[call.communicator].first_side == 0;
  }));
}

bool has_overlapping_blocking_calls(const Trace& trace) {
  return std::ranges::any_of(trace.orders, [&](const auto& order) {
    return std::ranges::adjacent_find(order.second, [&](Event event, Event next) {
             return !event.completes && next.call != event.call &&
                    trace.calls[event.call].form.mode == Mode::blocking;
           }) != order.second.end();
  });
}

std::vector<std::uint64_t> pattern_identities(const Trace& trace) {
  std::vector<std::uint64_t> group_hashes;
  for (const Group& group : trace.groups) {
    ByteWriter writer;
    for (const Rank rank : group) writer.varint(rank);
    group_hashes.push_back(hash_of(writer, 0));
  }
  std::vector<std::uint64_t> identities;
  for (const Pattern& pattern : trace.patterns)
    identities.push_back(pattern.cells.hash(group_hashes[pattern.group]));
  return identities;
}

std::uint64_t trace_identity(const Trace& trace) {
  // Which phases a timeline kept depends on the run's times, and its summary does not.
  if (has_rest_traffic(trace) && (trace.calls.empty() || (trace.rest->stands_in && trace.timings.timeline)))
    return trace_identity(stand_in_for(trace, false));
  const auto identities = pattern_identities(trace);
  ByteWriter writer;
  for (const Call& call : trace.calls) {
    writer.fixed(identities[call.pattern], 8);
    writer.fixed(form_code(on_host(call.form)), 1);
  }
  return hash_of(writer, trace.ranks);
}

}  // namespace a2av
