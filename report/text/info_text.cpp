#include "report/text/info_text.hpp"

#include <algorithm>

#include "core/base/text_table.hpp"
#include "core/base/units.hpp"
#include "core/result_format/result.hpp"
#include "core/trace/rest_patterns.hpp"
#include "report/text/findings.hpp"
#include "report/text/rest_text.hpp"
#include "report/text/site_text.hpp"

namespace a2av {
namespace {

std::string bytes_text(Bytes bytes) { return format_bytes(static_cast<double>(bytes)); }
std::string share_text(std::uint64_t part, std::uint64_t whole) {
  return format_percent(whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole));
}

template <class T>
std::span<const T> first_of(const std::vector<T>& all, std::size_t count) {
  return std::span(all).first(std::min(count, all.size()));
}

std::string where_text(Bytes total, Bytes to_self, std::optional<Bytes> off_node) {
  if (!off_node)
    return share_text(to_self, total) +
           " to self; --ranks-per-node splits the rest into on-node and off-node";
  return fmt::format("{} to self, {} on-node, {} off-node", share_text(to_self, total),
                     share_text(total - to_self - *off_node, total), share_text(*off_node, total));
}

std::string heading(const std::string& name, const Trace& trace, const Profile& profile) {
  std::string text = fmt::format("{}: {}{}\n", printable(name), trace_headline(trace),
                                 trace.complete ? "" : " (incomplete)");
  std::vector<std::string> opening{profile.breakdown ? breakdown_text(trace, *profile.breakdown) : ""};
  if (const auto cost = cost_sentences(profile.cost);
      !cost.empty() && (!trace.calls.empty() || profile.cost.shared_cores))
    opening.push_back(join(cost, "\n") + "\n");
  std::erase(opening, "");
  if (!opening.empty()) text += "\n" + join(opening, "\n") + "\n";
  for (const auto& [key, value] : trace.provenance)
    text += fact_line(key, value.size() > 86 ? value.substr(0, 83) + "..." : value);
  text += fact_line(
      "identity",
      format_identity(trace_identity(trace)) +
          (has_rest_traffic(trace) ? ", and of the rest " + format_identity(rest_identity(trace)) : ""));
  if (!trace.grid.empty()) {
    std::vector<std::string> extents;
    for (const Rank extent : trace.grid) extents.push_back(std::to_string(extent));
    text += fact_line("grid", join(extents, "x"));
  }
  if (!trace.hosts.empty()) text += fact_line("hosts", hosts_summary(trace.hosts));
  if (!trace.calls.empty())
    text += fact_line("bytes", where_text(profile.total_bytes, profile.to_self, profile.off_node));
  if (!std::isnan(profile.total.time) && !profile.varied) {
    text += fact_line("typical", fmt::format("total {}: weight x median, of each call's slowest rank",
                                             format_time(profile.total.time)));
  }
  if (profile.clock_error > 0 && std::isfinite(profile.clock_error)) {
    text += fact_line("clocks", fmt::format("agree within {}; a wait or transfer below that is withheld",
                                            format_time(profile.clock_error)));
  }
  for (const Tally& tally : trace.tallies) {
    text += fact_line(
        "also",
        fmt::format(
            "{} to {}, {} on the slowest rank{}; counted, not recorded", count_of(tally.calls, "call"),
            tally.function, format_time(static_cast<double>(tally.time_ns) / 1e9),
            tally.wait_ns ? fmt::format(" (wait {})", format_time(static_cast<double>(*tally.wait_ns) / 1e9))
                          : ""));
  }
  for (const std::string& note : first_of(trace.notes, 4)) text += fact_line("note", note);
  if (trace.notes.size() > 4)
    text += fact_line("note", fmt::format("and {} more in --json", trace.notes.size() - 4));
  return text;
}

std::string pattern_tables(const Trace& trace, const Profile& profile, const InfoOptions& options) {
  TextTable traffic({"pattern", "<point", "weight", "bytes", "share", "ranks", "<who sends", "<class",
                     "imbalance: send", "recv", "node"});
  TextTable times({"pattern", "time", "share", "wait", "transfer"});
  const auto patterns = sorted_patterns(profile, options.sort);
  for (const PatternProfile* pattern : first_of(patterns, options.top)) {
    const PatternMetrics& metrics = pattern->metrics;
    traffic.add(
        {std::to_string(pattern->id), point_name(trace.sweep, trace.patterns[pattern->id].point),
         format_count(pattern->weight), bytes_text(metrics.bytes), format_percent(pattern->byte_share),
         trace.groups.size() > 1 ? format_count(metrics.ranks) : "",
         fmt::format("{} to {}", metrics.senders, metrics.receivers), std::string(metrics.shape),
         fmt::format("{:.2f}", metrics.send_imbalance), fmt::format("{:.2f}", metrics.recv_imbalance),
         metrics.nodes && trace.hosts.size() > 1 ? fmt::format("{:.2f}", metrics.nodes->imbalance) : ""});
    times.add({std::to_string(pattern->id), format_time(pattern->median.time),
               format_percent(pattern->time_share), format_time(pattern->median.wait),
               format_time(pattern->median.transfer)});
  }
  std::string text = "\n" + traffic.text();
  if (patterns.size() > options.top)
    text += fmt::format("  and {} more; see --top\n", format_count(patterns.size() - options.top));
  return trace.timed() ? text + "\nMedians per call:\n" + times.text() : text;
}

std::string cohort_table(const Profile& profile, const InfoOptions& options) {
  TextTable table({"cohort", "<form", "calls", "patterns", "bytes per call", "share", "imbalance", "time",
                   "share", "wait", "transfer"});
  std::vector<CohortProfile> cohorts = profile.cohorts;
  std::ranges::stable_sort(cohorts, std::greater(), [&](const CohortProfile& cohort) -> long double {
    switch (options.sort) {
      case SortBy::weight: return cohort.calls;
      case SortBy::bytes: return cohort.most_bytes;
      case SortBy::time: return std::fmax(cohort.time_share, 0);
      default: return 0;
    }
  });
  for (const CohortProfile& cohort : first_of(cohorts, options.top)) {
    std::vector<std::string> row{std::to_string(cohort.id),
                                 cohort.form == "MPI_Alltoallv" ? "" : cohort.form,
                                 format_count(cohort.calls),
                                 format_count(cohort.patterns),
                                 bytes_text(cohort.least_bytes) + " to " + bytes_text(cohort.most_bytes),
                                 format_percent(cohort.byte_share),
                                 fmt::format("{:.2f}", cohort.imbalance)};
    if (!std::isnan(cohort.time_share)) {
      row.insert(row.end(), {format_time(cohort.median.time), format_percent(cohort.time_share),
                             format_time(cohort.median.wait), format_time(cohort.median.transfer)});
    }
    table.add(std::move(row));
  }
  return fmt::format("\nThe patterns are many, so similar calls are grouped into cohorts{}:\n{}{}",
                     std::isnan(cohorts[0].time_share) ? "" : ". Times are medians per call", table.text(),
                     cohorts.size() > options.top ? fmt::format("  and {} more; see --top\n",
                                                                format_count(cohorts.size() - options.top))
                                                  : "");
}

std::string pattern_detail(const Trace& trace, const PatternProfile& pattern) {
  const PatternMetrics& metrics = pattern.metrics;
  const auto peers = [](const Spread& spread) {
    return fmt::format("{:g} to {:g} (median {:g})", spread.min, spread.max, spread.median);
  };
  std::string text = fmt::format("Pattern {}: {}, {} {} to {}\n", pattern.id, metrics.shape,
                                 count_of(metrics.senders, "rank"), metrics.senders == 1 ? "sends" : "send",
                                 format_count(metrics.receivers));
  text += fact_line("calls", fmt::format("{} of {}, {} of all bytes", format_count(pattern.weight),
                                         join(pattern.forms, " and "), format_percent(pattern.byte_share)));
  text += fact_line(
      "ranks", fmt::format("{} ({}), {} idle", format_count(metrics.ranks),
                           format_ranges(trace.group_of(trace.patterns[pattern.id]), 8), metrics.idle_ranks));
  text += fact_line("peers", fmt::format("a sender has {}, a receiver {}", peers(metrics.send_peers),
                                         peers(metrics.recv_peers)));
  text += fact_line(
      "messages",
      fmt::format("{}, from {} to {} (median {}); {} of the cells are empty", format_count(metrics.messages),
                  format_bytes(metrics.message_bytes.min), format_bytes(metrics.message_bytes.max),
                  format_bytes(metrics.message_bytes.median), format_percent(metrics.sparsity)));
  text += fact_line("bytes",
                    format_count(metrics.bytes) + ": " +
                        where_text(metrics.bytes, metrics.to_self,
                                   metrics.nodes ? std::optional(metrics.nodes->off_node) : std::nullopt));
  text += fact_line("imbalance", fmt::format("{:.2f} over senders, {:.2f} over receivers",
                                             metrics.send_imbalance, metrics.recv_imbalance));
  if (metrics.nodes)
    text += fact_line("nodes", fmt::format("{}, {} idle, imbalance {:.2f}", metrics.nodes->nodes,
                                           metrics.nodes->idle_nodes, metrics.nodes->imbalance));
  if (pattern.timed_calls > 0) {
    text += fact_line("median",
                      fmt::format("{} (wait {}, transfer {}) over {}", format_time(pattern.median.time),
                                  format_time(pattern.median.wait), format_time(pattern.median.transfer),
                                  count_of(pattern.timed_calls, "call")));
  }
  if (const auto& origin = trace.patterns[pattern.id].origin)
    text += fact_line("origin", fmt::format("pattern {} of the original trace", origin->pattern));
  return text;
}

std::string lateness_tables(const Trace& trace, const Profile& profile, std::size_t top) {
  if (most_often_last(profile.ranks).empty()) return "\nThis trace does not say who comes last.\n";
  std::string text;
  for (const bool hosts : {false, true}) {
    const std::vector<Lateness>& entries = hosts ? profile.hosts : profile.ranks;
    TextTable table({"rank", "<host", "last", "of its calls", "mean lateness then", "own wait"});
    const std::vector<Id> order = most_often_last(entries);
    for (const Id id : first_of(order, top)) {
      const Lateness& entry = entries[id];
      table.add({hosts ? "" : std::to_string(id),
                 profile.hosts.empty() ? ""
                 : hosts               ? trace.hosts[id]
                                       : trace.host_name_of(id),
                 format_count(entry.last), share_text(entry.last, entry.ordered_calls),
                 format_time(entry.late / static_cast<double>(entry.last)), format_time(entry.wait)});
    }
    if (entries.size() > 1)
      text += fmt::format("\n{} that come last:\n{}", hosts ? "Hosts" : "Ranks", table.text());
  }
  return text;
}

std::string sites_text(const Trace& trace, const Profile& profile, std::size_t top) {
  if (profile.sites.empty()) return "\nThis trace has no call sites.\n";
  std::string text;
  for (const SiteProfile& site : first_of(profile.sites, top)) {
    text += fmt::format("\nCall site {}: {}, {}{}\n", site.site, count_of(site.calls, "call"),
                        bytes_text(site.bytes), std::isnan(site.time) ? "" : ", " + format_time(site.time));
    for (const Frame& frame : trace.sites[site.site])
      text += fmt::format("    {}\n", printable(frame_text(frame)));
  }
  if (profile.sites.size() > top)
    text += fmt::format("\nand {} more; see --top\n", format_count(profile.sites.size() - top));
  return text;
}

}  // namespace

std::string fact_line(std::string_view label, std::string_view text) {
  return fmt::format("  {:<12}{}\n", printable(label), printable(text));
}

std::string hosts_summary(const std::vector<std::string>& hosts) {
  return fmt::format("{}: {}{}", hosts.size(), join(first_of(hosts, 4), ", "),
                     hosts.size() > 4 ? ", ..." : "");
}

std::string trace_headline(const Trace& trace) {
  if (trace.calls.empty()) return count_of(trace.ranks, "rank") + ", no all-to-all calls";
  return fmt::format("{}, {}, {}, {}", count_of(trace.ranks, "rank"), count_of(trace.calls.size(), "call"),
                     count_of(trace.patterns.size(), "pattern"), bytes_text(total_bytes(trace)));
}

std::vector<const PatternProfile*> sorted_patterns(const Profile& profile, SortBy sort) {
  std::vector<const PatternProfile*> patterns;
  for (const PatternProfile& pattern : profile.patterns) patterns.push_back(&pattern);
  std::ranges::stable_sort(patterns, std::greater(), [&](const PatternProfile* pattern) -> long double {
    switch (sort) {
      case SortBy::weight: return pattern->weight;
      case SortBy::bytes: return pattern->metrics.bytes;
      case SortBy::time: return std::fmax(pattern->time_share, 0);
      default: return 0;
    }
  });
  return patterns;
}

std::string info_text(const std::string& name, const Trace& trace, const Profile& profile,
                      const Findings& findings, const InfoOptions& options) {
  std::string detail;
  if (options.pattern)
    detail += "\n" + pattern_detail(
                         trace, *std::ranges::find(profile.patterns, *options.pattern, &PatternProfile::id));
  if (options.late) detail += lateness_tables(trace, profile, options.top);
  if (options.sites) detail += sites_text(trace, profile, options.top);
  if (!detail.empty()) return fmt::format("{}: {}\n{}", printable(name), trace_headline(trace), detail);

  if (trace.calls.empty())
    return heading(name, trace, profile) +
           "\nIt has no all-to-all calls. More: --traffic point-to-point, --json\n";
  std::string text =
      heading(name, trace, profile) +
      (profile.varied ? cohort_table(profile, options) : pattern_tables(trace, profile, options)) +
      "\nFindings:\n";
  for (const auto& [finding, next] : findings_text(name, trace, profile, findings))
    text += fmt::format("  - {}\n{}", printable(finding),
                        next.empty() ? "" : "    Next: " + printable(next) + "\n");
  return text + fmt::format("\nMore: --pattern N{}{}, --json\n", trace.timed() ? ", --late" : "",
                            trace.sites.empty() ? "" : ", --sites");
}

}  // namespace a2av
