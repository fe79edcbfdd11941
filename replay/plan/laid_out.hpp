#pragma once

#include <vector>

#include "replay/plan/plan.hpp"

namespace a2av::replay {

/// Gives a plan's calls their recorded layouts.
void add_layouts(const Trace& trace, Plan& plan);

/// A plan's calls, with their messages where the application had them. Each rank works this out for itself,
/// since it takes a step for each block of a datatype.
class LaidOutCalls {
 public:
  /// The plan must outlive it.
  explicit LaidOutCalls(const Plan& plan);

  [[nodiscard]] const exchange::Call& of(const PlannedCall& call) const {
    return call.layout == no_id ? plan_.kinds[call.kind] : calls_[call.layout];
  }
  /// Whether some buffer is packed instead: because its messages share bytes, and so could not each have a
  /// payload, or lie too far apart, or no longer have their recorded sizes.
  [[nodiscard]] bool any_packed() const { return any_packed_; }

 private:
  const Plan& plan_;
  std::vector<exchange::Call> calls_;
  bool any_packed_ = false;
};

}  // namespace a2av::replay
