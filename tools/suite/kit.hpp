#pragma once

#include <string>

#include "analysis/score/manifest.hpp"

namespace a2av::suite {

/// A manifest, and the folder of its traces.
struct Kit {
  std::string folder;
  Manifest manifest;

  /// Throws an Error if the file is not the one that the manifest names.
  [[nodiscard]] Trace trace_of(const Member& member) const;
};

/// From its folder, or its manifest.
Kit read_kit(const std::string& path);
Kit standard_kit();

/// Copies each member's trace from the path in its `trace`, without times, hosts and call sites. Adds the
/// manifest, a README and a batch script.
void write_kit(const std::string& folder, Manifest manifest, bool force);

}  // namespace a2av::suite
