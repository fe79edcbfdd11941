#pragma once

#include <span>
#include <string>

#include "core/result_format/result.hpp"

// `a2av info` of a result, or of a folder of them.

namespace a2av {

/// Where, when and on what it ran, a line each.
std::string result_facts_text(const Result& result);

/// One platform in full, or several rank counts as a curve.
std::string platforms_text(std::span<const Platform> platforms);
std::string platforms_json(std::span<const Platform> platforms);

/// The geometric means, with intervals that include the spread between launches.
std::string over_launches_text(const Platform& platform);

}  // namespace a2av
