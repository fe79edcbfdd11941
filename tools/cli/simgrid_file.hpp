#pragma once

#include <string>
#include <vector>

#include "core/placement/launchers/nodes.hpp"
#include "model/engine/wiring.hpp"
#include "model/platform/parameters.hpp"

// SimGrid's platform files, which SimGrid itself reads for us in a2av-simgrid.
namespace a2av::model {

bool is_simgrid_file(const std::string& path);

/// Each with a slot per core. n2 comes before n10.
std::vector<Node> simgrid_hosts(const std::string& path);

/// The file's link rate and latency go into `platform`.
Wiring simgrid_wiring(const std::string& path, const std::vector<std::string>& hosts,
                      ParameterSets& platform);

}  // namespace a2av::model
