#pragma once

#include <span>
#include <vector>

#include "core/trace/kinds.hpp"

namespace a2av {

/// Kinds of call that are alike: on the same ranks, in one form, and with about as many bytes and messages.
struct Cohorts {
  Id count = 0;
  std::vector<Id> of_kind;  ///< cohorts of the same ranks and form are numbered by rising size
};

Cohorts cohorts_of(const Trace& trace, std::span<const CallKind> kinds);

/// Whether so many patterns fall into so few cohorts that only those give an overview.
inline bool is_varied(std::size_t patterns, std::size_t cohorts) {
  return patterns > 64 && patterns >= 4 * cohorts;
}

}  // namespace a2av
