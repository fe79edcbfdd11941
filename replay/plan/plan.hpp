#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "exchange/call.hpp"
#include "trace/model/trace.hpp"

// What one rank needs to replay a trace: its own rows, columns and calls, and nobody else's.

namespace a2av::replay {

using exchange::Message;

/// A communicator comes from one of `Plan::splits` splits of MPI_COMM_WORLD, so no plan lists its members.
struct PlannedCommunicator {
  Id split = 0;
  Id colour = 0;
  Rank position = 0;  ///< this rank's
  Rank first_side = 0;
};

struct PlannedKind : exchange::Call {
  Id id = 0;  ///< among all the trace's kinds
  Id pattern = 0;
};

/// What surrounded a call in the application, on this rank.
struct Surroundings {
  std::int64_t arrival_ns = 0;  ///< after the first rank's entry
  std::int64_t gap_ns = 0;      ///< since this rank's last call
  std::uint32_t page_faults = 0;
};

/// Indices are into the plan's own lists.
struct PlannedCall {
  Id id = 0;  ///< among all the trace's calls
  Id kind = 0;
  Id communicator = 0;
  Id request = no_id;
  Id slot = 0;  ///< calls that are in flight together use different buffers
  /// No member does anything between its start and its completion, so they can start it together.
  bool solo = true;
  Surroundings surroundings{};
};

struct Plan {
  Rank rank = 0;  ///< in the trace
  Id splits = 0;
  /// How many set-up exchanges a communicator may keep. Equal on all ranks, so that they drop theirs in step.
  Id kept_exchanges = 1;
  std::vector<PlannedCommunicator> communicators;  ///< in an order that all ranks share
  std::vector<PlannedKind> kinds;                  ///< by id
  std::vector<PlannedCall> calls;                  ///< by id
  std::vector<Id> requests;  ///< a call of each persistent request, in an order that all ranks share
  std::vector<Event> order;  ///< of indices into `calls`
};

std::string encode_plan(const Plan& plan);
Plan decode_plan(std::string_view bytes);

}  // namespace a2av::replay
