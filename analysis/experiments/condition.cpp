#include "analysis/experiments/condition.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/units.hpp"

namespace a2av {

NamedArrival parse_arrival(std::string_view text) {
  const auto parts = split(text, ':');
  const auto nanoseconds = [](std::string_view time) { return std::llround(parse_time(time) * 1e9); };
  if (text == "together") return {"together"};
  if (text == "recorded") return {"recorded", {Arrival::Kind::recorded}};
  if (parts.size() == 2 && parts[0] == "random")
    return {std::string(text), {Arrival::Kind::random, 0, nanoseconds(parts[1])}};
  if (parts.size() == 3 && parts[0] == "late") {
    const auto rank = static_cast<Rank>(std::min<std::uint64_t>(parse_count(parts[1]), max_ranks));
    return {std::string(text), {Arrival::Kind::late, rank, nanoseconds(parts[2])}};
  }
  fail("{} is not one of: together, recorded, late:RANK:TIME, random:TIME", excerpt(text));
}

}  // namespace a2av
