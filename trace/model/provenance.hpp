#pragma once

#include "base/units.hpp"
#include "trace/model/facts.hpp"
#include "trace/model/trace.hpp"

// What a capture found out about its machine, where that is out of the ordinary.

namespace a2av {

/// What a page fault stands for at least.
inline Bytes page_bytes_of(const Trace& trace) {
  const auto found = trace.provenance.find(page_fact);
  const double bytes = found == trace.provenance.end() ? 0 : as_number(found->second).value_or(0);
  return static_cast<Bytes>(std::clamp<double>(bytes, usual_page_bytes, 1 << 20));
}

}  // namespace a2av
