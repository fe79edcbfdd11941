#pragma once

#include <functional>
#include <string>

#include "core/result_format/result.hpp"

namespace a2av {

struct OutputOptions {
  std::string command;
  std::string folder;  ///< empty: a new one, named after the trace
  std::string label;
  bool force = false;
};

/// Fails if the folder is taken. Call it before anything slow.
void check_output_folder(const OutputOptions& options);

/// Takes the folder. The result gets it, and its label, command, date and job. A new folder is
/// called after `name`.
void open_output_folder(const OutputOptions& options, const std::string& name, Context& result);

/// Has `write` fill a draft. If `publish`, that then replaces the result in the folder.
void save_result(const std::string& folder, bool publish,
                 const std::function<void(const std::string&)>& write);

/// "old/1" for results/old/1, and "old" for results/old.
std::string default_label(const std::string& folder);

}  // namespace a2av
