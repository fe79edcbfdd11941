#include "report/answers/trace.hpp"

#include "core/base/files.hpp"
#include "core/base/units.hpp"
#include "core/trace/provenance.hpp"
#include "core/trace/rest_patterns.hpp"
#include "core/trace/site_text.hpp"
#include "report/answers/findings.hpp"
#include "report/answers/waits.hpp"

namespace a2av::report {
namespace {

std::string bytes_text(Bytes bytes) { return format_bytes(static_cast<double>(bytes)); }
std::string share_text(std::uint64_t part, std::uint64_t whole) {
  return format_percent(whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole));
}

std::string where_text(Bytes total, Bytes to_self, std::optional<Bytes> off_node) {
  if (!off_node)
    return share_text(to_self, total) +
           " to self; --ranks-per-node splits the rest into on-node and off-node";
  return fmt::format("{} to self, {} on-node, {} off-node", share_text(to_self, total),
                     share_text(total - to_self - *off_node, total), share_text(*off_node, total));
}

std::string traffic_words(const ClassCost& cost, std::string_view noun) {
  const std::string bytes = format_bytes(static_cast<double>(cost.bytes.value_or(0)));
  return cost.calls == 0 ? (cost.bytes > 0 ? bytes : "")
         : cost.bytes    ? bytes + " in " + count_of(cost.calls, noun)
                         : "";
}

/// Every share is of the mean rank, so that they add up. The rank that spent most is named apart.
void add_run(Document& document, const Trace& trace, const Breakdown& breakdown) {
  const std::array<std::string, job_parts> traffic{
      breakdown.whole ? "" : "with the calls that were left out",
      traffic_words({trace.calls.size(), total_bytes(trace)}, "call"),
      traffic_words(breakdown.of(RestClass::point_to_point), "message"),
      traffic_words(breakdown.of(RestClass::collectives), "call")};
  if (std::isnan(breakdown.run)) {
    if (!traffic[2].empty()) document.say("The rest has {} point to point.", traffic[2]);
    if (!traffic[3].empty()) document.say("The rest has {} of other collectives.", traffic[3]);
    return;
  }
  Figure figure(
      "rows", fmt::format("Where the run of {} went, on average over the ranks", format_time(breakdown.run)),
      "Waiting is included.",
      {{"part", "text", "label"},
       {"time", "seconds", "value"},
       {"of the run", "share"},
       {"traffic", "text"}});
  figure.wide = true;
  std::vector<std::string> shares;
  for (std::size_t part = 0; part < job_parts; ++part) {
    if (part > played_parts && breakdown.classes[part - 2].calls == 0) continue;
    const double seconds = breakdown.mean_of(part);
    const std::string_view name = part_name(static_cast<JobPart>(part));
    figure.add({name, seconds, seconds / breakdown.run, traffic[part]});
    if (seconds >= least_share_of_run * breakdown.run || (part == 1 && seconds > 0))
      shares.push_back(fmt::format("{} to {}", formatted(seconds / breakdown.run, "share"), name));
  }
  document.gist(
      "{}", document.opening = fmt::format("On average over the ranks, the run gives {}.", listed(shares)));
  document.show(Section::time, figure);
}

void add_cost(Document& document, const Cost& cost, bool has_means) {
  if (cost.shared_cores) return document.lead("No shares of the run are given: {}.", shared_cores_note);
  if (std::isnan(cost.spent))
    return document.gist("The trace says what its all-to-all calls sent, but not how long they took.");
  const bool has_run = !std::isnan(cost.share_of_run());
  const auto part = [&](double seconds) {
    return format_time(seconds) +
           (has_run ? fmt::format(" ({})", formatted(seconds / cost.run, "share")) : "");
  };
  if (has_run && !has_means)
    document.lead("{} of the run is in all-to-all calls.", formatted(cost.share_of_run(), "share"));
  document.add(has_run ? Sentence::Role::detail : Sentence::Role::lead,
               fmt::format("Rank {} spent most in all-to-all calls: {}{}{}.", cost.rank, part(cost.spent),
                           has_run ? " of " + format_time(cost.run) : "",
                           std::isnan(cost.wait) ? ""
                                                 : fmt::format(", with {} waiting and {} in transfer",
                                                               part(cost.wait), part(cost.transfer()))));
  if (!has_run) document.gist("The trace does not say how long the whole run was.");
  if (cost.in_flight > 2 * cost.spent)
    document.say("Its nonblocking calls were in flight for {}, mostly beside other work.",
                 format_time(cost.in_flight));
  document.headlines.push_back(
      {"Spent", format_time(cost.spent), fmt::format("by rank {}, the most", cost.rank)});
}

Figure trace_facts(const Trace& trace, const Profile& profile) {
  std::vector<std::pair<std::string, std::string>> facts;
  for (const auto& [key, value] : trace.provenance) {
    facts.emplace_back(key, value.size() > 86 ? value.substr(0, 83) + "..." : value);
    if (key != "traffic") continue;
    const auto own =
        std::ranges::count(trace.calls, "", [&](const Call& call) { return traffic_name(trace, call); });
    if (own > 0 && own < std::ssize(trace.calls)) facts.back().second += " and all-to-all";
  }
  facts.emplace_back(
      "identity",
      format_identity(trace_identity(trace)) +
          (has_rest_traffic(trace) ? ", and of the rest " + format_identity(rest_identity(trace)) : ""));
  std::vector<std::string> extents;
  for (const Rank extent : trace.grid) extents.push_back(std::to_string(extent));
  facts.emplace_back("grid", join(extents, "x"));
  facts.emplace_back("hosts", hosts_summary(trace.hosts));
  if (!trace.calls.empty())
    facts.emplace_back("bytes", where_text(profile.total_bytes, profile.to_self, profile.off_node));
  if (!std::isnan(profile.total.time) && !profile.varied)
    facts.emplace_back("typical", fmt::format("total {}: weight x median, of each call's slowest rank",
                                              format_time(profile.total.time)));
  if (profile.clock_error > 0 && std::isfinite(profile.clock_error))
    facts.emplace_back("clocks", fmt::format("agree within {}; a wait or transfer below that is withheld",
                                             format_time(profile.clock_error)));
  for (const Tally& tally : trace.tallies) {
    facts.emplace_back(
        "also",
        fmt::format(
            "{} to {}, {} on the slowest rank{}; counted, not recorded", count_of(tally.calls, "call"),
            tally.function, format_time(static_cast<double>(tally.time_ns) / 1e9),
            tally.wait_ns ? fmt::format(" (wait {})", format_time(static_cast<double>(*tally.wait_ns) / 1e9))
                          : ""));
  }
  return facts_of(facts);
}

/// The columns and cells that patterns and cohorts have in common come last.
template <class Part, class Cells>
Figure parts_table(const std::vector<Part>& parts, const std::string& noun, std::vector<Series> columns,
                   Cells cells_of, SortBy sort, std::size_t top) {
  const bool timed = std::ranges::any_of(parts, [](const Part& part) { return part.time_share > 0; });
  const std::string first = sort == SortBy::weight          ? "The most frequent"
                            : sort == SortBy::bytes         ? "The largest"
                            : sort == SortBy::time && timed ? "The costliest"
                                                            : "The heaviest";
  columns.insert(
      columns.end(),
      {{"time", "seconds"}, {"of all time", "share"}, {"wait", "seconds"}, {"transfer", "seconds"}});
  Figure figure("table", fmt::format("{} {}s{}", first, noun, timed ? ", with median times per call" : ""),
                "Imbalance is the busiest rank over the mean.", columns);
  figure.keep(first, top, parts.size(), noun);
  const std::vector<const Part*> order = sorted_by(parts, sort);
  for (const Part* part : first_of(order, top)) {
    std::vector<Value> row = cells_of(*part);
    row.insert(row.end(), {part->median.time, part->time_share, part->median.wait, part->median.transfer});
    figure.add(row);
  }
  return figure;
}

Figure pattern_table(const Trace& trace, const Profile& profile, SortBy sort, std::size_t top) {
  const auto cells = [&](const PatternProfile& pattern) -> std::vector<Value> {
    const PatternMetrics& metrics = pattern.metrics;
    return {pattern.id,
            point_name(trace.sweep, trace.patterns[pattern.id].point),
            pattern.weight,
            metrics.bytes,
            pattern.byte_share,
            trace.groups.size() > 1 ? metrics.ranks : unknown,
            metrics.senders,
            metrics.receivers,
            metrics.shape,
            metrics.send_imbalance,
            metrics.recv_imbalance,
            metrics.nodes && trace.hosts.size() > 1 ? metrics.nodes->imbalance : unknown};
  };
  return parts_table(profile.patterns, "pattern",
                     {{"pattern", "id"},
                      {"point", "text"},
                      {"weight", "count"},
                      {"per call", "bytes"},
                      {"of all bytes", "share"},
                      {"ranks", "count"},
                      {"senders", "count"},
                      {"receivers", "count"},
                      {"class", "text"},
                      {"send imbalance", "ratio"},
                      {"receive imbalance", "ratio"},
                      {"node imbalance", "ratio"}},
                     cells, sort, top);
}

Figure cohort_table(const Profile& profile, SortBy sort, std::size_t top) {
  const bool plain = std::ranges::all_of(
      profile.cohorts, [](const CohortProfile& cohort) { return cohort.form == "MPI_Alltoallv"; });
  const auto cells = [&](const CohortProfile& cohort) -> std::vector<Value> {
    return {cohort.id,          plain ? "" : cohort.form, cohort.calls,      cohort.patterns,
            cohort.least_bytes, cohort.most_bytes,        cohort.byte_share, cohort.imbalance};
  };
  return parts_table(profile.cohorts, "cohort",
                     {{"cohort", "id"},
                      {"form", "text"},
                      {"calls", "count"},
                      {"patterns", "count"},
                      {"smallest call", "bytes"},
                      {"largest call", "bytes"},
                      {"of all bytes", "share"},
                      {"imbalance", "ratio"}},
                     cells, sort, top);
}

void add_calls(Document& document, const Trace& trace, const Profile& profile, SortBy sort, std::size_t top) {
  const auto most = [](const auto& part) {
    return fmt::format("{} most, with {}.", std::isnan(part.time_share) ? "moves" : "costs",
                       shares_text(part.byte_share, part.time_share));
  };
  const PatternProfile& costliest = *sorted_by(profile.patterns, SortBy::time)[0];
  if (profile.varied) {
    const CohortProfile& cohort = *sorted_by(profile.cohorts, SortBy::time)[0];
    document.lead("The patterns are many, so similar calls are grouped into cohorts.");
    document.gist("Cohort {}, of {}, {}", cohort.id, count_of(cohort.calls, "call"), most(cohort));
  } else if (profile.patterns.size() > 1 && profile.total_bytes > 0 && trace.sweep.names.empty()) {
    document.gist("The calls have {} patterns, or matrices of bytes. Pattern {} {}",
                  format_count(profile.patterns.size()), costliest.id, most(costliest));
  }
  document.show(Section::patterns,
                profile.varied ? cohort_table(profile, sort, top) : pattern_table(trace, profile, sort, top));
  document.headlines.insert(
      document.headlines.end(),
      {{"Calls", format_count(trace.calls.size()), "of " + count_of(trace.patterns.size(), "pattern")},
       {"Bytes", bytes_text(profile.total_bytes),
        profile.off_node ? share_text(*profile.off_node, profile.total_bytes) + " off-node" : "in all calls"},
       {"Imbalance",
        formatted(std::max(costliest.metrics.send_imbalance, costliest.metrics.recv_imbalance), "ratio"),
        fmt::format("of pattern {}, the {}", costliest.id,
                    std::isnan(costliest.time_share) ? "heaviest" : "costliest")}});
}

void add_findings(Document& document, const TraceInput& input) {
  const std::size_t tied = input.findings.tied;
  const std::vector<FindingText> texts = findings_text(input);
  const bool leads = input.trace.sweep.names.empty();
  if (leads && tied > 1)
    document.lead("{} causes cannot be told apart by what they cost. The cheapest remedy comes first:", tied);
  if (!leads || tied <= 1) document.say("Findings:");
  for (std::size_t place = 0; const auto& [text, advice, next] : texts)
    document.parts.emplace_back(Sentence{
        text,
        leads && place++ < std::max<std::size_t>(tied, 1) ? Sentence::Role::lead : Sentence::Role::detail,
        next});
  document.advice = texts[0].remedy();
  const std::vector<Finding>& ranked = input.findings.ranked;
  if (leads && !ranked.empty() && ranked[0].cause != Cause::sliver) document.opening = texts[0].text;
  if (leads && ranked.empty() && document.opening.empty())
    document.opening =
        fmt::format("Its {} move {} among {}, and nothing stands out in that traffic.",
                    count_of(input.trace.calls.size(), "call"), bytes_text(input.profile.total_bytes),
                    count_of(input.trace.ranks, "rank"));
}

}  // namespace

Document trace_document(const TraceInput& input, SortBy sort, std::size_t top) {
  constexpr std::size_t most_notes = 4;
  const auto& [name, path, trace, profile, findings, waits] = input;
  const NextCommands next{path, trace.ranks};
  Document document{Topic::trace, name, trace_headline(trace) + (trace.complete ? "" : " (incomplete)"),
                    file_name(path)};
  if (!trace.sweep.names.empty())
    document.gist("This is a sweep over {}, with {}.", join(trace.sweep.names, " and "),
                  count_of(trace.sweep.points.size(), "point"));
  if (profile.breakdown) add_run(document, trace, *profile.breakdown);
  if (trace.sweep.names.empty() && (!trace.calls.empty() || profile.cost.shared_cores))
    add_cost(document, profile.cost, profile.breakdown && profile.breakdown->run > 0);
  document.headlines.push_back({"Ranks", format_count(trace.ranks),
                                trace.hosts.empty() ? "" : "on " + count_of(trace.hosts.size(), "host")});
  document.show(Section::summary, trace_facts(trace, profile));
  if (!profile.cost.shared_cores) add_functions(document, input, top);
  if (trace.calls.empty()) {
    if (trace.rest && !trace.rest->messages.empty())
      document.say("To see the exchanges that it writes by hand: {}",
                   next.a2av("info", "--traffic point-to-point"));
    document.advice =
        "To predict the whole job on another platform, run this there: " + next.replay("", "there");
  } else {
    add_calls(document, trace, profile, sort, top);
  }
  if (!trace.calls.empty() || (!findings.ranked.empty() && !profile.cost.shared_cores))
    add_findings(document, input);
  if (!trace.sweep.names.empty())
    document.advice = "Measure it, and report the result: " + next.replay("", "results/sweep");
  if (!trace.complete)
    document.warnings.emplace_back("the trace is incomplete: its capture did not run to the end");
  std::ranges::copy(first_of(trace.notes, most_notes), std::back_inserter(document.warnings));
  if (trace.notes.size() > most_notes)
    document.warnings.push_back(
        fmt::format("`a2av info --json` has {} more", trace.notes.size() - most_notes));
  return document;
}

std::string hosts_summary(const std::vector<std::string>& hosts) {
  if (hosts.empty()) return {};
  return fmt::format("{}: {}{}", hosts.size(), join(first_of(hosts, 4), ", "),
                     hosts.size() > 4 ? ", ..." : "");
}

std::string trace_headline(const Trace& trace) {
  if (trace.calls.empty()) {
    std::uint64_t messages = 0;
    for (const RestMessages& each : trace.rest ? trace.rest->messages : std::vector<RestMessages>())
      messages += each.function == RestFunction::send ? each.messages : 0;
    return fmt::format("{}, {}no all-to-all calls", count_of(trace.ranks, "rank"),
                       messages > 0 ? count_of(messages, "message") + ", " : "");
  }
  return fmt::format("{}, {}, {}, {}", count_of(trace.ranks, "rank"), count_of(trace.calls.size(), "call"),
                     count_of(trace.patterns.size(), "pattern"), bytes_text(total_bytes(trace)));
}

std::string_view part_name(JobPart part) {
  constexpr std::array<std::string_view, job_parts> names{"computing",         "all-to-all", "point-to-point",
                                                          "other collectives", "one-sided",  "file I/O"};
  return names[static_cast<std::size_t>(part)];
}

void add_pattern_detail(Document& document, const TraceInput& input, Id id) {
  const PatternProfile& pattern = *std::ranges::find(input.profile.patterns, id, &PatternProfile::id);
  const PatternMetrics& metrics = pattern.metrics;
  const std::optional<NodeMetrics>& nodes = metrics.nodes;
  const auto& origin = input.trace.patterns[id].origin;
  const auto peers = [](const Spread& spread) {
    return fmt::format("{:g} to {:g} (median {:g})", spread.min, spread.max, spread.median);
  };
  document.say("Pattern {}: {}, {} {} to {}", id, metrics.shape, count_of(metrics.senders, "rank"),
               metrics.senders == 1 ? "sends" : "send", format_count(metrics.receivers));
  document.show(
      Section::patterns,
      facts_of({{"calls", fmt::format("{} of {}, {} of all bytes", format_count(pattern.weight),
                                      join(pattern.forms, " and "), format_percent(pattern.byte_share))},
                {"ranks", fmt::format("{} ({}), {} idle", format_count(metrics.ranks),
                                      format_ranges(input.trace.group_of(input.trace.patterns[id]), 8),
                                      metrics.idle_ranks)},
                {"peers", fmt::format("a sender has {}, a receiver {}", peers(metrics.send_peers),
                                      peers(metrics.recv_peers))},
                {"messages",
                 fmt::format("{}, from {} to {} (median {}); {} of the cells are empty",
                             format_count(metrics.messages), format_bytes(metrics.message_bytes.min),
                             format_bytes(metrics.message_bytes.max),
                             format_bytes(metrics.message_bytes.median), format_percent(metrics.sparsity))},
                {"bytes", format_count(metrics.bytes) + ": " +
                              where_text(metrics.bytes, metrics.to_self,
                                         nodes ? std::optional(nodes->off_node) : std::nullopt)},
                {"imbalance", fmt::format("{:.2f} over senders, {:.2f} over receivers",
                                          metrics.send_imbalance, metrics.recv_imbalance)},
                {"nodes", nodes ? fmt::format("{}, {} idle, imbalance {:.2f}", nodes->nodes,
                                              nodes->idle_nodes, nodes->imbalance)
                                : ""},
                {"median",
                 pattern.timed_calls == 0
                     ? ""
                     : fmt::format("{} (wait {}, transfer {}) over {}", format_time(pattern.median.time),
                                   format_time(pattern.median.wait), format_time(pattern.median.transfer),
                                   count_of(pattern.timed_calls, "call"))},
                {"origin", origin ? fmt::format("pattern {} of the original trace", origin->pattern) : ""}}));
}

void add_lateness(Document& document, const TraceInput& input, std::size_t top) {
  const auto& [name, path, trace, profile, findings, waits] = input;
  add_delays(document, input, top);
  if (profile.cost.shared_cores && !waits.delays.empty())
    document.say("These may be the scheduler's doing: {}.", shared_cores_note);
  std::vector<std::string> worst;
  for (const bool of_ranks : {true, false}) {
    const std::vector<Lateness>& entries = of_ranks ? profile.ranks : profile.hosts;
    const std::vector<Id>& order = of_ranks ? profile.last_ranks : profile.last_hosts;
    if (entries.size() < 2 || order.empty()) continue;
    const std::string noun = of_ranks ? "rank" : "host";
    Figure figure("rows", of_ranks ? "Ranks that come last" : "Hosts that come last",
                  fmt::format("The calls in which all others wait for that {}.", noun),
                  {{noun, "text", "label"},
                   {"on", "text"},
                   {"calls", "count", "value"},
                   {"of its calls", "share"},
                   {"mean lateness then", "seconds"},
                   {"own wait", "seconds"}});
    figure.keep("The first", top, order.size(), noun);
    for (const Id id : first_of(order, top)) {
      const auto last = static_cast<double>(entries[id].last);
      figure.add({of_ranks ? fmt::format("rank {}", id) : trace.hosts[id],
                  of_ranks && !profile.hosts.empty() ? trace.host_name_of(id) : "", last,
                  last / static_cast<double>(entries[id].ordered_calls), entries[id].late / last,
                  entries[id].wait});
    }
    worst.push_back(fmt::format("{}{} ({})", of_ranks ? "" : "host ", figure.texts("label")[0],
                                count_of(entries[order[0]].last, "call")));
    document.show(Section::time, figure);
  }
  if (!worst.empty())
    document.add(profile.waiting_share > 0.05 && !profile.cost.shared_cores ? Sentence::Role::lead
                                                                            : Sentence::Role::detail,
                 fmt::format("Most often last to arrive: {}.", join(worst, " and ")));
}

void add_stacks(Document& document, const TraceInput& input, std::size_t top) {
  const std::vector<SiteProfile>& sites = input.profile.sites;
  add_step_sites(document, input, top);
  if (sites.empty() && input.waits.sites.empty()) document.say("This trace has no call sites.");
  for (const SiteProfile& site : first_of(sites, top)) {
    document.say("Call site {}: {}, {}{}", site.site, count_of(site.calls, "call"), bytes_text(site.bytes),
                 std::isnan(site.time) ? "" : ", " + format_time(site.time));
    for (const Frame& frame : input.trace.sites[site.site]) document.say("    {}", frame_text(frame));
  }
  if (sites.size() > top) document.say("and {} more; see --top", format_count(sites.size() - top));
}

}  // namespace a2av::report
