#pragma once

#include <algorithm>
#include <bit>
#include <map>
#include <vector>

#include "core/base/ids.hpp"

namespace a2av::model {

/// How many times as long something takes as the parameters give, by its size. Protocols and caches put steps
/// into that. Beyond the sizes that are known, the nearest one holds.
class SizeFactors {
 public:
  SizeFactors() = default;
  explicit SizeFactors(std::map<Bytes, double> known);

  [[nodiscard]] const std::map<Bytes, double>& known() const { return known_; }

  [[nodiscard]] double at(double bytes) const {
    if (octaves_.empty()) return 1;
    const auto size = static_cast<Bytes>(std::max(bytes, 1.0));
    const auto octave = static_cast<std::size_t>(std::bit_width(size) - 1);
    if (octave + 1 >= octaves_.size()) return octaves_.back();
    const double beyond = static_cast<double>(size) / static_cast<double>(Bytes{1} << octave) - 1;
    return octaves_[octave] + beyond * (octaves_[octave + 1] - octaves_[octave]);
  }

 private:
  std::map<Bytes, double> known_;
  std::vector<double> octaves_;  ///< at 1 byte, 2, 4 and so on
};

}  // namespace a2av::model
