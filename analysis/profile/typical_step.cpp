#include "analysis/profile/typical_step.hpp"

#include <algorithm>

#include "analysis/profile/waiting.hpp"

namespace a2av {
namespace {

constexpr double finest_part = 1.0 / 1000;
constexpr std::size_t most_periods = 150;
/// A delay that costs less of the run is not worth a mark.
constexpr double least_marked = 0.01;

class StepWindow {
 public:
  StepWindow(std::int64_t begin_ns, std::int64_t end_ns) : begin_ns_(begin_ns), end_ns_(end_ns) {}

  [[nodiscard]] Period period(std::int64_t from_ns, std::int64_t to_ns) const {
    const auto inside = [&](std::int64_t time_ns) {
      return static_cast<double>(std::clamp(time_ns, begin_ns_, end_ns_) - begin_ns_) / 1e9;
    };
    return {inside(from_ns), inside(to_ns)};
  }
  [[nodiscard]] double length() const { return period(begin_ns_, end_ns_).to; }

  void add(std::vector<Period>& periods, std::int64_t from_ns, std::int64_t to_ns) const {
    const Period next = period(from_ns, to_ns);
    if (next.from >= next.to) return;
    if (!periods.empty() && std::abs(next.from - periods.back().to) < finest_part * length()) {
      periods.back().to = next.to;
    } else {
      periods.push_back(next);
    }
  }

 private:
  std::int64_t begin_ns_;
  std::int64_t end_ns_;
};

void keep_longest_periods(std::vector<Period>& periods) {
  std::ranges::stable_sort(periods, {}, [](const Period& each) { return each.from - each.to; });
  periods.resize(std::min(periods.size(), most_periods));
  std::ranges::sort(periods, {}, &Period::from);
}

std::vector<Id> calls_at(const std::vector<Step>& steps, Id site) {
  std::vector<Id> calls;
  for (Id index = 0; index < steps.size(); ++index) {
    if (steps[index].site == site && !steps[index].kind.continues) calls.push_back(index);
  }
  return calls;
}

}  // namespace

std::optional<TypicalStep> typical_step_of(const Trace& trace, const Waits& waits, Rank most_ranks) {
  if (waits.sites.empty() ||
      std::ranges::count(trace.processes, unknown_clock_error, &Process::clock_error_ns) > 0)
    return std::nullopt;
  TypicalStep step;
  if (!waits.delays.empty() && waits.delays[0].caused >= least_marked * waits.run)
    step.delay = waits.delays[0];
  const Rank rank = step.delay ? step.delay->rank : waits.sites[0].rank;
  const Id site = step.delay ? step.delay->site : waits.sites[0].site;
  const Timeline& timeline = *trace.timings.timeline;
  const Excerpt& excerpt = *std::ranges::max_element(timeline.excerpts, {}, [&](const Excerpt& each) {
    return calls_at(decode_steps(each.steps[rank]), site).size();
  });
  const LinkedExcerpt linked = link_steps(trace, excerpt);
  const LinkedSteps& own = linked.ranks[rank];
  const std::vector<Id> calls = calls_at(own.steps, site);
  if (calls.empty()) return std::nullopt;
  std::vector<Id> order = whole_group(static_cast<Id>(calls.size()));
  // A site that is called in bursts has its delay before the first call of each.
  std::ranges::stable_sort(order, {}, [&](Id place) { return own.steps[calls[place]].computing_ns; });
  double half = 0;
  for (const Id call : calls) half += static_cast<double>(own.steps[call].computing_ns) / 2;
  const Id place = *std::ranges::find_if(order, [&](Id each) {
    return (half -= static_cast<double>(own.steps[calls[each]].computing_ns)) <= 0.5;
  });
  const Step& chosen = own.steps[calls[place]];
  const std::int64_t enter_ns = own.enter_ns(calls[place]);
  const std::int64_t margin_ns = (chosen.exit_ns - enter_ns + chosen.computing_ns) / 2;
  const std::int64_t begin_ns =
      std::max(excerpt.begin_ns, std::min(enter_ns - chosen.computing_ns - margin_ns,
                                          place > 0 ? own.steps[calls[place - 1]].exit_ns : INT64_MAX));
  const std::int64_t end_ns =
      std::min(excerpt.end_ns, std::max(chosen.exit_ns + margin_ns,
                                        place + 1 < calls.size() ? own.steps[calls[place + 1]].exit_ns : 0));
  if (end_ns <= begin_ns) return std::nullopt;

  const StepWindow window(begin_ns, end_ns);
  step.begin = static_cast<double>(begin_ns) / 1e9;
  step.length = window.length();
  step.delayed = window.period(enter_ns - chosen.computing_ns, enter_ns);
  const Rank every = (trace.ranks - 1) / most_ranks + 1;
  for (Rank shown = rank % every; shown < trace.ranks; shown += every) {
    RankInStep& lane = step.ranks.emplace_back(RankInStep{shown});
    for (Id index = 0; const Step& each : linked.ranks[shown].steps) {
      if (!each.kind.continues) window.add(lane.calls, linked.enter_ns({shown, index}), each.exit_ns);
      ++index;
    }
  }
  for (const auto& [call, from_ns, to_ns] : waiting_in(linked, excerpt.end_ns == timeline.run_ns).waits) {
    if (call.rank % every == rank % every) window.add(step.ranks[call.rank / every].waits, from_ns, to_ns);
  }
  for (RankInStep& lane : step.ranks) {
    keep_longest_periods(lane.calls);
    keep_longest_periods(lane.waits);
  }
  return step;
}

}  // namespace a2av
