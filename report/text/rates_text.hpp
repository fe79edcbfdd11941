#pragma once

#include <string>
#include <vector>

#include "core/result_format/result.hpp"

namespace a2av {

/// "1.50 GiB/s", or "-".
std::string rate_text(double bytes_per_s);

/// What the median host delivers, in sentences.
std::vector<std::string> usual_rate_findings(const Result& result);
/// A sentence for each host that is slow.
std::vector<std::string> slow_host_findings(const Result& result);
/// The slow hosts of a check of links and what to do, or why it names none.
std::vector<std::string> link_check_findings(const Result& result);

/// The hosts, the slowest link first.
std::vector<Id> slowest_links_first(const Result& result);

std::string link_check_text(const Result& result);

}  // namespace a2av
