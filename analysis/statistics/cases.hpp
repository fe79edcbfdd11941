#pragma once

#include <string>

#include "core/result_format/result.hpp"

namespace a2av {

/// Fills in a case's figures. Waits and transfers that `clock_error` could account for are withheld.
void summarise(Case& entry, Rounds rounds, double clock_error);

}  // namespace a2av
