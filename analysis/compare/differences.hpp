#pragma once

#include <string>
#include <vector>

#include "core/result_format/result.hpp"

namespace a2av {

struct Difference {
  std::string what;
  std::string baseline;
  std::string other;
};

/// What differs between two results beside their times. What only one of them knows is left out.
std::vector<Difference> differences_between(const Result& baseline, const Result& other);

/// Of their usual links, if both measured them and one is clearly the faster.
std::optional<Difference> link_difference(const Context& baseline, const Context& other);

}  // namespace a2av
