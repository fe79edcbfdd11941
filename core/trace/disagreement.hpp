#pragma once

#include "core/trace/trace.hpp"

namespace a2av {

/// Compares the senders' and the receivers' views of the trace's next call. Both are normalised, with a row
/// for each sender. The first pair that differs is an Error that ends in `advice`, or with `trust_senders` a
/// note, of which a trace gets only one.
void compare_views(const std::vector<Cell>& sent, const std::vector<Cell>& received, const Group& ranks,
                   bool trust_senders, std::string_view advice, Trace& trace);

}  // namespace a2av
