#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

// Users send our files on, and their environments and command lines hold tokens and keys. So a value is kept
// only where it is known to be harmless. Any other becomes "hidden:3f9a", which tells that it differs and is
// too short to confirm a guess. Hiding again changes nothing. Capture uses this too, so it needs only the
// standard library.

namespace a2av {

/// The value of a variable, or of one of Open MPI's parameters.
std::string shown_value(std::string_view name, std::string_view value);

/// A launch line. It keeps programs, paths, the names of options, small numbers, tuning settings, and what
/// says how to place the ranks.
std::vector<std::string> shown_launch_line(std::span<const std::string> words);
/// An application's own command line. It keeps a subcommand and the names of files too.
std::vector<std::string> shown_command(std::span<const std::string> words);

}  // namespace a2av
