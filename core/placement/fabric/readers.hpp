#pragma once

#include <string_view>

#include "core/placement/fabric/fabric.hpp"

// Each format has a reader, and a test for the first line that only it can have.

namespace a2av {

using FabricTest = bool(std::string_view line);
using FabricReader = Fabric(std::string_view text, std::string_view name);

FabricTest is_slurm_line, is_slurm_yaml_line, is_ibnetdiscover_line, is_ports_line, is_gm_line, is_shape_line;
FabricReader read_slurm, read_slurm_yaml, read_ibnetdiscover, read_gm, read_shape;

}  // namespace a2av
