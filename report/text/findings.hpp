#pragma once

#include <string>
#include <vector>

#include "analysis/profile/profile.hpp"

namespace a2av {

inline constexpr double notable_imbalance = 1.25;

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
/// Of the calls' time; unknown without timings.
double waiting_share(const Profile& profile);

/// Whether the calls matter to the run, in a sentence or two. None without timings.
std::vector<std::string> cost_sentences(const Cost& cost);

/// A few things worth knowing, the main cost first. Each has its number, and the next command for the trace
/// at `path`.
std::vector<std::string> findings_of(const std::string& path, const Trace& trace, const Profile& profile);

}  // namespace a2av
