#pragma once

#include "report/answers/findings.hpp"

namespace a2av::report {

/// "MPI_Wait in solve", for one of the timeline's sites.
std::string call_place(const Trace& trace, Id site);
/// The same, with the frames that tell the sites apart, and without their files.
std::vector<std::string> short_places(const Trace& trace, std::span<const CallsCost> costs);

// Each adds nothing if the trace does not tell. `top` is how many rows a table has.
void add_functions(Document& document, const TraceInput& input, std::size_t top);
void add_step_sites(Document& document, const TraceInput& input, std::size_t top);
void add_delays(Document& document, const TraceInput& input, std::size_t top);

/// For a late rank, noise or turns.
FindingText delay_finding(const TraceInput& input, Cause cause);

}  // namespace a2av::report
