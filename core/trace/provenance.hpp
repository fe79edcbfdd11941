#pragma once

#include "core/base/units.hpp"
#include "core/trace/facts.hpp"
#include "core/trace/trace.hpp"

// What a capture found out about its machine, where that is out of the ordinary.

namespace a2av {

/// Whether ranks had to wait for cores. Their times are then mostly the scheduler's: a rank that has none
/// holds up the others inside MPI.
bool shared_cores(const Trace& trace);
inline constexpr std::string_view shared_cores_note =
    "the ranks shared cores, with each other or with other programs. The traffic is exact, but the times say "
    "little about a "
    "real run. Capture again with a core for each rank";

/// What a page fault stands for at least.
inline Bytes page_bytes_of(const Trace& trace) {
  const auto found = trace.provenance.find(page_fact);
  const double bytes = found == trace.provenance.end() ? 0 : as_number(found->second).value_or(0);
  return static_cast<Bytes>(std::clamp<double>(bytes, usual_page_bytes, 1 << 20));
}

}  // namespace a2av
