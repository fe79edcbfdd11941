#pragma once

#include "core/trace/join/rank_log.hpp"

namespace a2av {

/// One rank's timeline as it was logged, with what its numbers stand for.
struct LoggedTimeline {
  std::vector<LoggedBlock> blocks;
  rank_log::Windows windows;
  double nanoseconds_per_tick = 0;
  std::vector<Id> groups;    ///< the job's number for each of the log's
  std::vector<Id> channels;  ///< likewise
  std::vector<Id> sites;     ///< likewise, after one that is not known
  double clock_rate = 1;     ///< of the common clock, over its own
};

/// A step before it has met those of other ranks. A collective's subject is its group, and a call's its
/// channel.
struct LoggedStep {
  Step step;
  std::uint32_t lineage = 0;   ///< of a collective's communicator
  std::uint32_t sequence = 0;  ///< on that, or on a call's channel
  bool matched = false;
};

/// A message, in the order in which its sender began it or its receiver had it.
struct LoggedMessage {
  Rank partner = 0;
  std::uint32_t sum = 0;  ///< a hash of the communicators and tags of all so far between the two
  Id step = no_id;        ///< none if it started before these steps
};

struct LoggedSteps {
  std::vector<LoggedStep> steps;
  std::vector<LoggedMessage> sent;  ///< by partner, like the received
  std::vector<LoggedMessage> received;
  bool from_start = false;  ///< no step came before these
};

/// Those of the blocks that reach between these moments.
LoggedSteps logged_steps(const LoggedTimeline& timeline, Rank ranks, std::int64_t begin_ns,
                         std::int64_t end_ns);

}  // namespace a2av
