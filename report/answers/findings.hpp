#pragma once

#include "report/answers/trace.hpp"

namespace a2av::report {

/// The commands that a finding can point to, for the trace at `path`.
struct NextCommands {
  std::string path;
  Rank ranks = 0;

  [[nodiscard]] std::string a2av(std::string_view name, std::string_view flags) const;
  [[nodiscard]] std::string replay(std::string_view flags, std::string_view folder) const;
  [[nodiscard]] std::string tune() const;
};

/// "52.8% of the bytes and 45.4% of the time"
std::string shares_text(double of_bytes, double of_time);

struct FindingText {
  std::string text;
  std::string advice;  ///< in words, which lead up to the command
  std::string next;    ///< a command; empty if there is nothing to run

  /// The finding and its command, on one line.
  [[nodiscard]] std::string line() const { return next.empty() ? text : text + " Next: " + next; }
  [[nodiscard]] std::string remedy() const { return advice + (next.empty() ? "." : ": " + next); }
};

/// One for each of the findings, or one that says that there are none.
std::vector<FindingText> findings_text(const TraceInput& input);

}  // namespace a2av::report
