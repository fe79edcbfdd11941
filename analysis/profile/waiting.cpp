#include "analysis/profile/waiting.hpp"

#include <algorithm>

namespace a2av {
namespace {

/// The timeline's times are rounded to about this.
constexpr std::int64_t least_wait_ns = 1000;
/// A probe waited for the next call's message if less computing follows it, beyond a part of its own length.
constexpr std::int64_t most_after_probe_ns = 20'000;

/// No member leaves before all have come.
bool synchronises(RestFunction function) {
  using enum RestFunction;
  return function == barrier || function == allreduce || function >= allgather;
}

/// The moment at which another rank's call let a call go on.
struct Release {
  StepPlace by;
  std::int64_t time_ns = 0;
};

class Causes {
 public:
  explicit Causes(const LinkedExcerpt& linked) : linked_(linked) {}

  /// The probe before a call, if there is one. Otherwise the call itself.
  [[nodiscard]] Id beginning_of(StepPlace call) const {
    const LinkedSteps& own = linked_.ranks[call.rank];
    if (call.index == 0) return 0;
    const Step& before = own.steps[call.index - 1];
    const std::int64_t probe_ns = before.exit_ns - own.enter_ns(call.index - 1);
    const bool probed = before.kind.action == Action::poll && !before.kind.described &&
                        before.site != no_id &&
                        own.steps[call.index].computing_ns < most_after_probe_ns + probe_ns / 4;
    return probed ? call.index - 1 : call.index;
  }

  /// It is by no rank if the call did not wait.
  [[nodiscard]] Release release_of(StepPlace call) const {
    const LinkedSteps& own = linked_.ranks[call.rank];
    const std::int64_t enter_ns = own.enter_ns(beginning_of(call));
    const std::int64_t exit_ns = own.steps[call.index].exit_ns;
    Release latest{{}, enter_ns + least_wait_ns};
    // What came after the call's end cannot have held it up, unless it must have: clocks and rounding err.
    const auto consider = [&](StepPlace other, bool needed) {
      const std::int64_t time_ns = linked_.enter_ns(other);
      if (other.rank != call.rank && time_ns > latest.time_ns &&
          (needed || time_ns <= exit_ns + least_wait_ns + (exit_ns - enter_ns) / 8))
        latest = {{other.rank, linked_.ranks[other.rank].firsts[other.index]}, time_ns};
    };
    for (Id index = call.index; index < own.steps.size() && own.firsts[index] == call.index; ++index) {
      if (own.joints[index] == no_id || own.steps[index].kind.starts) continue;
      const Id start = own.start_of(index);
      const Step& step = own.steps[start];
      const Joint& joint = linked_.joints[own.joints[index]];
      const StepPlace other = step.is_message() ? linked_.partner_of({call.rank, start}) : joint.last;
      consider(other, step.kind.action == Action::receive ||
                          (step.kind.action == Action::collective && synchronises(step.function)));
      if (step.kind.action == Action::collective) consider(joint.other, false);
      // Most libraries move a large message only while both ranks are inside MPI.
      if (const Id wait = linked_.ranks[other.rank].waits[other.index]; wait != no_id)
        consider({other.rank, wait}, false);
    }
    latest.time_ns = std::min(latest.time_ns, exit_ns);
    return latest.time_ns > enter_ns + least_wait_ns ? latest : Release();
  }

 private:
  const LinkedExcerpt& linked_;
};

std::int64_t end_of(const LinkedSteps& own) { return own.steps.empty() ? 0 : own.steps.back().exit_ns; }

std::vector<Stretch> waits_in(const LinkedExcerpt& linked, const Causes& causes) {
  std::vector<Stretch> waits;
  for (Rank rank = 0; rank < linked.ranks.size(); ++rank) {
    const LinkedSteps& own = linked.ranks[rank];
    for (Id first = 0; first < own.steps.size(); ++first) {
      if (own.firsts[first] != first || own.joints[first] == no_id) continue;
      const Release release = causes.release_of({rank, first});
      for (Id index = causes.beginning_of({rank, first}); release.by.rank != no_id && index <= first;
           ++index) {
        const std::int64_t to_ns = std::min(release.time_ns, own.steps[index].exit_ns);
        if (own.enter_ns(index) < to_ns) waits.push_back({{rank, index}, own.enter_ns(index), to_ns});
      }
    }
  }
  return waits;
}

/// Backwards from the rank that ends last. Wherever a rank waited, the path goes on with the one it waited
/// for.
std::vector<CriticalComputing> critical_path(const LinkedExcerpt& linked, const Causes& causes) {
  std::vector<CriticalComputing> path;
  std::vector<Id> passed;  // per rank, the first step that the path has had
  for (const LinkedSteps& own : linked.ranks) passed.push_back(static_cast<Id>(own.steps.size()));
  auto rank = static_cast<Rank>(std::ranges::max_element(linked.ranks, {}, end_of) - linked.ranks.begin());
  for (std::int64_t until_ns = INT64_MAX; passed[rank] > 0;) {
    StepPlace call{rank, linked.ranks[rank].firsts[passed[rank] - 1]};
    // A call that the path leaves may be entered again, since its rank's coming released the other.
    passed[rank] = call.index + 1;
    if (const StepPlace by = causes.release_of(call).by; by.rank != no_id && passed[by.rank] > 0) {
      // Within the rounding of times, that may be a call which the path has had already.
      const StepPlace next{by.rank, linked.ranks[by.rank].firsts[std::min(by.index, passed[by.rank] - 1)]};
      if (next.index == by.index || linked.enter_ns(next) > linked.enter_ns(call)) call = next;
    }
    rank = call.rank;
    passed[rank] = call.index;
    const std::int64_t to_ns = std::min(linked.enter_ns(call), until_ns);
    const std::int64_t from_ns = linked.enter_ns(call) - linked.step(call).computing_ns;
    if (from_ns >= to_ns) continue;
    path.push_back({{call, from_ns, to_ns}});
    until_ns = from_ns;
  }
  std::ranges::reverse(path);
  return path;
}

/// A wait covers a run of the path's stretches whole, and two in part.
void add_idle_time(std::span<CriticalComputing> path, std::span<const Stretch> waits, double share) {
  std::vector<std::int64_t> ends_ns;
  for (const CriticalComputing& each : path) ends_ns.push_back(each.stretch.to_ns);
  std::vector<int> more_waiting(path.size() + 1);
  for (const auto& [call, from_ns, to_ns] : waits) {
    const auto first = static_cast<std::size_t>(std::ranges::upper_bound(ends_ns, from_ns) - ends_ns.begin());
    const auto last = static_cast<std::size_t>(std::ranges::upper_bound(ends_ns, to_ns) - ends_ns.begin());
    ++more_waiting[first];
    --more_waiting[last];
    for (const auto& [id, time_ns, sign] : {std::tuple(first, from_ns, -1), std::tuple(last, to_ns, 1)}) {
      if (id < path.size())
        path[id].idle_ns +=
            sign * static_cast<double>(std::max<std::int64_t>(time_ns - path[id].stretch.from_ns, 0));
    }
  }
  double waiting = 0;
  for (std::size_t id = 0; auto& [stretch, idle_ns] : path) {
    waiting += more_waiting[id++];
    const auto length_ns = static_cast<double>(stretch.to_ns - stretch.from_ns);
    idle_ns = std::min(length_ns, share * (idle_ns + waiting * length_ns));
  }
}

}  // namespace

Waiting waiting_in(const LinkedExcerpt& linked, bool ends_run) {
  const Causes causes(linked);
  Waiting waiting{waits_in(linked, causes), critical_path(linked, causes)};
  const std::size_t in_calls = waiting.waits.size();
  for (const LinkedSteps& own : linked.ranks) {
    if (ends_run) waiting.waits.push_back({{}, end_of(own), INT64_MAX});
  }
  add_idle_time(waiting.path, waiting.waits, 1 / std::max(1.0, static_cast<double>(linked.ranks.size()) - 1));
  waiting.waits.resize(in_calls);
  return waiting;
}

}  // namespace a2av
