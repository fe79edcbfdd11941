#include "analysis/profile/profile.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "core/trace/cohorts.hpp"

namespace a2av {
namespace {

void add_pattern_times(const Trace& trace, const TraceTimes& times, Profile& profile) {
  std::vector<std::vector<Id>> calls(trace.patterns.size());
  for (Id call = 0; call < trace.calls.size(); ++call) calls[trace.calls[call].pattern].push_back(call);
  double all = 0;
  for (PatternProfile& pattern : profile.patterns) {
    const std::vector<CallTimes> samples = times.samples(calls[pattern.id]);
    pattern.median = median_times(samples);
    pattern.timed_calls = static_cast<std::uint64_t>(
        std::ranges::count_if(calls[pattern.id], [&](Id call) { return !trace.spans_of(call).empty(); }));
    for (const CallTimes& sample : samples) {
      if (!std::isnan(sample.time)) pattern.time_share = std::fmax(pattern.time_share, 0) + sample.time;
    }
    all += std::fmax(pattern.time_share, 0);
    profile.clock_error =
        std::max(profile.clock_error, times.clock_error_of(trace.patterns[pattern.id].group));
  }
  for (PatternProfile& pattern : profile.patterns) pattern.time_share /= all;
  for (const auto field : {&CallTimes::time, &CallTimes::wait, &CallTimes::transfer}) {
    std::vector<double> seconds(trace.groups.size());
    for (const PatternProfile& pattern : profile.patterns) {
      seconds[trace.patterns[pattern.id].group] +=
          static_cast<double>(pattern.weight) * pattern.median.*field;
    }
    profile.total.*field = largest_rank_total(trace.groups, seconds);
  }
}

std::vector<Id> most_often_last(const std::vector<Lateness>& entries) {
  std::vector<Id> ids;
  for (Id id = 0; id < entries.size(); ++id) {
    if (entries[id].last > 0) ids.push_back(id);
  }
  std::ranges::stable_sort(ids, std::greater(), [&](Id id) { return entries[id].last; });
  return ids;
}

void add_lateness(const Trace& trace, const TraceTimes& times, Profile& profile) {
  profile.ranks.resize(trace.ranks);
  profile.hosts.resize(has_nodes(trace) ? trace.hosts.size() : 0);
  std::vector<Id> seen_in(profile.hosts.size(), no_id);
  for (Id each = 0; each < trace.calls.size(); ++each) {
    const Id call = times.stand_ins()[each];
    const Group& ranks = trace.group_of(trace.calls[call]);
    const auto spans = trace.spans_of(call);
    for (std::size_t i = 0; i < spans.size(); ++i)
      profile.ranks[ranks[i]].time += static_cast<double>(inside_mpi(trace, call, i).ns()) / 1e9;
    const std::vector<double> waits = times.waits(call);
    if (waits.empty()) continue;
    const auto [first, last] = std::ranges::minmax_element(spans, {}, &Span::enter_ns);
    const double late = static_cast<double>(last->enter_ns - first->enter_ns) / 1e9;
    if (late <= times.clock_error_of(trace.patterns[trace.calls[call].pattern].group)) continue;

    const auto came_last = [&](Lateness& entry) {
      ++entry.last;
      entry.late += late;
    };
    const Rank latest = ranks[static_cast<std::size_t>(last - spans.begin())];
    came_last(profile.ranks[latest]);
    if (!seen_in.empty()) came_last(profile.hosts[number_of(trace.processes[latest].host)]);
    for (std::size_t i = 0; i < ranks.size(); ++i) {
      ++profile.ranks[ranks[i]].ordered_calls;
      profile.ranks[ranks[i]].wait += waits[i];
      if (seen_in.empty()) continue;
      const Id host = number_of(trace.processes[ranks[i]].host);
      if (std::exchange(seen_in[host], each) != each) ++profile.hosts[host].ordered_calls;
    }
  }
  profile.last_ranks = most_often_last(profile.ranks);
  profile.last_hosts = most_often_last(profile.hosts);
  const bool durations = std::ranges::any_of(trace.timings.calls, &CallTiming::durations);
  double wait = unknown;
  double time = 0;
  for (Lateness& own : profile.ranks) {
    if (own.ordered_calls > 0) wait = std::fmax(wait, 0) + own.wait;
    time += own.time;
    if (own.ordered_calls == 0) own.wait = unknown;
    if (!durations) own.time = unknown;
  }
  // Arrivals may be from another run than durations, and so be further apart than those are long.
  if (durations && time > 0) profile.waiting_share = std::min(wait / time, 1.0);
  if (profile.hosts.empty()) return;
  const std::vector<Portion> nodes = node_portions(rank_portions(trace, profile), trace.hosts);
  for (std::size_t host = 0; host < nodes.size(); ++host) {
    profile.hosts[host].time = nodes[host].time;
    profile.hosts[host].wait = nodes[host].wait;
  }
}

std::vector<SiteProfile> site_profiles(const Trace& trace, const TraceTimes& times,
                                       const std::vector<PatternMetrics>& metrics) {
  std::vector<SiteProfile> sites(trace.sites.size());
  for (Id call = 0; call < trace.calls.size(); ++call) {
    const Id id = trace.calls[call].site;
    if (id == no_id) continue;
    SiteProfile& site = sites[id];
    site = {id, site.calls + 1, site.bytes + metrics[trace.calls[call].pattern].bytes, site.time};
    for (const CallTimes& sample : times.samples({&call, 1})) {
      if (!std::isnan(sample.time)) site.time = std::fmax(site.time, 0) + sample.time;
    }
  }
  std::erase_if(sites, [](const SiteProfile& site) { return site.calls == 0; });
  std::ranges::stable_sort(sites, std::greater(), [](const SiteProfile& site) {
    return std::pair(std::fmax(site.time, 0), site.bytes);
  });
  return sites;
}

void add_cohorts(const Trace& trace, const TraceTimes& times, std::span<const CallKind> kinds,
                 const std::vector<PatternMetrics>& metrics, Profile& profile) {
  const Cohorts cohorts = cohorts_of(trace, kinds);
  profile.cohorts.resize(cohorts.count);
  profile.varied = trace.sweep.names.empty() && is_varied(trace.patterns.size(), cohorts.count);
  std::vector<Bytes> heaviest(cohorts.count);
  std::vector<std::vector<Id>> calls(cohorts.count);
  std::vector<Id> cohort_of_call(trace.calls.size());
  for (Id index = 0; const CallKind& kind : kinds) {
    const Id id = cohorts.of_kind[index++];
    const PatternMetrics& own = metrics[kind.pattern];
    const Bytes bytes = kind.calls.size() * own.bytes;
    CohortProfile& cohort = profile.cohorts[id];
    if (cohort.calls == 0)
      cohort = {.id = id, .form = kind_name(kind), .heaviest = kind.pattern, .ranks = own.ranks};
    if (bytes > heaviest[id]) cohort.heaviest = kind.pattern;
    heaviest[id] = std::max(heaviest[id], bytes);
    cohort.calls += kind.calls.size();
    ++cohort.patterns;
    cohort.least_bytes = std::min(cohort.least_bytes, own.bytes);
    cohort.most_bytes = std::max(cohort.most_bytes, own.bytes);
    cohort.byte_share += static_cast<double>(bytes) / std::max(1.0, static_cast<double>(profile.total_bytes));
    cohort.imbalance +=
        static_cast<double>(kind.calls.size()) * std::max(own.send_imbalance, own.recv_imbalance);
    calls[id].insert(calls[id].end(), kind.calls.begin(), kind.calls.end());
    for (const Id call : kind.calls) cohort_of_call[call] = id;
  }
  double all = 0;
  for (CohortProfile& cohort : profile.cohorts) {
    cohort.imbalance /= static_cast<double>(cohort.calls);
    const std::vector<CallTimes> samples = times.samples(calls[cohort.id]);
    cohort.median = median_times(samples);
    cohort.time_share = 0;
    for (const CallTimes& sample : samples) cohort.time_share += std::fmax(sample.time, 0);
    all += cohort.time_share;
  }
  for (CohortProfile& cohort : profile.cohorts)
    cohort.time_share = all > 0 ? cohort.time_share / all : unknown;
  std::ranges::stable_sort(profile.cohorts, std::greater(), &CohortProfile::byte_share);
  profile.page_faults = page_faults_of(trace, cohort_of_call);
  if (profile.page_faults) profile.faulted_share = share_faulted(trace, *profile.page_faults);
}

}  // namespace

Profile profile_of(const Trace& trace) {
  Profile profile;
  profile.total_bytes = total_bytes(trace);
  const std::vector<PatternMetrics> metrics = pattern_metrics(trace);
  const auto weights = weights_of(trace);
  std::vector<std::vector<std::string>> forms(trace.patterns.size());
  const std::vector<CallKind> kinds = kinds_of(trace);
  for (const CallKind& kind : kinds) forms[kind.pattern].push_back(kind_name(kind));

  profile.patterns.reserve(metrics.size());
  for (const Id id : heaviest_first(trace)) {
    PatternProfile& pattern =
        profile.patterns.emplace_back(PatternProfile{id, weights[id], metrics[id], std::move(forms[id])});
    pattern.byte_share =
        static_cast<double>(pattern.total_bytes()) / std::max(1.0, static_cast<double>(profile.total_bytes));
    profile.to_self += pattern.weight * pattern.metrics.to_self;
    if (const auto& nodes = pattern.metrics.nodes) {
      profile.on_node = profile.on_node.value_or(0) + pattern.weight * nodes->on_node;
      profile.off_node = profile.off_node.value_or(0) + pattern.weight * nodes->off_node;
    }
  }
  const TraceTimes times(trace);
  if (trace.timed()) {
    add_pattern_times(trace, times, profile);
    add_lateness(trace, times, profile);
  }
  profile.cost = cost_of(trace);
  profile.breakdown = breakdown_of(trace);
  add_cohorts(trace, times, kinds, metrics, profile);
  profile.sites = site_profiles(trace, times, metrics);
  return profile;
}

std::vector<Portion> rank_portions(const Trace& trace, const Profile& profile) {
  const std::vector<HostId> hosts = recorded_hosts(trace);
  std::vector<Portion> portions;
  for (const Traffic& traffic : traffic_by_rank(trace, hosts)) {
    const auto rank = static_cast<Rank>(portions.size());
    Portion& portion = portions.emplace_back(Portion{hosts.empty() ? "" : trace.host_name_of(rank), traffic});
    if (profile.ranks.empty()) continue;
    portion.time = profile.ranks[rank].time;
    portion.wait = profile.ranks[rank].wait;
  }
  return portions;
}

}  // namespace a2av
