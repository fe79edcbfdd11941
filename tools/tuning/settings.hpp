#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "tools/launch/child.hpp"

namespace a2av::tuning {

// The comments by which a settings file says what it was tuned for.
inline constexpr std::string_view tuned_comment = "Settings that `a2av tune` found for ";
inline constexpr std::string_view ranks_comment = "# ranks: ";
inline constexpr std::string_view mpi_comment = "# mpi: ";
inline constexpr std::string_view collectives_comment = "# captured with --collectives";
/// The lines after it do for a shell what `a2av run` does by itself, so `a2av run` passes over them.
inline constexpr std::string_view sourcing_comment = "# For a shell that sources this file";

struct SettingLine {
  std::string text;  ///< with any secret hidden
  std::string why;   ///< the comment above it
};

/// A settings file, as it applies to one environment.
struct Settings {
  launch::Environment variables;
  std::optional<std::uint64_t> ranks{};
  std::string mpi{};
  bool collectives = false;
  std::string trace{};                 ///< that it was tuned for
  std::vector<std::string> summary{};  ///< what that found
  std::vector<SettingLine> lines{};
};

/// Whether it starts as the files do that `a2av tune` writes.
bool is_tuned_settings(const std::string& path);

/// Gives each variable the value that a shell would give it in `environment`. Nothing is run: a line that a
/// shell would run a command for is an Error.
Settings parse_settings(std::string_view text, std::string_view name, launch::Environment environment);

/// The launch with the settings, on all its hosts. `work_folder` is shared, and outlasts the launch.
launch::Launch with_settings(launch::Launch launch, const Settings& settings, const std::string& work_folder);

/// How a launch differs from the one that the settings were tuned for, as far as its command tells.
std::vector<std::string> mismatches(const Settings& settings, const launch::Launch& launch);

}  // namespace a2av::tuning
