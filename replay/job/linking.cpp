#include "replay/job/linking.hpp"

#include <algorithm>
#include <climits>
#include <unordered_map>

#include "core/base/error.hpp"

namespace a2av::replay {
namespace {

/// A message or a collective.
struct Joint {
  const Step* first = nullptr;
  Rank members = 0;
  Rank arrived = 0;
  Rank waiter = no_id;  ///< the first of a list
  std::int64_t anchor_ns = 0;
};

class Linker {
 public:
  Linker(const Trace& trace, const Excerpt& excerpt)
      : trace_(trace), timeline_(*trace.timings.timeline), collectives_(timeline_.communicators.size()) {
    for (const std::string& bytes : excerpt.steps) ranks_.push_back({{decode_steps(bytes), {}}});
    for (const Group& group : timeline_.communicators) std::ranges::sort(members_.emplace_back(group));
  }

  std::vector<AnchoredSteps> link() {
    for (Rank rank = 0; rank < ranks_.size(); ++rank) join(rank);
    require(std::ranges::all_of(joints_, [](const Joint& joint) { return joint.arrived == joint.members; }));
    messages_ = {};
    for (Joint& joint : joints_) joint.arrived = 0;
    detach_sends();
    std::vector<AnchoredSteps> linked;
    for (RankState& own : ranks_) {
      for (std::size_t index = 0; index < own.joints.size(); ++index) {
        const Id joint = own.joints[index];
        own.linked.anchors_ns.push_back(joint == no_id ? own.linked.steps[index].exit_ns
                                                       : joints_[joint].anchor_ns);
      }
      linked.push_back(std::move(own.linked));
    }
    return linked;
  }

 private:
  struct RankState {
    AnchoredSteps linked;
    std::vector<Id> joints{};  ///< per step
    std::size_t next = 0;
    bool arrived = false;  ///< at that step
    Rank next_waiter = no_id;
  };

  static void require(bool holds) {
    if (!holds) fail("the steps of the trace's timeline do not fit each other");
  }

  Id& joint_of_message(Rank rank, const Step& step, std::size_t steps) {
    const bool sends = step.kind.action == Action::send;
    require(step.subject < ranks_.size() && step.number < steps + ranks_[step.subject].linked.steps.size());
    std::vector<Id>& of_pair =
        messages_[std::uint64_t{sends ? rank : step.subject} << 32 | (sends ? step.subject : rank)];
    if (step.number >= of_pair.size()) of_pair.resize(step.number + 1, no_id);
    return of_pair[step.number];
  }

  Id& joint_of_collective(Rank rank, const Step& step, std::unordered_map<Id, Id>& made) {
    require(step.subject < members_.size() && std::ranges::binary_search(members_[step.subject], rank) &&
            step.number < members_[step.subject].size() && !is_message(step.function));
    std::vector<Id>& of_communicator = collectives_[step.subject];
    const Id place = made[step.subject]++;
    return place < of_communicator.size() ? of_communicator[place] : of_communicator.emplace_back(no_id);
  }

  [[nodiscard]] Rank members_in(const Step& step) const {
    if (step.is_message()) return 2;
    return static_cast<Rank>(step.kind.action == Action::call
                                 ? trace_.group_of(trace_.calls[step.subject]).size()
                                 : members_[step.subject].size());
  }

  void check_fit(const Step& step, const Joint& joint) const {
    const Step& first = *joint.first;
    require(step.bytes == first.bytes && step.function == first.function && step.number == first.number);
    if (step.is_message()) require(joint.arrived == 0 || step.kind.action != first.kind.action);
    if (step.kind.action == Action::collective) require(step.kind.starts == first.kind.starts);
    if (step.kind.action == Action::call)
      require(step.kind.starts == (trace_.calls[step.subject].form.mode != Mode::blocking));
    if (step.bytes > (INT_MAX - 8) / (has_block_per_rank(step.function) ? joint.members : 1))
      throw Unplayable{"the job has a message or a collective of over 2 GiB"};
  }

  void join(Rank rank) {
    RankState& own = ranks_[rank];
    std::unordered_map<Id, Id> made;
    for (std::int64_t last_exit_ns = 0; const Step& step : own.linked.steps) {
      const std::int64_t enter_ns = std::exchange(last_exit_ns, step.exit_ns) + step.computing_ns;
      if (!step.is_joint()) {
        own.joints.push_back(step.kind.action == Action::wait ? own.joints[step.subject] : no_id);
        continue;
      }
      require(step.kind.action != Action::call || step.subject < trace_.calls.size());
      Id& id = step.is_message()                  ? joint_of_message(rank, step, own.linked.steps.size())
               : step.kind.action == Action::call ? calls_.try_emplace(step.subject, no_id).first->second
                                                  : joint_of_collective(rank, step, made);
      if (id == no_id) {
        id = static_cast<Id>(joints_.size());
        joints_.push_back({&step, members_in(step)});
      }
      Joint& joint = joints_[id];
      check_fit(step, joint);
      ++joint.arrived;
      joint.anchor_ns = std::max(joint.anchor_ns, enter_ns);
      own.joints.push_back(id);
    }
  }

  /// The step that a rank's next one is, or completes.
  static Step& awaited_by(RankState& own) {
    Step& step = own.linked.steps[own.next];
    return step.kind.action == Action::wait ? own.linked.steps[step.subject] : step;
  }

  /// Runs a rank on, as if no send were buffered and no collective let a member leave early.
  void advance(Rank rank, std::vector<Rank>& ready) {
    RankState& own = ranks_[rank];
    for (; own.next < own.joints.size(); ++own.next, own.arrived = false) {
      if (own.joints[own.next] == no_id) continue;
      const Step& step = own.linked.steps[own.next];
      Joint& joint = joints_[own.joints[own.next]];
      if (step.is_joint() && !std::exchange(own.arrived, true) && ++joint.arrived == joint.members) {
        for (Rank waiter = joint.waiter; waiter != no_id; waiter = ranks_[waiter].next_waiter)
          ready.push_back(waiter);
      }
      const StepKind awaited = awaited_by(own).kind;
      if (joint.arrived == joint.members || step.kind.starts ||
          (awaited.detached && awaited.action == Action::send))
        continue;
      own.next_waiter = std::exchange(joint.waiter, rank);
      return;
    }
  }

  /// Where all ranks wait, the send that returned first in the application must have been buffered.
  void detach_sends() {
    for (std::vector<Rank> ready = whole_group(trace_.ranks);;) {
      while (!ready.empty()) {
        const Rank rank = ready.back();
        ready.pop_back();
        advance(rank, ready);
      }
      RankState* first = nullptr;
      bool done = true;
      const auto exit_of = [](const RankState& own) { return own.linked.steps[own.next].exit_ns; };
      for (RankState& own : ranks_) {
        if (own.next == own.joints.size()) continue;
        done = false;
        if (awaited_by(own).kind.action == Action::send &&
            (first == nullptr || exit_of(own) < exit_of(*first)))
          first = &own;
      }
      if (done) return;
      if (first == nullptr)
        throw Unplayable{
            "the job's order could deadlock, since a rank left a collective before the others came"};
      awaited_by(*first).kind.detached = true;
      joints_[first->joints[first->next]].waiter = no_id;
      ready.push_back(static_cast<Rank>(first - ranks_.data()));
    }
  }

  const Trace& trace_;
  const Timeline& timeline_;
  std::vector<RankState> ranks_;
  std::vector<Group> members_;  ///< per communicator, in rising order
  std::vector<Joint> joints_;
  std::unordered_map<std::uint64_t, std::vector<Id>> messages_;  ///< by sender and receiver, then number
  std::vector<std::vector<Id>> collectives_;
  std::unordered_map<Id, Id> calls_;
};

}  // namespace

std::vector<AnchoredSteps> link_steps(const Trace& trace, const Excerpt& excerpt) {
  return Linker(trace, excerpt).link();
}

}  // namespace a2av::replay
