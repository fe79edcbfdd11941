#pragma once

#include <string>
#include <vector>

#include "core/base/ids.hpp"

namespace a2av {

/// The first pair of ranks on which the senders' and the receivers' views of a matrix differ, in words. Empty
/// if they agree. Both are normalised, with a row for each sender.
std::string disagreement(const std::vector<Cell>& sent, const std::vector<Cell>& received,
                         const Group& ranks);

}  // namespace a2av
