#pragma once

#include "tools/tuning/tune.hpp"

namespace a2av::tuning {

/// With a placement's file at `placement_path`.
std::vector<Assignment> assignments_of(const Candidate& candidate, const std::string& placement_path);
/// Each candidate's comment and assignments, for a shell.
std::string export_lines(std::span<const Candidate> candidates, const std::string& placement_path);

/// Absolute.
std::string placement_beside(const std::string& settings_path);
/// The settings and the unproven candidate together go into a file whose name has this added.
inline constexpr std::string_view unproven_ending = ".unproven";

/// Fails now if `write_settings` would fail later, or would replace a file without `force`.
void check_settings_output(const std::string& path, bool force);
/// Writes the file, which opens with `summary` as a comment, and beside it those that it names.
void write_settings(const std::string& path, const Tuning& tuning, const std::string& summary);

}  // namespace a2av::tuning
