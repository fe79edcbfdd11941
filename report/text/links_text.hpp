#pragma once

#include <string>

#include "placement/fabric/link_table.hpp"

namespace a2av {

/// The few hottest links, for a terminal.
std::string hottest_links_text(const PlacedLinks& placed);

}  // namespace a2av
