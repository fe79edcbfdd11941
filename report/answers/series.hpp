#pragma once

#include "analysis/series/combinations.hpp"
#include "analysis/series/scaling.hpp"
#include "analysis/series/trend.hpp"
#include "report/document/document.hpp"

namespace a2av::report {

inline constexpr std::string_view efficiency_note =
    "Efficiency is the bytes that a rank moves per second, over the same at the fewest ranks.";

Document combinations_document(const Combinations& combinations);
Document scaling_document(const ScalingCurve& curve);
/// Without `is_newest`, a later result than these is incomplete or unreadable.
Document trend_document(const Trend& trend, bool is_newest = true);

/// From its first point to its last, in a sentence.
std::string scaling_finding(const ScalingCurve& curve);
/// Time against ranks, with a line for each named curve that has several points.
Figure scaling_figure(const std::string& trace,
                      const std::vector<std::pair<std::string, const ScalingCurve*>>& curves);

}  // namespace a2av::report
