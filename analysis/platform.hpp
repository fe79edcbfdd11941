#pragma once

#include <string>
#include <vector>

#include "analysis/result.hpp"

namespace a2av {

/// One or more launches of the same cases.
struct Platform {
  std::string name;
  std::vector<Result> launches;
  std::string folder{};  ///< of the first launch

  [[nodiscard]] const Result& first() const { return launches.front(); }
};

/// A result, a folder of results, or a trace with timings.
Platform load_platform(const std::string& path);

struct Difference {
  std::string what;
  std::string baseline;
  std::string other;
};

/// What differs between two results beside their times. What only one of them knows is left out.
std::vector<Difference> differences_between(const Result& baseline, const Result& other);

}  // namespace a2av
