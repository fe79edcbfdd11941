#pragma once

#include <string>

#include "analysis/score/manifest.hpp"

namespace a2av::suite {

/// A manifest, and the folder of its traces.
struct Kit {
  std::string folder;
  Manifest manifest;

  /// Throws an Error if the file is not the one that the manifest names.
  [[nodiscard]] Trace trace_of(const MemberFile& file) const;
};

/// "standard", or one of its versions, as "standard-1".
bool is_standard_kit(std::string_view name);
/// From its folder or its manifest; or a standard one, unless a kit has that name.
Kit read_kit(const std::string& path);
Kit standard_kit(std::string_view name = "standard");

/// Copies each member's trace from the paths in its `files`, without times, hosts and call sites. Adds the
/// manifest, a README and a batch script.
void write_kit(const std::string& folder, Manifest manifest, bool force);

}  // namespace a2av::suite
