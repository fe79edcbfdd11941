#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "trace/trace.hpp"

// What one rank needs to replay a trace: its own rows, columns and calls, and nobody else's.

namespace a2av::replay {

struct Message {
  Rank peer = 0;  ///< a position in the communicator's group
  Bytes bytes = 0;
  Bytes offset = 0;  ///< messages lie end to end in their buffer, in the order of their peers

  bool operator==(const Message&) const = default;
};

inline Bytes buffer_bytes(std::span<const Message> messages) {
  return messages.empty() ? 0 : messages.back().offset + messages.back().bytes;
}

/// The smallest element, 1 byte or else the messages' common divisor, in which `int` counts and
/// displacements can describe them. 0 if there is none.
Bytes element_bytes(std::span<const Message> messages);

struct PlannedCommunicator {
  Group ranks;
  Rank first_side = 0;
  Rank position = 0;  ///< this rank's
};

struct PlannedKind {
  Id id = 0;  ///< among all the trace's kinds
  Id pattern = 0;
  Form form{};
  bool needs_alltoallw = false;  ///< on some rank there is no `element_bytes`
  std::vector<Message> sends{};
  std::vector<Message> receives{};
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
  Rank rank = 0;                                   ///< in the trace
  std::vector<PlannedCommunicator> communicators;  ///< in an order that all ranks share
  std::vector<PlannedKind> kinds;                  ///< by id
  std::vector<PlannedCall> calls;                  ///< by id
  std::vector<Id> requests;  ///< a call of each persistent request, in an order that all ranks share
  std::vector<Event> order;  ///< of indices into `calls`
};

std::string encode_plan(const Plan& plan);
Plan decode_plan(std::string_view bytes);

}  // namespace a2av::replay
