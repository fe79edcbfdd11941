#pragma once

#include <string>

#include "capture/launcher/child.hpp"

namespace a2av::capture {

/// Adds the library to the preloads, sets `settings`, and arranges for all that to reach the ranks on other
/// hosts. Only the launcher's own options change. `library_folder` holds liba2av_capture.so.
Launch with_capture(Launch launch, const std::string& library_folder, const Environment& settings);

/// Every A2AV_* variable at its default. All are set, because Open MPI warns of one that it is to forward and
/// cannot find.
Environment default_capture_settings(const std::string& log_folder);

}  // namespace a2av::capture
