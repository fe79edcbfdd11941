#include "replay/job/interrupts.hpp"

#include <algorithm>
#include <cmath>
#include <queue>
#include <utility>

#include "replay/job/job_plan.hpp"

namespace a2av::replay {
namespace {

/// Even an empty message is a packet.
constexpr double packet_bytes = 1500;

struct UnderWay {
  std::int64_t begin_ns = 0;
  std::int64_t end_ns = 0;
};

/// Per joint. A message leaves once it is sent, and a collective once all have come.
std::vector<UnderWay> times_under_way(const LinkedExcerpt& linked) {
  std::vector<UnderWay> times;
  for (Id id = 0; const Joint& joint : linked.joints) {
    const std::int64_t begin_ns =
        linked.enter_ns(linked.step(joint.last).is_message() ? linked.sender_of(id) : joint.last);
    times.push_back({begin_ns, begin_ns + 1});
    ++id;
  }
  for (const LinkedSteps& own : linked.ranks) {
    for (Id index = 0; index < own.steps.size(); ++index) {
      if (const Id joint = own.joints[index]; joint != no_id)
        times[joint].end_ns = std::max(times[joint].end_ns, own.steps[index].exit_ns);
    }
  }
  return times;
}

/// What a rank has had under way, up to a moment.
class Progress {
 public:
  struct Sums {
    double bytes = 0;
    std::int64_t busy_ns = 0;
  };

  void add(UnderWay time, double bytes) {
    const double rate = bytes / static_cast<double>(time.end_ns - time.begin_ns);
    changes_.emplace(time.begin_ns, rate);
    changes_.emplace(time.end_ns, -rate);
  }

  /// The moments must rise.
  Sums until(std::int64_t time_ns) {
    for (; !changes_.empty() && changes_.top().first <= time_ns; changes_.pop()) {
      pass_to(changes_.top().first);
      open_ += changes_.top().second > 0 ? 1 : -1;
      rate_ = open_ == 0 ? 0 : rate_ + changes_.top().second;
    }
    pass_to(time_ns);
    return sums_;
  }

 private:
  using Change = std::pair<std::int64_t, double>;  ///< of the rate

  void pass_to(std::int64_t time_ns) {
    const std::int64_t passed_ns = time_ns - std::exchange(now_ns_, time_ns);
    sums_.bytes += rate_ * static_cast<double>(passed_ns);
    sums_.busy_ns += open_ > 0 ? passed_ns : 0;
  }

  std::priority_queue<Change, std::vector<Change>, std::greater<>> changes_;
  std::int64_t now_ns_ = 0;
  std::int64_t open_ = 0;
  double rate_ = 0;
  Sums sums_;
};

}  // namespace

Interrupts::Interrupts(const Trace& trace) : trace_(trace) {
  if (std::ranges::none_of(trace.processes, &Process::interrupted_ns)) return;
  ranks_.resize(trace.ranks);
  for (const Pattern& pattern : trace.patterns) {
    const Group& group = trace.groups[pattern.group];
    double bytes = 0;
    for (const Cell& cell : pattern.cells) {
      if (trace.processes[group[cell.src]].host != trace.processes[group[cell.dst]].host)
        bytes += static_cast<double>(cell.bytes) + packet_bytes;
    }
    bytes_of_pattern_.push_back(2 * bytes / static_cast<double>(group.size()));
  }
}

double Interrupts::bytes_between_hosts(Rank rank, const Step& step) const {
  if (step.kind.action == Action::call) return bytes_of_pattern_[trace_.calls[step.subject].pattern];
  const auto is_away = [&](Rank other) {
    return trace_.processes[other].host != trace_.processes[rank].host;
  };
  if (step.is_message()) return is_away(step.subject) ? static_cast<double>(step.bytes) + packet_bytes : 0;
  const Group& group = trace_.timings.timeline->communicators[step.subject];
  if (!is_away(group.front()) && !is_away(group.back())) return 0;
  return 2 * (bytes_of_member(step.function, step.bytes, group.size()) + packet_bytes);
}

void Interrupts::take_off(const Excerpt& excerpt, LinkedExcerpt& linked) {
  if (ranks_.empty()) return;
  const Timeline& timeline = *trace_.timings.timeline;
  const std::vector<UnderWay> times = times_under_way(linked);
  const auto length_ns = static_cast<double>(excerpt.end_ns - excerpt.begin_ns);
  const double share_of_run = length_ns / static_cast<double>(timeline.run_ns);
  for (Rank rank = 0; rank < ranks_.size(); ++rank) {
    LinkedSteps& own = linked.ranks[rank];
    Progress progress;
    double all_bytes = 0;
    for (Id index = 0; index < own.steps.size(); ++index) {
      const double bytes = own.steps[index].is_joint() ? bytes_between_hosts(rank, own.steps[index]) : 0;
      if (bytes > 0) progress.add(times[own.joints[index]], bytes);
      all_bytes += bytes;
    }
    const double all_ns = share_of_run * static_cast<double>(trace_.processes[rank].interrupted_ns);
    double taken_ns = 0;
    double exposed_ns = 0;
    double computing_ns = 0;
    for (std::int64_t last_exit_ns = 0; Step & step : own.steps) {
      // What a loop that only waits seems to compute are interrupts from anywhere in it.
      const bool waits = step.kind.action == Action::poll && !step.kind.described;
      const Progress::Sums from = progress.until(last_exit_ns);
      const Progress::Sums to = progress.until(waits ? step.exit_ns : last_exit_ns + step.computing_ns);
      const auto most_ns = static_cast<double>(std::min(to.busy_ns - from.busy_ns, step.computing_ns));
      const double time_ns =
          most_ns == 0 ? 0 : std::clamp(all_ns * (to.bytes - from.bytes) / all_bytes, 0.0, most_ns);
      computing_ns += static_cast<double>(step.computing_ns);
      step.computing_ns -= std::llround(time_ns);
      taken_ns += time_ns;
      exposed_ns += most_ns;
      last_exit_ns = step.exit_ns;
    }
    // Packets also leave the caches cold, and so slow computing that they never interrupt.
    exposed_ns = std::max(exposed_ns, all_ns * computing_ns / length_ns);
    ranks_[rank].taken_s += timeline.weight_of(excerpt) * taken_ns / 1e9;
    ranks_[rank].left_s += timeline.weight_of(excerpt) * (std::min(all_ns, exposed_ns) - taken_ns) / 1e9;
  }
}

Interrupts::Totals Interrupts::totals() const {
  Totals all;
  for (const auto [taken_s, left_s] : ranks_) {
    all = {all.mean_taken_s + taken_s / trace_.ranks, std::max(all.most_taken_s, taken_s),
           std::max(all.most_left_s, left_s)};
  }
  return all;
}

}  // namespace a2av::replay
