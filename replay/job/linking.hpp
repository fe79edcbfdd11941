#pragma once

#include "core/trace/trace.hpp"

namespace a2av::replay {

/// One rank's steps in an excerpt. All steps of one message or collective have the same *anchor*: the moment
/// at which the last of them began. A part of the run is played with all that is anchored in it.
struct AnchoredSteps {
  std::vector<Step> steps;
  std::vector<std::int64_t> anchors_ns;
};

/// Thrown where a timeline is sound, and yet cannot be played. It says why.
struct Unplayable {
  std::string reason;
};

/// An application may rely on its library to buffer a send. Such sends come back detached, so that no part of
/// the excerpt can deadlock under any eager limit. Throws an Error if the ranks' steps do not fit each other.
std::vector<AnchoredSteps> link_steps(const Trace& trace, const Excerpt& excerpt);

}  // namespace a2av::replay
