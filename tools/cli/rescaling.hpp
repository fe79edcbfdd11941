#pragma once

#include "generators/transforms/rescale.hpp"

namespace a2av::cli {

/// Says what it does to the shares of bytes to self and off-node. New nodes are taken to be as large as the
/// old.
Trace rescaled_with_note(const Trace& trace, const Rescaling& rescaling, bool keep_shares);

}  // namespace a2av::cli
