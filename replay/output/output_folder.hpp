#pragma once

#include <string>

#include "result/result.hpp"

namespace a2av::replay {

struct OutputOptions {
  std::string command;
  std::string folder;  ///< empty: a new one, named after the trace
  std::string label;
  bool force = false;
};

/// Fails if the folder is taken. Call it before anything slow.
void check_output_folder(const OutputOptions& options);

/// Takes the folder and empties it. The result gets it, and its label, command, date and job. A new folder is
/// called after `name`.
void open_output_folder(const OutputOptions& options, const std::string& name, Result& result);

/// "old/1" for results/old/1, and "old" for results/old.
std::string default_label(const std::string& folder);

}  // namespace a2av::replay
