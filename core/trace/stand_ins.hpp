#pragma once

#include "core/trace/trace.hpp"

namespace a2av {

/// A huge capture keeps the times of only some calls. Each other call counts with those of a stand-in: a
/// timed call of the same pattern and site, or else of the same ranks.
class StandIns {
 public:
  explicit StandIns(const Trace& trace);

  [[nodiscard]] bool any() const { return !of_call_.empty(); }
  /// The call itself, if it is timed or has none.
  [[nodiscard]] Id operator[](Id call) const { return any() ? of_call_[call] : call; }

 private:
  std::vector<Id> of_call_;
};

}  // namespace a2av
