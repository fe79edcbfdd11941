#include "core/trace/linked_steps.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "core/base/error.hpp"

namespace a2av {
namespace {

class Linker {
 public:
  Linker(const Trace& trace, const Excerpt& excerpt)
      : trace_(trace), timeline_(*trace.timings.timeline), collectives_(timeline_.communicators.size()) {
    for (const std::string& bytes : excerpt.steps) linked_.ranks.push_back({decode_steps(bytes)});
    for (const Group& group : timeline_.communicators) std::ranges::sort(members_.emplace_back(group));
  }

  LinkedExcerpt link() {
    for (Rank rank = 0; rank < linked_.ranks.size(); ++rank) join(rank);
    require(std::ranges::equal(linked_.joints, arrived_, {}, &Joint::members));
    return std::move(linked_);
  }

 private:
  static void require(bool holds) {
    if (!holds) fail("the steps of the trace's timeline do not fit each other");
  }

  Id& joint_of_message(Rank rank, const Step& step) {
    const bool sends = step.kind.action == Action::send;
    require(step.subject < linked_.ranks.size() &&
            step.number < linked_.ranks[rank].steps.size() + linked_.ranks[step.subject].steps.size());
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

  void check_fit(const Step& step, const Step& first) const {
    require(step.bytes == first.bytes && step.function == first.function && step.number == first.number);
    if (step.is_message()) require(&step == &first || step.kind.action != first.kind.action);
    if (step.kind.action == Action::collective) require(step.kind.starts == first.kind.starts);
    if (step.kind.action == Action::call)
      require(step.kind.starts == (trace_.calls[step.subject].form.mode != Mode::blocking));
  }

  Id arrive(StepPlace place, std::unordered_map<Id, Id>& made) {
    const Step& step = linked_.step(place);
    require(step.kind.action != Action::call || step.subject < trace_.calls.size());
    Id& id = step.is_message()                  ? joint_of_message(place.rank, step)
             : step.kind.action == Action::call ? calls_.try_emplace(step.subject, no_id).first->second
                                                : joint_of_collective(place.rank, step, made);
    if (id == no_id) {
      id = static_cast<Id>(linked_.joints.size());
      linked_.joints.push_back({members_in(step), place, place});
      arrived_.push_back(0);
    }
    Joint& joint = linked_.joints[id];
    check_fit(step, linked_.step(joint.last));
    ++arrived_[id];
    if (linked_.enter_ns(place) >= linked_.enter_ns(joint.last)) {
      joint.last = place;
    } else if (step.is_message()) {
      joint.other = place;
    }
    if (step.kind.action == Action::collective &&
        timeline_.communicators[step.subject][step.number] == place.rank)
      joint.other = place;
    return id;
  }

  void join(Rank rank) {
    LinkedSteps& own = linked_.ranks[rank];
    own.joints = own.firsts = own.waits = std::vector(own.steps.size(), no_id);
    std::unordered_map<Id, Id> made;
    for (Id index = 0; index < own.steps.size(); ++index) {
      const Step& step = own.steps[index];
      require(step.site == no_id || step.site < timeline_.sites.size());
      own.firsts[index] = step.kind.continues ? own.firsts[index - 1] : index;
      if (step.is_joint()) own.joints[index] = arrive({rank, index}, made);
      if (step.kind.action != Action::wait) continue;
      require(std::exchange(own.waits[step.subject], index) == no_id);
      own.joints[index] = own.joints[step.subject];
    }
  }

  const Trace& trace_;
  const Timeline& timeline_;
  LinkedExcerpt linked_;
  std::vector<Rank> arrived_;                                    ///< per joint
  std::vector<Group> members_;                                   ///< per communicator, in rising order
  std::unordered_map<std::uint64_t, std::vector<Id>> messages_;  ///< by sender and receiver, then number
  std::vector<std::vector<Id>> collectives_;
  std::unordered_map<Id, Id> calls_;
};

/// Runs the ranks as if no send were buffered, and no collective let a member leave early.
class StrictRun {
 public:
  explicit StrictRun(LinkedExcerpt& linked)
      : linked_(linked), ranks_(linked.ranks.size()), joints_(linked.joints.size()) {}

  /// Where all ranks wait, the send that returned first in the application must have been buffered.
  void detach_sends() {
    for (std::vector<Rank> ready = whole_group(static_cast<Rank>(ranks_.size()));;) {
      while (!ready.empty()) {
        const Rank rank = ready.back();
        ready.pop_back();
        advance(rank, ready);
      }
      Rank first = no_id;
      bool done = true;
      const auto exit_of = [&](Rank rank) { return linked_.step({rank, ranks_[rank].next}).exit_ns; };
      for (Rank rank = 0; rank < ranks_.size(); ++rank) {
        if (ranks_[rank].next == linked_.ranks[rank].steps.size()) continue;
        done = false;
        if (awaited_by(rank).kind.action == Action::send &&
            (first == no_id || exit_of(rank) < exit_of(first)))
          first = rank;
      }
      if (done) return;
      if (first == no_id)
        throw Unplayable{
            "the job's order could deadlock, since a rank left a collective before the others came"};
      awaited_by(first).kind.detached = true;
      joints_[linked_.ranks[first].joints[ranks_[first].next]].waiter = no_id;
      ready.push_back(first);
    }
  }

 private:
  struct RankState {
    Id next = 0;
    bool arrived = false;  ///< at that step
    Rank next_waiter = no_id;
  };
  struct JointState {
    Rank arrived = 0;
    Rank waiter = no_id;  ///< the first of a list
  };

  Step& awaited_by(Rank rank) {
    LinkedSteps& own = linked_.ranks[rank];
    return own.steps[own.start_of(ranks_[rank].next)];
  }

  void advance(Rank rank, std::vector<Rank>& ready) {
    const LinkedSteps& own = linked_.ranks[rank];
    for (RankState& state = ranks_[rank]; state.next < own.steps.size();
         ++state.next, state.arrived = false) {
      const Id id = own.joints[state.next];
      if (id == no_id) continue;
      const Step& step = own.steps[state.next];
      const Rank members = linked_.joints[id].members;
      JointState& joint = joints_[id];
      if (step.is_joint() && !std::exchange(state.arrived, true) && ++joint.arrived == members) {
        for (Rank waiter = joint.waiter; waiter != no_id; waiter = ranks_[waiter].next_waiter)
          ready.push_back(waiter);
      }
      const StepKind awaited = awaited_by(rank).kind;
      if (joint.arrived == members || step.kind.starts ||
          (awaited.detached && awaited.action == Action::send))
        continue;
      state.next_waiter = std::exchange(joint.waiter, rank);
      return;
    }
  }

  LinkedExcerpt& linked_;
  std::vector<RankState> ranks_;
  std::vector<JointState> joints_;
};

}  // namespace

LinkedExcerpt link_steps(const Trace& trace, const Excerpt& excerpt) { return Linker(trace, excerpt).link(); }

void detach_buffered_sends(LinkedExcerpt& linked) { StrictRun(linked).detach_sends(); }

}  // namespace a2av
