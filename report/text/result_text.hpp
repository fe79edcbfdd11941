#pragma once

#include <string>

#include "analysis/explain/outcomes.hpp"
#include "core/result_format/result.hpp"

namespace a2av {

/// The typical total, and then what was spent if that is known.
std::string headline_text(const Estimate& typical, const Estimate& spent);

/// A line or two for one condition, and otherwise a table.
std::string totals_text(const Result& result);
/// The same, with the heaviest cases and the state of the buffers.
std::string result_text(const Result& result);

/// With several exchanges: the fastest for each pattern and overall. `advice` says how an application gets
/// one.
std::string winners_text(const Result& result, const std::function<std::string(const std::string&)>& advice);

/// The answer of --explain, and its ranked table.
std::string explanation_text(const Result& result);

/// The answer of --explain, in plain words.
struct Causes {
  std::vector<std::string> sentences;
  std::string how;  ///< to get the largest saving; empty if no change saves
};
Causes causes_of(const Result& result);

/// What share of the trace was timed, as a line. Empty if all of it was.
std::string drawn_text(const Result& result);

/// What the rates say, in plain words.
std::vector<std::string> rate_findings(const Result& result);

/// "95% interval"; or "range", which a prediction has in its place.
inline std::string interval_name(const Result& result) {
  return result.simulation.empty() ? "95% interval" : "range";
}
/// Whether an interval is too wide to tell even the figure's order of magnitude.
inline bool says_nothing(const Estimate& estimate) { return estimate.high > 100 * estimate.low; }

/// "0.951 to 1.020"; "unknown" if it says nothing, and "-" if there is none.
std::string ratio_interval_text(const Estimate& ratio);
/// "0.951", or "-".
std::string ratio_text(double ratio);

/// "1.20 ms to 1.31 ms"; "unknown" if it says nothing, and "-" if there is none.
std::string interval_text(const Estimate& seconds);

/// ", memory cuda (NVIDIA H100)". Empty for the host's.
std::string memory_words(const Result& result);

}  // namespace a2av
