#pragma once

#include <string_view>

#include "generators/families/shape.hpp"

namespace a2av {

struct ImbalanceRange {
  double low = 1;
  double high = 1;
};

/// What `with_imbalance` can reach on the shape's own pairs, with every message keeping at least 1 byte.
ImbalanceRange imbalance_range(const Shape& shape, Bytes total, Side side);

/// Throws a UsageError that gives the range, unless `imbalance` lies in it. `subject` is "hotspot on 8
/// ranks".
void require_in_range(double imbalance, ImbalanceRange range, std::string_view subject,
                      std::string_view remedy = {});

/// `total` bytes on the shape's pairs, with that imbalance to within 1%, or else a UsageError.
///
/// A lower imbalance takes the ranks' loads to a power below 1. A higher one weighs them down, the more the
/// lighter they are. Either way the ranks keep their order. With `hold_other_side`, the other side's loads
/// are kept as near to what they were as the pairs allow.
std::vector<Cell> with_imbalance(Shape shape, Bytes total, double imbalance, Side side, bool hold_other_side);

}  // namespace a2av
