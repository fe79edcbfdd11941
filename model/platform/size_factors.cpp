#include "model/platform/size_factors.hpp"

#include <cmath>

namespace a2av::model {

SizeFactors::SizeFactors(std::map<Bytes, double> known) : known_(std::move(known)) {
  for (Bytes size = 1; !known_.empty() && size != 0; size *= 2) {
    const auto above = known_.lower_bound(size);
    if (above == known_.end()) {
      octaves_.push_back(known_.rbegin()->second);
      return;
    }
    const auto below = above == known_.begin() ? above : std::prev(above);
    const auto octaves_to = [&](Bytes other) {
      return std::log2(static_cast<double>(other) / static_cast<double>(below->first));
    };
    octaves_.push_back(below == above ? above->second
                                      : std::lerp(below->second, above->second,
                                                  octaves_to(size) / octaves_to(above->first)));
  }
}

}  // namespace a2av::model
