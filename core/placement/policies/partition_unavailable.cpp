#include "core/placement/policies/partition.hpp"

namespace a2av {

std::optional<std::vector<Id>> partition(Rank /*vertices*/, std::span<const Cell> /*edges*/,
                                         std::span<const Rank> /*sizes*/) {
  return std::nullopt;
}

}  // namespace a2av
