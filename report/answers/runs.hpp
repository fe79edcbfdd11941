#pragma once

#include "analysis/profile/breakdown.hpp"
#include "report/document/document.hpp"

namespace a2av::report {

/// A capture that has no all-to-all calls to be compared by.
struct CapturedRun {
  std::string name;
  std::string path;
  Breakdown breakdown;
  std::uint64_t traffic = 0;  ///< the identity of its rest
};

/// Two or more, side by side. The answer sets the longest against the shortest.
Document runs_document(std::span<const CapturedRun> runs, double threshold);

}  // namespace a2av::report
