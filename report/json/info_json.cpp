#include "core/base/json.hpp"
#include "core/base/units.hpp"
#include "core/trace/site_text.hpp"
#include "report/answers/findings.hpp"
#include "report/json/json.hpp"

namespace a2av::report {
namespace {

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

Json spread_json(const Spread& spread) {
  return {{"min", spread.min}, {"median", spread.median}, {"max", spread.max}};
}

Json pattern_json(const Trace& trace, const PatternProfile& profile) {
  const PatternMetrics& metrics = profile.metrics;
  const Pattern& pattern = trace.patterns[profile.id];
  const auto of_nodes = [&](auto field) { return metrics.nodes ? Json(*metrics.nodes.*field) : Json(); };
  Json parameters = Json::object();
  for (std::size_t i = 0; i < trace.sweep.names.size(); ++i)
    parameters[trace.sweep.names[i]] = trace.sweep.points[pattern.point][i];
  return {{"id", profile.id},
          {"weight", profile.weight},
          {"ranks", metrics.ranks},
          {"bytes", metrics.bytes},
          {"messages", metrics.messages},
          {"senders", metrics.senders},
          {"receivers", metrics.receivers},
          {"send_imbalance", metrics.send_imbalance},
          {"recv_imbalance", metrics.recv_imbalance},
          {"node_imbalance", of_nodes(&NodeMetrics::imbalance)},
          {"class", metrics.shape},
          {"forms", profile.forms},
          {"group", pattern.group},
          {"byte_share", profile.byte_share},
          {"sparsity", metrics.sparsity},
          {"idle_ranks", metrics.idle_ranks},
          {"nodes", of_nodes(&NodeMetrics::nodes)},
          {"idle_nodes", of_nodes(&NodeMetrics::idle_nodes)},
          {"self_bytes", metrics.to_self},
          {"on_node_bytes", of_nodes(&NodeMetrics::on_node)},
          {"off_node_bytes", of_nodes(&NodeMetrics::off_node)},
          {"message_bytes", spread_json(metrics.message_bytes)},
          {"send_peers", spread_json(metrics.send_peers)},
          {"recv_peers", spread_json(metrics.recv_peers)},
          {"timed_calls", profile.timed_calls},
          {"median_s", profile.median.time},
          {"wait_s", profile.median.wait},
          {"transfer_s", profile.median.transfer},
          {"time_share", profile.time_share},
          {"origin", pattern.origin ? Json(pattern.origin->pattern) : Json()},
          {"parameters", std::move(parameters)}};
}

template <class Name>
Json lateness_json(const std::vector<Lateness>& entries, const std::vector<Id>& order, const char* key,
                   Name name_of) {
  Json list = Json::array();
  for (const Id id : order) {
    const Lateness& entry = entries[id];
    list.push_back({{key, name_of(id)},
                    {"last", entry.last},
                    {"calls", entry.ordered_calls},
                    {"mean_lateness_s", entry.late / static_cast<double>(entry.last)}});
  }
  return list;
}

Json cohorts_json(const Profile& profile) {
  Json cohorts = Json::array();
  for (const CohortProfile& cohort : profile.cohorts) {
    cohorts.push_back({{"id", cohort.id},
                       {"form", cohort.form},
                       {"ranks", cohort.ranks},
                       {"calls", cohort.calls},
                       {"patterns", cohort.patterns},
                       {"heaviest_pattern", cohort.heaviest},
                       {"min_bytes", cohort.least_bytes},
                       {"max_bytes", cohort.most_bytes},
                       {"byte_share", cohort.byte_share},
                       {"imbalance", cohort.imbalance},
                       {"median_s", cohort.median.time},
                       {"wait_s", cohort.median.wait},
                       {"transfer_s", cohort.median.transfer},
                       {"time_share", cohort.time_share}});
  }
  return cohorts;
}

Json sites_json(const Trace& trace, const Profile& profile) {
  Json sites = Json::array();
  for (const SiteProfile& site : profile.sites) {
    Json frames = Json::array();
    for (const Frame& frame : trace.sites[site.site]) {
      frames.push_back({{"function", frame.function},
                        {"file", frame.file},
                        {"line", frame.line},
                        {"module", frame.module},
                        {"address", frame.address}});
    }
    sites.push_back({{"id", site.site},
                     {"calls", site.calls},
                     {"bytes", site.bytes},
                     {"time_s", site.time},
                     {"frames", std::move(frames)}});
  }
  return sites;
}

Json costs_json(std::span<const CallsCost> costs, std::span<const std::string> sites) {
  Json list = Json::array();
  for (const CallsCost& cost : costs) {
    list.push_back({{"function", cost.function},
                    {"rank", cost.rank},
                    {"calls", static_cast<std::uint64_t>(std::min(cost.calls, 1e18))},
                    {"spent_s", cost.spent},
                    {"wait_s", cost.wait},
                    {"transfer_s", cost.transfer()},
                    {"mean_s", cost.mean}});
    if (cost.site != no_id) list.back()["site"] = sites[cost.site];
  }
  return list;
}

Json delays_json(const Trace& trace, std::span<const SiteTimes> delays, std::span<const std::string> sites) {
  Json list = Json::array();
  for (const SiteTimes& delay : delays) {
    const bool at_end = delay.site == no_id;
    list.push_back({{"rank", delay.rank},
                    {"function", at_end ? Json() : Json(trace.timings.timeline->sites[delay.site].function)},
                    {"site", at_end ? Json() : Json(sites[delay.site])},
                    {"caused_s", delay.caused},
                    {"ratio", delay.ratio},
                    {"lasting", delay.lasting}});
  }
  return list;
}

Json rest_json(const std::optional<Breakdown>& breakdown) {
  constexpr std::array<const char*, rest_classes> keys{"point_to_point", "collectives", "one_sided", "io"};
  Json json;
  for (std::size_t each = 0; breakdown && each < rest_classes; ++each) {
    const auto& [calls, bytes, spent, mean] = breakdown->classes[each];
    json[keys[each]] = {{"calls", calls}, {"bytes", or_null(bytes)}, {"spent_s", spent}, {"mean_s", mean}};
  }
  return json;
}

}  // namespace

std::string info_json(const TraceInput& input, SortBy sort, std::size_t top) {
  const Trace& trace = input.trace;
  const Profile& profile = input.profile;
  Json patterns = Json::array();
  for (const PatternProfile* pattern : sorted_by(profile.patterns, sort)) {
    if (patterns.size() < top) patterns.push_back(pattern_json(trace, *pattern));
  }
  Json groups = Json::array();
  for (const Group& group : trace.groups) groups.push_back(format_ranges(group));
  Json lines = Json::array();
  for (const FindingText& finding : findings_text(input)) lines.push_back(finding.line());
  const std::optional<Timeline>& timeline = trace.timings.timeline;
  const std::vector<std::string> step_sites = timeline ? step_site_texts(trace) : std::vector<std::string>();
  const Waits& waits = input.waits;
  Json others = Json::array();
  for (const Tally& tally : trace.tallies) {
    others.push_back({{"function", tally.function},
                      {"calls", tally.calls},
                      {"time_s", static_cast<double>(tally.time_ns) / 1e9},
                      {"wait_s", tally.wait_ns ? static_cast<double>(*tally.wait_ns) / 1e9 : unknown}});
  }
  return json_text(
      {{"ranks", trace.ranks},
       {"calls", trace.calls.size()},
       {"total_bytes", profile.total_bytes},
       {"identity", format_identity(trace_identity(trace))},
       {"rest_identity", trace.rest ? Json(format_identity(rest_identity(trace))) : Json()},
       {"complete", trace.complete},
       {"self_bytes", profile.to_self},
       {"on_node_bytes", or_null(profile.on_node)},
       {"off_node_bytes", or_null(profile.off_node)},
       {"timestamps", trace.timings.timestamps},
       {"run_s", profile.cost.run},
       {"spent_s", profile.cost.spent},
       {"spent_wait_s", profile.cost.wait},
       {"spent_transfer_s", profile.cost.transfer()},
       {"in_flight_s", profile.cost.in_flight},
       {"shared_cores", profile.cost.shared_cores},
       {"waiting_share", profile.waiting_share},
       {"share_of_run", profile.cost.share_of_run()},
       {"computing_s", profile.breakdown ? profile.breakdown->computing : unknown},
       {"all_to_all_s", profile.breakdown ? profile.breakdown->all_to_all : unknown},
       {"rest", rest_json(profile.breakdown)},
       {"timeline",
        timeline ? Json{{"calls", timeline->calls}, {"share_of_run", timeline->share_of_run()}} : Json()},
       {"functions", costs_json(waits.functions, step_sites)},
       {"function_sites", costs_json(first_of(waits.sites, top), step_sites)},
       {"delays", delays_json(trace, first_of(waits.delays, top), step_sites)},
       {"delayed",
        timeline ? Json{{"lasting_s", waits.lasting}, {"noise_s", waits.noise}, {"turns_s", waits.turns}}
                 : Json()},
       {"page_faults", or_null(profile.page_faults)},
       {"total_s", profile.total.time},
       {"wait_s", profile.total.wait},
       {"transfer_s", profile.total.transfer},
       {"clock_error_s", trace.timings.timestamps ? profile.clock_error : unknown},
       {"provenance", trace.provenance},
       {"notes", trace.notes},
       {"findings", std::move(lines)},
       {"grid", trace.grid},
       {"hosts", trace.hosts},
       {"groups", std::move(groups)},
       {"other_collectives", std::move(others)},
       {"patterns", std::move(patterns)},
       {"cohorts", cohorts_json(profile)},
       {"late_ranks", lateness_json(profile.ranks, profile.last_ranks, "rank", [](Id rank) { return rank; })},
       {"late_hosts",
        lateness_json(profile.hosts, profile.last_hosts, "host", [&](Id host) { return trace.hosts[host]; })},
       {"sites", sites_json(trace, profile)}});
}

}  // namespace a2av::report
