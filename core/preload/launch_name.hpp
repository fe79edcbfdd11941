#pragma once

#include <string>

namespace a2av::preload {

/// The launcher's name for the launch that this process is part of: the same on all its ranks, and different
/// from that of any launch beside it. Empty under a launcher that gives none.
std::string launch_name();

}  // namespace a2av::preload
