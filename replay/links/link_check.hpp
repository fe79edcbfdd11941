#pragma once

#include "core/result_format/output_folder.hpp"

namespace a2av::replay {

/// Collective. `a2av-replay --links`, from start to end. Returns the exit status.
int check_links(const OutputOptions& output);

}  // namespace a2av::replay
