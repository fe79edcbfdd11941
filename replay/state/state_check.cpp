#include "replay/state/state_check.hpp"

#include <cmath>
#include <numeric>

namespace a2av::replay {

void StateSums::add_buffer(const FoundBuffer& wanted, const FoundBuffer& found, Bytes bytes) {
  for (std::size_t part = 0; part < std::min(wanted.parts, found.parts); ++part) {
    if (wanted.locations[part] == Location::undetermined || found.locations[part] == Location::undetermined)
      continue;
    for (const auto& [side, buffer] : {std::pair(&recorded, &wanted), std::pair(&replayed, &found)})
      side->bytes[static_cast<std::size_t>(buffer->locations[part]) - 1] +=
          static_cast<double>(bytes) / found.parts;
  }
}

void StateSums::add_coldness(Coldness wanted, Coldness found) {
  const auto add = [&](std::int32_t Coldness::*part, double Side::*sum, double& readings) {
    if (wanted.*part == Coldness::undetermined || found.*part == Coldness::undetermined) return;
    ++readings;
    recorded.*sum += std::log1p(static_cast<double>(wanted.*part) / Coldness::swept);
    replayed.*sum += std::log1p(static_cast<double>(found.*part) / Coldness::swept);
  };
  add(&Coldness::caches, &Side::caches, cache_readings);
  add(&Coldness::branches, &Side::branches, branch_readings);
}

std::optional<StateCheck> StateSums::summary() const {
  if (probes == 0) return std::nullopt;
  const auto shares = [&](const Side& side) {
    const double all = std::accumulate(side.bytes.begin(), side.bytes.end(), 0.0);
    return StateShares{side.bytes[0] / all,
                       side.bytes[1] / all,
                       side.bytes[2] / all,
                       side.bytes[3] / all,
                       std::expm1(side.caches / cache_readings),
                       std::expm1(side.branches / branch_readings)};
  };
  return StateCheck{static_cast<std::uint64_t>(probes), shares(recorded), shares(replayed)};
}

}  // namespace a2av::replay
