#pragma once

#include <string>

#include "core/result_format/result.hpp"

namespace a2av {

/// One case per kind of call, in the order of `kinds_of`. The trace must have timings.
Result application_result(const Trace& trace, const std::string& trace_name);

}  // namespace a2av
