#include "replay/plan/states.hpp"

#include <algorithm>
#include <bit>
#include <map>

#include "core/base/quantile.hpp"

#include "core/trace/provenance.hpp"

namespace a2av::replay {
namespace {

/// One probe may stand for thousands of calls, and an interrupt makes it read far too cold. So it gets the
/// median coldness of a pool of like ones.
constexpr std::size_t least_pool = 3;
constexpr std::size_t largest_pool = 9;

/// Numbers within a factor of about 4 are alike.
Id magnitude(std::uint64_t number) { return static_cast<Id>(std::bit_width(number) + 1) / 2; }

/// What can be seen of a call that was not probed. No id is "any".
struct Traits {
  Id site = no_id;
  Id kind = no_id;
  Id size = no_id;
  Id faults = no_id;
  Id gap = no_id;

  auto operator<=>(const Traits&) const = default;
};

/// From the closest likeness to none.
std::array<Traits, 10> likenesses(const Traits& call) {
  const auto [site, kind, size, faults, gap] = call;
  return {{{site, kind, size, faults, gap},
           {site, kind, size, faults},
           {site, no_id, size, faults, gap},
           {site, no_id, size, faults},
           {site, kind, size, no_id, gap},
           {site, kind, size},
           {no_id, no_id, size, faults, gap},
           {no_id, no_id, size, no_id, gap},
           {no_id, no_id, size},
           {}}};
}

/// Of `sorted`, up to `count` in a row around the call.
std::span<const Id> around(const std::vector<Id>& sorted, Id call, std::size_t count) {
  auto nearest = std::min(std::ranges::lower_bound(sorted, call), sorted.end() - 1);
  if (nearest != sorted.begin() && *nearest > call && call - *(nearest - 1) < *nearest - call) --nearest;
  const auto length = static_cast<std::ptrdiff_t>(std::min(count, sorted.size()));
  return std::span(sorted).subspan(
      std::clamp<std::ptrdiff_t>(nearest - sorted.begin() - length / 2, 0, std::ssize(sorted) - length),
      length);
}

void add_likenesses(std::map<Traits, std::vector<Id>>& calls, const Traits& traits, Id call) {
  for (const Traits& likeness : likenesses(traits)) {
    // Likenesses coincide where a trait is unknown.
    if (std::vector<Id>& alike = calls[likeness]; alike.empty() || alike.back() != call)
      alike.push_back(call);
  }
}

/// The probed calls that are most like a call, of which there are at least `least`. Null if there are fewer
/// in all.
const std::vector<Id>* probes_like(const std::map<Traits, std::vector<Id>>& probed, const Traits& call,
                                   std::size_t least) {
  for (const Traits& likeness : likenesses(call)) {
    if (const auto alike = probed.find(likeness); alike != probed.end() && alike->second.size() >= least)
      return &alike->second;
  }
  return nullptr;
}

/// A call whose faults were not counted takes those of the next like it, so that the first calls, which map
/// the buffers, stand for themselves alone.
void fill_in_faults(std::span<const Traits> traits, std::span<std::optional<std::uint32_t>> faults) {
  std::map<Traits, std::vector<Id>> counted;
  for (Id call = 0; call < faults.size(); ++call) {
    if (faults[call]) add_likenesses(counted, traits[call], call);
  }
  for (Id call = 0; call < faults.size(); ++call) {
    if (const auto* alike = faults[call] ? nullptr : probes_like(counted, traits[call], 1))
      faults[call] = faults[*std::min(std::ranges::lower_bound(*alike, call), alike->end() - 1)];
  }
}

/// A count of faults is exact, but does not say how large the pages were. A probe of a call with faults does.
Bytes unmapped_bytes(std::optional<std::uint32_t> faults, Bytes least_page_bytes, Bytes bytes,
                     const FoundBuffer& probed, std::optional<std::uint32_t> probed_faults) {
  const double seen = probed.share(Location::unmapped) * static_cast<double>(bytes);
  if (!faults) return static_cast<Bytes>(seen);
  const double by_probe = probed_faults.value_or(0) == 0 ? 0 : seen * *faults / *probed_faults;
  const auto by_count = static_cast<double>(*faults * least_page_bytes);
  return std::min(bytes, static_cast<Bytes>(by_probe > 2 * by_count ? by_probe : by_count));
}

}  // namespace

void add_states(const Trace& trace, Plan& plan) {
  const Bytes page_bytes = page_bytes_of(trace);
  const Timings& timings = trace.timings;
  if (timings.page_faults.empty() && timings.states.empty()) return;
  const auto position_in = [&](const PlannedCall& call) {
    return plan.communicators[call.communicator].position;
  };
  const auto counted_faults = [&](const PlannedCall& call) -> std::optional<std::uint32_t> {
    if (timings.page_faults.empty() || trace.spans_of(call.id).empty()) return std::nullopt;
    const std::uint64_t span = timings.calls[call.id].first + position_in(call);
    if (!timings.faults_counted.empty() && !timings.faults_counted[span]) return std::nullopt;
    return timings.page_faults[span];
  };
  std::vector<std::pair<Bytes, Bytes>> bytes_of_kind;
  for (const PlannedKind& kind : plan.kinds)
    bytes_of_kind.emplace_back(exchange::buffer_bytes(kind.sends), exchange::buffer_bytes(kind.receives));
  std::vector<Traits> traits;
  std::vector<std::optional<std::uint32_t>> faults;
  for (const PlannedCall& call : plan.calls) {
    const auto [sent, received] = bytes_of_kind[call.kind];
    traits.push_back({trace.calls[call.id].site, call.kind, magnitude(sent + received)});
    faults.push_back(counted_faults(call));
  }
  fill_in_faults(traits, faults);
  for (Id index = 0; index < plan.calls.size(); ++index) {
    if (const auto count = faults[index]) traits[index].faults = magnitude(*count);
    traits[index].gap = magnitude(static_cast<std::uint64_t>(plan.calls[index].surroundings.gap_ns));
  }

  std::map<Traits, std::vector<Id>> probed;
  for (Id index = 0; index < plan.calls.size(); ++index) {
    PlannedCall& call = plan.calls[index];
    const State* state = find_of_rank(timings.states, call.id, position_in(call));
    if (state == nullptr) continue;
    call.surroundings.state = static_cast<Id>(plan.states.size());
    call.surroundings.probed = true;
    plan.states.push_back(*state);
    add_likenesses(probed, traits[index], index);
  }

  const std::vector<State> found = plan.states;
  for (Id index = 0; index < plan.calls.size(); ++index) {
    PlannedCall& call = plan.calls[index];
    if (const auto* alike =
            call.surroundings.probed ? probes_like(probed, traits[index], least_pool) : nullptr) {
      for (const auto part : {&Coldness::caches, &Coldness::own_paths}) {
        std::vector<double> pool;
        for (const Id other : around(*alike, index, largest_pool))
          pool.push_back(found[plan.calls[other].surroundings.state].coldness.*part);
        plan.states[call.surroundings.state].coldness.*part = static_cast<std::int32_t>(median(pool));
      }
    }
    const auto* alike = probes_like(probed, traits[index], 1);
    const Id model = alike == nullptr ? index : around(*alike, index, 1)[0];
    const Id state = call.surroundings.state = plan.calls[model].surroundings.state;
    call.surroundings.unmapped_bytes =
        unmapped_bytes(faults[index], page_bytes, bytes_of_kind[call.kind].second,
                       state == no_id ? FoundBuffer() : plan.states[state].receive, faults[model]);
  }
}

}  // namespace a2av::replay
