#pragma once

#include "core/trace/trace.hpp"

namespace a2av {

struct StepPlace {
  Rank rank = no_id;
  Id index = 0;
};

/// A message or a collective: steps of several ranks that belong together.
struct Joint {
  Rank members = 0;
  StepPlace last{};   ///< the one whose call was entered last
  StepPlace other{};  ///< a message's other end, or a collective's root
};

/// One rank's steps in an excerpt.
struct LinkedSteps {
  std::vector<Step> steps;
  std::vector<Id> joints{};  ///< per step; a wait has that of its start
  std::vector<Id> firsts{};  ///< per step: the first of its call
  std::vector<Id> waits{};   ///< per step: the one that completes it, if any

  /// Of the step's call.
  [[nodiscard]] std::int64_t enter_ns(Id index) const {
    const Id first = firsts[index];
    return (first == 0 ? 0 : steps[first - 1].exit_ns) + steps[first].computing_ns;
  }
  /// The step that this one completes, or else itself.
  [[nodiscard]] Id start_of(Id index) const {
    return steps[index].kind.action == Action::wait ? steps[index].subject : index;
  }
};

/// An excerpt whose steps have met those of the other ranks.
struct LinkedExcerpt {
  std::vector<LinkedSteps> ranks;
  std::vector<Joint> joints{};

  [[nodiscard]] const Step& step(StepPlace place) const { return ranks[place.rank].steps[place.index]; }
  [[nodiscard]] std::int64_t enter_ns(StepPlace place) const {
    return ranks[place.rank].enter_ns(place.index);
  }
  /// Of the step's call. Its later steps may end a little after that, by rounding.
  [[nodiscard]] std::int64_t exit_ns(StepPlace place) const {
    return step({place.rank, ranks[place.rank].firsts[place.index]}).exit_ns;
  }
  [[nodiscard]] StepPlace sender_of(Id message) const {
    const Joint& joint = joints[message];
    return step(joint.last).kind.action == Action::send ? joint.last : joint.other;
  }
  /// The other end of a step's message.
  [[nodiscard]] StepPlace partner_of(StepPlace place) const {
    const Joint& joint = joints[ranks[place.rank].joints[place.index]];
    return joint.last.rank == place.rank && joint.last.index == place.index ? joint.other : joint.last;
  }
};

/// Throws an Error if the ranks' steps do not fit each other.
LinkedExcerpt link_steps(const Trace& trace, const Excerpt& excerpt);

/// Thrown where a timeline is sound, and yet cannot be played. It says why.
struct Unplayable {
  std::string reason;
};

/// An application may rely on its library to buffer a send. Such sends become detached, so that no part of
/// the excerpt can deadlock under any eager limit. Throws an Unplayable if that is not enough.
void detach_buffered_sends(LinkedExcerpt& linked);

}  // namespace a2av
