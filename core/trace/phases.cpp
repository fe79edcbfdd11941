// A rank's messages that are in flight together belong together, and so do the two ends of a message. That
// makes *bundles*. Each bundle then gets the first *level* that its ranks allow, so that bundles on different
// ranks lie side by side. A level is a phase.

#include "core/trace/phases.hpp"

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>
#include <unordered_map>
#include <utility>

namespace a2av {
namespace {

/// A request and its answer are still an exchange.
constexpr Id longest_chain = 2;

bool starts_barrier(const Step& step) {
  return step.kind.action == Action::collective && step.function == RestFunction::barrier && step.kind.starts;
}

class PhaseFinder {
 public:
  explicit PhaseFinder(const LinkedExcerpt& linked)
      : linked_(linked),
        bundles_(linked.joints.size()),
        overlapped_(linked.ranks.size()),
        level_of_(linked.joints.size(), no_id),
        ranks_(linked.ranks.size()) {}

  std::vector<Phase> find() {
    for (Rank rank = 0; rank < ranks_.size(); ++rank) bundle(rank);
    give_levels();
    std::vector<Phase> phases(levels_);
    for (Id id = 0; id < level_of_.size(); ++id) {
      if (level_of_[id] == no_id) continue;
      const StepPlace sender = linked_.sender_of(id);
      const Step& step = linked_.step(sender);
      Phase& phase = phases[level_of_[id]];
      phase.cells.push_back({sender.rank, step.subject, step.bytes});
      phase.begin_ns = std::min(phase.begin_ns, linked_.enter_ns(sender));
      phase.on_device = phase.on_device || step.kind.on_device;
    }
    mark_exchanges(phases);
    std::erase_if(phases, [](const Phase& phase) { return phase.cells.empty(); });
    return phases;
  }

 private:
  struct RankState {
    Id next = 0;              ///< step
    Id level = 0;             ///< the least that its next bundle can have
    bool has_bundle = false;  ///< on that level
  };

  [[nodiscard]] bool is_message(Id joint) const {
    return linked_.step(linked_.joints[joint].last).is_message();
  }

  /// A sparse exchange ends with a nonblocking barrier, which a rank starts once its sends are complete.
  void bundle(Rank rank) {
    const LinkedSteps& own = linked_.ranks[rank];
    overlapped_[rank].resize(own.steps.size());
    Id open = 0;
    Id current = no_id;
    for (Id index = 0; index < own.steps.size(); ++index) {
      const Step& step = own.steps[index];
      const Step& started = own.steps[own.start_of(index)];
      if (step.kind.action == Action::collective && !step.kind.starts && open == 0) current = no_id;
      if (!started.is_message() && !starts_barrier(started)) continue;
      if (step.kind.action == Action::wait) {
        --open;
        continue;
      }
      const Id wait = own.waits[index];
      const bool lasts = wait != no_id && own.firsts[wait] != own.firsts[index];
      overlapped_[rank][index] = lasts || (open > 0 && overlapped_[rank][current]);
      if (current != no_id && (open > 0 || (starts_barrier(step) && own.steps[current].kind.synchronous))) {
        bundles_.union_set(own.joints[current], own.joints[index]);
      } else {
        current = index;
      }
      open += wait != no_id ? 1 : 0;
    }
  }

  /// Bundles and collectives are taken in an order that agrees with every rank's, as far as there is one.
  void give_levels() {
    const auto count = static_cast<Id>(linked_.joints.size());
    std::vector<Id> firsts(count, no_id);
    next_in_bundle_.resize(count);
    missing_.resize(count);
    for (Id id = count; id-- > 0;) {
      const Id root = bundles_.find_set(id);
      next_in_bundle_[id] = std::exchange(firsts[root], id);
      missing_[root] += linked_.joints[id].members;
    }
    first_in_bundle_ = std::move(firsts);
    for (Rank rank = 0; rank < ranks_.size(); ++rank) ready_.push_back(rank);
    for (;;) {
      while (!ready_.empty()) {
        const Rank rank = ready_.back();
        ready_.pop_back();
        advance(rank);
      }
      // The ranks wait for each other, as where sends were buffered. The bundle that began first goes on.
      StepPlace first;
      for (Rank rank = 0; rank < ranks_.size(); ++rank) {
        const StepPlace place{rank, ranks_[rank].next};
        if (place.index < linked_.ranks[rank].steps.size() &&
            (first.rank == no_id || linked_.enter_ns(place) < linked_.enter_ns(first)))
          first = place;
      }
      if (first.rank == no_id) return;
      place_bundle(bundles_.find_set(linked_.ranks[first.rank].joints[first.index]));
    }
  }

  /// Up to a bundle that other ranks have yet to reach. A rank reaches all its steps in a bundle at once.
  void advance(Rank rank) {
    const LinkedSteps& own = linked_.ranks[rank];
    RankState& state = ranks_[rank];
    const auto bundle_at = [&](Id index) {
      return own.steps[index].is_joint() ? static_cast<Id>(bundles_.find_set(own.joints[index])) : no_id;
    };
    for (; state.next < own.steps.size(); ++state.next) {
      const Id bundle = bundle_at(state.next);
      if (bundle == no_id) continue;
      if (missing_[bundle] > 0) {
        Id index = state.next;
        for (; index < own.steps.size() && (bundle_at(index) == bundle || bundle_at(index) == no_id); ++index)
          missing_[bundle] -= bundle_at(index) == bundle ? 1 : 0;
        waiters_[bundle].push_back(rank);
        if (missing_[bundle] == 0) place_bundle(bundle);
        return;
      }
    }
  }

  /// A pair's second message in a bundle goes to the next level.
  void place_bundle(Id bundle) {
    missing_[bundle] = 0;
    const auto waiters = waiters_.extract(bundle);
    Id level = 0;
    for (const Rank rank : waiters.mapped()) level = std::max(level, least_level({rank, ranks_[rank].next}));
    std::vector<std::pair<std::uint64_t, StepPlace>> messages;
    for (Id id = first_in_bundle_[bundle]; id != no_id; id = next_in_bundle_[id]) {
      if (!is_message(id)) continue;
      const StepPlace sender = linked_.sender_of(id);
      messages.emplace_back(std::uint64_t{sender.rank} << 32 | linked_.step(sender).subject, sender);
      level = std::max(level, free_level_of_pair_[messages.back().first]);
    }
    // A sender's joints are numbered as the lower of the two ranks met them, and its steps as it sent them.
    std::ranges::sort(messages, {},
                      [](const auto& each) { return std::pair(each.first, each.second.index); });
    Id last = level;
    for (const auto& [pair, sender] : messages) {
      Id& free = free_level_of_pair_[pair];
      free = std::max(free, level);
      level_of_[linked_.ranks[sender.rank].joints[sender.index]] = free;
      last = std::max(last, free++);
    }
    levels_ = std::max(levels_, last + 1);
    for (const Rank rank : waiters.mapped()) {
      RankState& state = ranks_[rank];
      const bool closes = overlapped_[rank][state.next];
      state.level = closes ? last + 1 : last;
      state.has_bundle = !closes && !messages.empty();
      ready_.push_back(rank);
    }
  }

  /// Blocking messages may share a level. Overlapped ones, and a collective, end the one that a rank is on.
  [[nodiscard]] Id least_level(StepPlace place) const {
    const RankState& state = ranks_[place.rank];
    const bool apart = overlapped_[place.rank][place.index] || !linked_.step(place).is_message();
    return state.level + (apart && state.has_bundle ? 1 : 0);
  }

  /// A message continues a chain if its sender received before it sent anything on that level.
  void mark_exchanges(std::span<Phase> phases) const {
    std::vector<Id> before(linked_.joints.size(), no_id);
    std::vector<const LinkedSteps*> last_on_level(phases.size());
    for (const LinkedSteps& own : linked_.ranks) {
      Id level = no_id;
      Id received = no_id;
      bool has_sent = false;
      for (Id index = 0; index < own.steps.size(); ++index) {
        const Id id = own.joints[index];
        if (id == no_id || level_of_[id] == no_id) continue;
        if (std::exchange(level, level_of_[id]) != level_of_[id]) {
          received = no_id;
          has_sent = false;
        }
        if (own.steps[index].is_message() && std::exchange(last_on_level[level], &own) == &own)
          phases[level].is_exchange = true;
        const bool sends = own.steps[own.start_of(index)].kind.action == Action::send;
        if (sends && own.steps[index].is_message()) before[id] = received;
        has_sent = has_sent || sends;
        if (!has_sent && !own.steps[index].kind.starts) received = id;
      }
    }
    for (Id id = 0; id < before.size(); ++id) {
      Id length = 1;
      for (Id link = before[id]; link != no_id && length <= longest_chain; link = before[link]) ++length;
      if (length > longest_chain) phases[level_of_[id]].is_exchange = false;
    }
  }

  const LinkedExcerpt& linked_;
  boost::disjoint_sets_with_storage<> bundles_;  ///< of joints
  std::vector<std::vector<bool>> overlapped_;    ///< per rank and step: it goes on beyond its own call
  std::vector<Id> first_in_bundle_;
  std::vector<Id> next_in_bundle_;
  std::vector<Id> missing_;  ///< per bundle: its steps that no rank has reached
  std::unordered_map<Id, std::vector<Rank>> waiters_;
  std::vector<Rank> ready_;
  std::unordered_map<std::uint64_t, Id> free_level_of_pair_;
  std::vector<Id> level_of_;  ///< per message
  Id levels_ = 0;
  std::vector<RankState> ranks_;
};

}  // namespace

std::vector<Phase> phases_of(const LinkedExcerpt& linked) { return PhaseFinder(linked).find(); }

}  // namespace a2av
