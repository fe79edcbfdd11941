#pragma once

#include <span>
#include <string>

#include "analysis/series/scaling.hpp"
#include "analysis/series/trend.hpp"

namespace a2av {

inline constexpr std::string_view efficiency_note =
    "Efficiency is the bytes that a rank moves per second, over the same at the fewest ranks.";

/// "82.0%", or "-".
std::string efficiency_text(const ScalingPoint& point);
/// From its first point to its last, in a sentence.
std::string scaling_finding(const ScalingCurve& curve);
std::string scaling_text(const ScalingCurve& curve);

/// A sentence for each of a platform's launches that stands out.
std::vector<std::string> standing_findings(const Platform& platform, double threshold);

/// Whether the newest stands out, in a sentence.
std::string trend_conclusion(const Trend& trend);
/// Without `has_newest`, a later result than these is incomplete or unreadable.
std::string trend_text(std::span<const Trend> trends, bool has_newest);
std::string trend_json(std::span<const Trend> trends, const std::vector<std::string>& unjudged);

}  // namespace a2av
