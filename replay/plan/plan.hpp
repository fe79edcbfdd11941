#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/trace/trace.hpp"
#include "exchange/call.hpp"

// What one rank needs to replay a trace: its own rows, columns and calls, and nobody else's.

namespace a2av::replay {

using exchange::Message;

/// A communicator comes from one of `Plan::splits` splits of MPI_COMM_WORLD, so no plan lists its members.
/// Only a *transient* one has a group instead: its members build it for each call.
struct PlannedCommunicator {
  Id split = 0;
  Id colour = 0;
  Rank position = 0;  ///< this rank's
  Rank first_side = 0;
  Id graph = no_id;
  Id group = no_id;  ///< of a transient one
};

struct PlannedKind : exchange::Call {
  Id id = 0;  ///< among all the trace's kinds
  Id pattern = 0;
};

/// A kind of call with the layout that it had. Its datatypes are the plan's, and its peers are positions.
struct PlannedLayout {
  Id kind = 0;
  BufferLayout send{};
  BufferLayout receive{};
};

/// What surrounded a call in the application, on this rank.
struct Surroundings {
  std::int64_t arrival_ns = 0;  ///< after the first rank's entry
  /// The rank's work outside MPI since its last step in the same window, and before this call's Wait.
  std::int64_t before_start_ns = 0;
  std::int64_t before_wait_ns = 0;
  std::int64_t gap_ns = 0;   ///< since its last step, in any window
  Bytes unmapped_bytes = 0;  ///< of the receive buffer
  Id state = no_id;
  bool probed = false;          ///< the state is this call's own, not a similar one's
  bool resends = false;         ///< all ranks send their buffers again as they are
  bool ends_with_next = false;  ///< one Wait completed it and the call of the next event
};

/// Indices are into the plan's own lists.
struct PlannedCall {
  Id id = 0;  ///< among all the trace's calls
  Id kind = 0;
  Id communicator = 0;
  Id request = no_id;
  Id slot = 0;              ///< calls that are in flight together use different buffers
  Id layout = no_id;        ///< none if this rank's buffers are packed
  Id joint_layout = no_id;  ///< the trace's, and so equal on all members
  Id window = no_id;        ///< its epoch, if calls overlap in that
  bool pipelined = false;   ///< in its window, some rank starts a call after it has completed another
  bool threaded = false;    ///< it is blocking, and yet this rank did something else before it completed
  Surroundings surroundings{};
};

/// What one process needs for its calls, and nothing of the others'.
struct Plan {
  Rank rank = 0;  ///< in the trace
  Id splits = 0;
  /// How many set-up exchanges a communicator may keep. Equal on all ranks, so that they drop theirs in step.
  Id kept_exchanges = 1;
  std::vector<PlannedCommunicator> communicators;  ///< in an order that all ranks share
  std::vector<exchange::Neighbors> graphs;
  std::vector<Group> groups;
  bool has_transients = false;     ///< some rank has
  std::vector<PlannedKind> kinds;  ///< by id
  std::vector<PlannedCall> calls;  ///< by id
  std::vector<Datatype> datatypes;
  std::vector<PlannedLayout> layouts;
  std::vector<State> states;
  std::vector<Id> requests;  ///< a call of each persistent request, in an order that all ranks share
  std::vector<Event> order;  ///< of indices into `calls`
};

std::string encode_plan(Plan plan);
Plan decode_plan(std::string_view bytes);

}  // namespace a2av::replay
