#pragma once

#include <string>

#include "core/placement/policies/proposal.hpp"

namespace a2av {

/// The policies' predicted loads, and the hottest links.
std::string proposal_text(const Proposal& proposal);
std::string proposal_json(const Proposal& proposal);

}  // namespace a2av
