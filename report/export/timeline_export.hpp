#pragma once

#include "report/export/matrices.hpp"

namespace a2av {

/// Throws an Error if it has none.
const Timeline& timeline_in(const Trace& trace);

/// A row for each step. The rows of one call have the same times.
Write write_timeline;
/// Chrome's JSON for trace events, which Perfetto opens. A rank is a process, and a message a flow.
Write write_perfetto;

}  // namespace a2av
