#pragma once

#include <string>
#include <vector>

#include "analysis/profile/findings.hpp"

namespace a2av {

/// The commands that a finding can point to, for the trace at `path`.
struct NextCommands {
  std::string path;
  Rank ranks = 0;

  [[nodiscard]] std::string a2av(std::string_view name, std::string_view flags) const;
  [[nodiscard]] std::string replay(std::string_view flags) const;
  [[nodiscard]] std::string tune() const;
};

/// A share that is tiny is the very news, so it keeps a digit.
std::string run_percent(double part);
/// "52.8% of the bytes and 45.4% of the time"
std::string shares_text(double of_bytes, double of_time);
/// Whether the calls matter to the run, in a sentence or two. None without timings.
std::vector<std::string> cost_sentences(const Cost& cost);

struct FindingText {
  std::string text;
  std::string next;  ///< a command; empty if there is nothing to do

  /// Both, on one line.
  [[nodiscard]] std::string line() const { return next.empty() ? text : text + " Next: " + next; }
};

/// For the trace at `path`.
std::vector<FindingText> findings_text(const std::string& path, const Trace& trace, const Profile& profile,
                                       const Findings& findings);

/// "That is predicted to save 62% of the calls' time (range: 55% to 70%)." Empty if it is not from the model.
std::string predicted_saving_text(const Finding& finding, std::string_view change);

}  // namespace a2av
