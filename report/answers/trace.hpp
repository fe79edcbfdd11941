#pragma once

#include <array>

#include "analysis/compare/whole_job.hpp"
#include "analysis/profile/findings.hpp"
#include "core/base/named.hpp"
#include "report/document/document.hpp"

namespace a2av::report {

struct TraceInput {
  std::string name;
  std::string path;  ///< as it was given
  const Trace& trace;
  Profile profile;
  Findings findings{};
  Waits waits{};
};

enum class SortBy { heaviest, weight, bytes, time };
inline constexpr auto sort_names = std::to_array<Named<SortBy>>({{"heaviest", SortBy::heaviest},
                                                                 {"weight", SortBy::weight},
                                                                 {"bytes", SortBy::bytes},
                                                                 {"time", SortBy::time}});

/// Patterns or cohorts in that order. What has no time stays the heaviest first.
template <class Part>
std::vector<const Part*> sorted_by(const std::vector<Part>& parts, SortBy sort) {
  std::vector<const Part*> order;
  for (const Part& part : parts) order.push_back(&part);
  std::ranges::stable_sort(order, std::greater(), [&](const Part* part) -> long double {
    if (sort == SortBy::heaviest || sort == SortBy::time)
      return sort == SortBy::time ? std::fmax(part->time_share, 0) : 0;
    if constexpr (std::is_same_v<Part, PatternProfile>) {
      return sort == SortBy::weight ? part->weight : part->metrics.bytes;
    } else {
      return sort == SortBy::weight ? part->calls : part->most_bytes;
    }
  });
  return order;
}

/// `top` is how many rows a table has.
Document trace_document(const TraceInput& input, SortBy sort, std::size_t top);

// What `a2av info` gives on request.
void add_pattern_detail(Document& document, const TraceInput& input, Id id);
void add_lateness(Document& document, const TraceInput& input, std::size_t top);
void add_stacks(Document& document, const TraceInput& input, std::size_t top);

/// "160 ranks, 28 calls, 4 patterns, 169 MiB"
std::string trace_headline(const Trace& trace);
/// "40: a, b, c, d, ..."
std::string hosts_summary(const std::vector<std::string>& hosts);
/// "point-to-point"
std::string_view part_name(JobPart part);

}  // namespace a2av::report
