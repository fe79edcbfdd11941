#pragma once

#include <vector>

#include "core/trace/trace.hpp"

namespace a2av {

/// The calls that a replay cannot tell apart: one pattern, made in one way. It is on a GPU if any of them
/// was.
struct CallKind {
  Id pattern = 0;
  Form form{};
  Rank first_side = 0;
  std::vector<Id> calls{};
  std::string traffic{};  ///< its `traffic_name`. If there is one, the form is only the replay's.
};

/// In the order of their first calls.
std::vector<CallKind> kinds_of(const Trace& trace);

/// The name of its form, followed by " inter" on an intercommunicator. Or else its traffic.
std::string kind_name(const CallKind& kind);

}  // namespace a2av
