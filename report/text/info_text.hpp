#pragma once

#include <array>
#include <optional>
#include <string>

#include "analysis/profile/findings.hpp"
#include "core/base/named.hpp"

namespace a2av {

enum class SortBy { heaviest, weight, bytes, time };
inline constexpr auto sort_names = std::to_array<Named<SortBy>>({{"heaviest", SortBy::heaviest},
                                                                 {"weight", SortBy::weight},
                                                                 {"bytes", SortBy::bytes},
                                                                 {"time", SortBy::time}});

/// The profile's patterns in that order.
std::vector<const PatternProfile*> sorted_patterns(const Profile& profile, SortBy sort);

struct InfoOptions {
  SortBy sort = SortBy::heaviest;
  std::size_t top = 8;
  std::optional<Id> pattern;
  bool late = false;
  bool sites = false;
};

std::string info_text(const std::string& name, const Trace& trace, const Profile& profile,
                      const Findings& findings, const InfoOptions& options);
std::string info_json(const std::string& name, const Trace& trace, const Profile& profile,
                      const Findings& findings, SortBy sort, std::size_t top);

/// An indented line, with the text in a column of its own.
std::string fact_line(std::string_view label, std::string_view text);
/// "40: a, b, c, d, ..."
std::string hosts_summary(const std::vector<std::string>& hosts);

/// "160 ranks, 28 calls, 4 patterns, 169 MiB"
std::string trace_headline(const Trace& trace);

}  // namespace a2av
