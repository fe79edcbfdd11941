#include "analysis/profile/cost.hpp"

#include <map>

#include "core/trace/call_times.hpp"
#include "core/trace/cohorts.hpp"
#include "core/trace/provenance.hpp"

namespace a2av {
namespace {

/// Beyond this share of what a rank spent, the clocks' error leaves its wait unknown.
constexpr double max_doubt = 0.1;

struct RankCost {
  double spent = 0;
  double wait = 0;
  double doubt = 0;  ///< how far the wait may be off
  double in_flight = 0;
};

Cost cost_from_durations(const Trace& trace) {
  std::vector<double> spent(trace.ranks);
  for (Id call = 0; call < trace.calls.size(); ++call) {
    if (!trace.timings.calls[call].durations) return {};
    const Group& ranks = trace.group_of(trace.calls[call]);
    for (std::size_t i = 0; const Span& span : trace.spans_of(call))
      spent[ranks[i++]] += static_cast<double>(span.exit_ns - span.enter_ns) / 1e9;
  }
  const auto longest = std::ranges::max_element(spent);
  return {static_cast<Rank>(longest - spent.begin()), *longest};
}

/// From the timed calls to all. What a rank spent is exact where its summary has it.
void scale_to_all_calls(const Trace& trace, const StandIns& stand_ins, std::vector<RankCost>& ranks) {
  std::vector<double> weights(trace.calls.size());
  for (Id call = 0; call < trace.calls.size(); ++call) ++weights[stand_ins[call]];
  std::vector<std::array<RankCost, 2>> sums(trace.ranks);  // plain, and weighted
  for (Id call = 0; call < trace.calls.size(); ++call) {
    const auto spans = trace.spans_of(call);
    if (spans.empty()) continue;
    const std::int64_t last_ns = std::ranges::max(spans, {}, &Span::enter_ns).enter_ns;
    for (std::size_t i = 0; const Rank rank : trace.group_of(trace.calls[call])) {
      const InsideMpi inside = inside_mpi(trace, call, i);
      for (const bool weighted : {false, true}) {
        const double weight = weighted ? weights[call] : 1;
        RankCost& sum = sums[rank][weighted];
        sum.spent += weight * static_cast<double>(inside.ns());
        sum.wait += weight * static_cast<double>(inside.waited_ns(last_ns));
        sum.doubt += weight;
        sum.in_flight += weight * static_cast<double>(spans[i].exit_ns - spans[i].enter_ns);
      }
      ++i;
    }
  }
  for (Rank rank = 0; RankCost & own : ranks) {
    const auto& [plain, weighted] = sums[rank];
    for (const auto field : {&RankCost::spent, &RankCost::wait, &RankCost::doubt, &RankCost::in_flight}) {
      if (plain.*field > 0) own.*field *= weighted.*field / plain.*field;
    }
    const auto exact_ns =
        trace.rest && !trace.rest->times.empty() ? trace.rest->times[rank].all_to_all_ns : std::nullopt;
    if (exact_ns > 0 && own.spent > 0) {
      const double spent = static_cast<double>(exact_ns.value_or(0)) / 1e9;
      own.wait *= spent / std::exchange(own.spent, spent);
    }
    ++rank;
  }
}

std::vector<RankCost> rank_costs(const Trace& trace) {
  const TraceTimes times(trace);
  std::vector<RankCost> ranks(trace.ranks);
  std::vector<SpentTime> inside(trace.ranks);
  std::vector<SpentTime> in_flight(trace.timings.flights.empty() ? 0 : trace.ranks);
  for (Id call = 0; call < trace.calls.size(); ++call) {
    const auto spans = trace.spans_of(call);
    if (spans.empty()) continue;
    const Id group = trace.patterns[trace.calls[call].pattern].group;
    const std::int64_t last_ns = std::ranges::max(spans, {}, &Span::enter_ns).enter_ns;
    for (std::size_t i = 0; const Rank rank : trace.groups[group]) {
      ranks[rank].doubt += times.clock_error_of(group);
      const bool in_turn = !trace.orders.contains(rank);
      inside[rank].add(inside_mpi(trace, call, i), last_ns, in_turn);
      if (!in_flight.empty()) in_flight[rank].add({spans[i], nullptr}, last_ns, in_turn);
      ++i;
    }
  }
  for (Rank rank = 0; rank < trace.ranks; ++rank) {
    std::tie(ranks[rank].spent, ranks[rank].wait) = inside[rank].spent_and_wait();
    ranks[rank].in_flight = in_flight.empty() ? unknown : in_flight[rank].spent_and_wait().first;
  }
  if (times.stand_ins().any()) scale_to_all_calls(trace, times.stand_ins(), ranks);
  return ranks;
}

}  // namespace

std::vector<double> spent_by_rank(const Trace& trace) {
  std::vector<double> spent;
  for (const RankCost& rank : rank_costs(trace)) spent.push_back(rank.spent);
  return spent;
}

Cost cost_of(const Trace& trace) {
  if (!trace.calls.empty() && trace.timings.spans.empty()) return {};
  if (!trace.calls.empty() && !trace.timings.timestamps) return cost_from_durations(trace);
  const std::vector<RankCost> ranks = rank_costs(trace);
  const auto longest = std::ranges::max_element(ranks, {}, &RankCost::spent);
  Cost cost{static_cast<Rank>(longest - ranks.begin()), longest->spent};
  cost.in_flight = longest->in_flight;
  cost.shared_cores = shared_cores(trace);
  if (longest->doubt <= max_doubt * cost.spent) cost.wait = longest->wait;
  if (trace.calls.empty() && !trace.processes.empty())
    cost.rank = static_cast<Rank>(std::ranges::max_element(trace.processes, {}, &Process::run_ns) -
                                  trace.processes.begin());
  if (!trace.processes.empty() && trace.processes[cost.rank].run_ns > 0)
    cost.run = static_cast<double>(std::ranges::max(trace.processes, {}, &Process::run_ns).run_ns) / 1e9;
  return cost;
}

std::optional<std::uint64_t> page_faults_of(const Trace& trace, std::span<const Id> cohort_of_call) {
  const Timings& timings = trace.timings;
  if (timings.page_faults.empty()) return trace.timings.states.empty() ? std::nullopt : std::optional(0);
  struct Alike {
    std::uint64_t uncounted = 0;  ///< calls since the last that was counted
    std::uint32_t last = 0;
  };
  // Per site and cohort, then per position. The next count stands for a call, since first calls have most.
  std::map<std::pair<Id, Id>, std::vector<Alike>> known;
  std::uint64_t faults = 0;
  for (Id call = 0; call < trace.calls.size(); ++call) {
    std::vector<Alike>& ranks = known[{trace.calls[call].site, cohort_of_call[call]}];
    ranks.resize(trace.group_of(trace.calls[call]).size());
    for (std::size_t i = 0; i < ranks.size(); ++i) {
      const std::uint64_t span = timings.calls[call].first + i;
      ++ranks[i].uncounted;
      if (!timings.calls[call].any() || (!timings.faults_counted.empty() && !timings.faults_counted[span]))
        continue;
      faults += ranks[i].uncounted * timings.page_faults[span];
      ranks[i] = {0, timings.page_faults[span]};
    }
  }
  for (const auto& [key, ranks] : known) {
    for (const Alike& rank : ranks) faults += rank.uncounted * rank.last;
  }
  return faults;
}

std::optional<std::uint64_t> page_faults_of(const Trace& trace) {
  const std::vector<CallKind> kinds = kinds_of(trace);
  const Cohorts cohorts = cohorts_of(trace, kinds);
  std::vector<Id> cohort_of_call(trace.calls.size());
  for (Id kind = 0; kind < kinds.size(); ++kind) {
    for (const Id call : kinds[kind].calls) cohort_of_call[call] = cohorts.of_kind[kind];
  }
  return page_faults_of(trace, cohort_of_call);
}

double share_faulted(const Trace& trace, std::uint64_t faults) {
  return std::min(1.0, static_cast<double>(faults) * static_cast<double>(page_bytes_of(trace)) /
                           static_cast<double>(total_bytes(trace)));
}

bool maps_buffers_anew(const Trace& trace, std::optional<std::uint64_t> faults) {
  return faults >= std::max<std::uint64_t>(256 * std::uint64_t{trace.ranks}, trace.calls.size()) &&
         share_faulted(trace, *faults) >= 0.1;
}

double paging_share(const Trace& trace) {
  // The kernel's time has other causes too, such as copying messages. A small page's fault takes less than
  // this.
  constexpr double most_ns_per_fault = 3000;
  double share = 0;
  for (const Process& process : trace.processes) {
    const double ns = std::min(static_cast<double>(process.paging.system_ns),
                               static_cast<double>(process.paging.repeated_faults) * most_ns_per_fault);
    if (process.run_ns > 0) share = std::max(share, ns / static_cast<double>(process.run_ns));
  }
  return std::min(1.0, share);
}

}  // namespace a2av
