#pragma once

#include <string>
#include <string_view>

// Small services for code that runs inside an application, where base/ and its libraries are not to be had.

namespace a2av::preload {

/// An environment variable, or nothing. It ends in a zero byte.
std::string_view variable(const char* name);
/// The first 16 KiB of a file, or nothing.
std::string contents_of(const std::string& path);
/// Each word followed by a zero byte. `process` is an id, or "self".
std::string command_line_of(const std::string& process);
/// Creates the folder and its parents. A failure shows when a file is opened there.
void create_folders(const std::string& folder);

}  // namespace a2av::preload
