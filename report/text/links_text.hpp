#pragma once

#include <string>

#include "analysis/experiments/design.hpp"

namespace a2av {

/// The few hottest links, for a terminal.
std::string hottest_links_text(const PlacedLinks& placed);

/// Of the first placement. Empty without a fabric.
std::string links_text(const Design& design);

}  // namespace a2av
