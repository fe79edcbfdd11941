// As in the engine of single calls, a rank runs ahead until it needs something that has not happened yet.
// Messages go through the queues. A collective takes the time that it takes on its own.
//
// Nobody but the root waits for a small reduction or gather. Only the root is waited for in a small broadcast
// or scatter.
#include "model/engine/job_engine.hpp"

#include <cmath>
#include <queue>
#include <utility>

#include "model/engine/queues.hpp"

namespace a2av::model {
namespace {

constexpr double least_chunk_bytes = 64 << 10;
constexpr double most_chunks = 8;

bool flows_from_root(RestFunction function) {
  using enum RestFunction;
  return function == bcast || function == scatter || function == scatterv;
}
bool flows_to_root(RestFunction function) {
  using enum RestFunction;
  return function == reduce || function == gather || function == gatherv;
}

class JobEngine {
 public:
  JobEngine(const LinkedExcerpt& linked, const JobSetting& setting, const Parameters& parameters)
      : linked_(linked),
        setting_(setting),
        p_(parameters),
        paths_(*setting.wiring),
        queues_(*setting.wiring, parameters, linked.ranks.size(), setting.reaches),
        ranks_(linked.ranks.size()),
        joints_(linked.joints.size()),
        awake_(whole_group(static_cast<Rank>(ranks_.size()))) {
    for (Rank rank = 0; rank < ranks_.size(); ++rank) ranks_[rank].now = beginning_of(rank);
  }

  std::vector<SimulatedRank> run() {
    for (;;) {
      while (!awake_.empty()) {
        const Rank rank = awake_.back();
        awake_.pop_back();
        advance(rank);
      }
      if (chunks_.empty()) break;
      const Waiting chunk = chunks_.top();
      chunks_.pop();
      move_chunk(chunk);
    }
    std::vector<SimulatedRank> runs;
    for (Rank rank = 0; const RankState& state : ranks_)
      runs.push_back({state.now - beginning_of(rank++), state.in_mpi});
    return runs;
  }

 private:
  struct RankState {
    double now = 0;
    Id next = 0;
    bool entered = false;  ///< that step
    Rank next_waiter = no_id;
    std::vector<Id> posted{};  ///< large receives that MPI has had no chance to answer
    std::array<double, played_parts> in_mpi{};
  };
  struct JointState {
    double sent = unknown;  ///< for a collective, when the last that counts came
    double answered = unknown;
    double done = unknown;
    Rank arrived = 0;
    Rank waiter = no_id;  ///< the first of a list
  };
  struct Waiting {
    double time = 0;
    Id message = 0;
    double left = 0;  ///< bytes

    bool operator<(const Waiting& other) const {
      return std::tie(time, message) > std::tie(other.time, other.message);
    }
  };

  [[nodiscard]] double beginning_of(Rank rank) const {
    return static_cast<double>(beginning_ns(linked_.ranks[rank].steps)) / 1e9;
  }
  [[nodiscard]] Id host_of(Rank rank) const { return number_of(setting_.host_of_rank[rank]); }
  [[nodiscard]] bool is_eager(StepPlace place) const {
    const Step& send = linked_.step(place);
    return send.kind.detached ||
           (!send.kind.synchronous &&
            p_.library.eager.allow(static_cast<double>(send.bytes),
                                   host_of(place.rank) == host_of(send.subject), !send.kind.starts));
  }
  [[nodiscard]] Cost cost_of(Id message) const {
    const StepPlace sender = linked_.sender_of(message);
    const Step& step = linked_.step(sender);
    return queues_.cost(host_of(sender.rank), host_of(step.subject), static_cast<double>(step.bytes));
  }

  void advance(Rank rank) {
    const LinkedSteps& own = linked_.ranks[rank];
    const std::vector<float>& ratios = setting_.compute_ratios[rank];
    for (RankState& state = ranks_[rank]; state.next < own.steps.size();
         ++state.next, state.entered = false) {
      const Step& step = own.steps[state.next];
      const StepPlace start{rank, own.start_of(state.next)};
      const Id id = own.joints[state.next];
      if (!std::exchange(state.entered, true)) {
        state.now += static_cast<double>(step.computing_ns) / 1e9 *
                     ratios[std::min<std::size_t>(step.site, ratios.size() - 1)];
        if (step.kind.action == Action::pause || step.kind.described)
          state.now += static_cast<double>(step.exit_ns - own.enter_ns(state.next)) / 1e9;
        if (step.is_joint()) begin(start, id);
        if (!step.kind.starts) answer_requests(state);
      }
      if (id == no_id || step.kind.starts || leaves_early(start, id)) continue;
      JointState& joint = joints_[id];
      if (std::isnan(joint.done)) {
        state.next_waiter = std::exchange(joint.waiter, rank);
        return;
      }
      // Within a host the receiver copies, so no computing hides that.
      const Step& started = linked_.step(start);
      const bool copies = started.kind.action == Action::receive && host_of(started.subject) == host_of(rank);
      const double own_part =
          copies ? static_cast<double>(started.bytes) * cost_of(id).byte_factor / p_.on_node_rate : 0;
      spend(state, started, std::max(joint.done - state.now, own_part));
    }
    answer_requests(ranks_[rank]);
  }

  static void spend(RankState& state, const Step& on, double seconds) {
    state.now += seconds;
    state.in_mpi[on.kind.action == Action::call ? 0 : on.is_message() ? 1 : 2] += seconds;
  }

  [[nodiscard]] bool leaves_early(StepPlace start, Id id) const {
    const Step& step = linked_.step(start);
    if (step.kind.action == Action::send) return is_eager(start);
    return step.kind.action == Action::collective && flows_to_root(step.function) &&
           linked_.joints[id].other.rank != start.rank && step.bytes <= p_.library.eager.usual;
  }

  void begin(StepPlace place, Id id) {
    RankState& state = ranks_[place.rank];
    const Step& step = linked_.step(place);
    JointState& joint = joints_[id];
    spend(state, step, step.is_message() ? cost_of(id).core : p_.message_time);
    if (step.kind.action == Action::send) {
      joint.sent = state.now;
      is_eager(place) ? chunks_.push({state.now, id, static_cast<double>(step.bytes)}) : shake_hands(id);
    } else if (step.kind.action == Action::receive) {
      if (!is_eager(linked_.sender_of(id))) state.posted.push_back(id);
    } else {
      const bool from_root = step.kind.action == Action::collective && flows_from_root(step.function) &&
                             step.bytes <= p_.library.eager.usual;
      joint.sent = std::fmax(joint.sent, state.now);
      if (from_root ? linked_.joints[id].other.rank == place.rank
                    : ++joint.arrived == linked_.joints[id].members)
        finish(id, (from_root ? state.now : joint.sent) + setting_.seconds_of(step));
    }
  }

  /// MPI answers a request to send only inside a call that waits or polls.
  void answer_requests(RankState& state) {
    for (const Id id : state.posted) {
      joints_[id].answered = state.now;
      shake_hands(id);
    }
    state.posted.clear();
  }

  void shake_hands(Id id) {
    const JointState& joint = joints_[id];
    if (std::isnan(joint.sent) || std::isnan(joint.answered)) return;
    const Step& step = linked_.step(linked_.sender_of(id));
    const double one_way = cost_of(id).latency;
    chunks_.push(
        {std::max(joint.sent + one_way, joint.answered) + one_way, id, static_cast<double>(step.bytes)});
  }

  void move_chunk(const Waiting& chunk) {
    const StepPlace sender = linked_.sender_of(chunk.message);
    const Step& step = linked_.step(sender);
    const Id from = host_of(sender.rank);
    const Id to = host_of(step.subject);
    const Id path = paths_.between(from, to);
    const double bytes =
        std::min(chunk.left, std::max(least_chunk_bytes, static_cast<double>(step.bytes) / most_chunks));
    const Cost cost = cost_of(chunk.message);
    const double end = queues_.move(
        chunk.time, {sender.rank, step.subject, from, to, path == no_id ? nullptr : &paths_.links[path],
                     bytes, cost, bytes >= chunk.left});
    if (bytes < chunk.left) return chunks_.push({end, chunk.message, chunk.left - bytes});
    finish(chunk.message, end + cost.latency + cost.core);
  }

  void finish(Id id, double time) {
    joints_[id].done = time;
    for (Rank rank = joints_[id].waiter; rank != no_id; rank = ranks_[rank].next_waiter)
      awake_.push_back(rank);
  }

  const LinkedExcerpt& linked_;
  const JobSetting& setting_;
  const Parameters& p_;
  Paths paths_;
  Queues queues_;
  std::vector<RankState> ranks_;
  std::vector<JointState> joints_;
  std::vector<Rank> awake_;
  std::priority_queue<Waiting> chunks_;  ///< the earliest first
};

}  // namespace

std::vector<SimulatedRank> run_steps(const LinkedExcerpt& linked, const JobSetting& setting,
                                     const Parameters& parameters) {
  return JobEngine(linked, setting, parameters).run();
}

}  // namespace a2av::model
