#pragma once

#include <functional>
#include <map>

#include "core/trace/join/straightening.hpp"

namespace a2av {

/// The trace's id of a channel's call, if it has that call.
using CallFinder = std::function<Id(Id channel, std::uint64_t sequence)>;

/// Finds, excerpt by excerpt, the steps of different ranks that belong together.
class StepMatching {
 public:
  /// `groups` are the members of the logged collectives.
  StepMatching(const Trace& trace, std::span<const Group> groups, const CallFinder& find_call,
               std::span<const Wander::Line> lines = {})
      : trace_(trace), groups_(groups), find_call_(find_call), lines_(lines) {}

  /// Each rank's steps, encoded. Those whose partners lie outside are left out, but not their computing.
  std::vector<std::string> join(std::vector<LoggedSteps> ranks);

  std::vector<Group> communicators;
  std::uint64_t steps = 0;           ///< that were kept, so far
  std::uint64_t messages = 0;        ///< that were sent or received
  std::uint64_t unmatched_ends = 0;  ///< of those

 private:
  void match_messages(std::span<LoggedSteps> ranks);
  void match_collectives(std::span<LoggedSteps> ranks);
  void match_calls(std::span<LoggedSteps> ranks) const;
  Id communicator_for(Id group, std::uint32_t lineage);

  const Trace& trace_;
  std::span<const Group> groups_;
  const CallFinder& find_call_;
  std::span<const Wander::Line> lines_;
  std::map<std::pair<Id, std::uint32_t>, Id> communicator_ids_;
};

}  // namespace a2av
