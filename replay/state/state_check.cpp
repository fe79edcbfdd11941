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

void StateSums::add_coldness(std::int32_t wanted, std::int32_t found) {
  if (found == Coldness::undetermined) return;
  ++readings;
  recorded.coldness += std::log1p(static_cast<double>(wanted) / Coldness::swept);
  replayed.coldness += std::log1p(static_cast<double>(found) / Coldness::swept);
}

std::optional<StateCheck> StateSums::summary() const {
  if (probes == 0) return std::nullopt;
  const auto shares = [&](const Side& side) {
    const double all = std::accumulate(side.bytes.begin(), side.bytes.end(), 0.0);
    return StateShares{side.bytes[0] / all, side.bytes[1] / all, side.bytes[2] / all, side.bytes[3] / all,
                       std::expm1(side.coldness / readings)};
  };
  return StateCheck{static_cast<std::uint64_t>(probes), shares(recorded), shares(replayed)};
}

}  // namespace a2av::replay
