#pragma once

#include "replay/programme.hpp"

namespace a2av::replay {

/// For --explain: the first of each of the options' lists, and then one thing changed at a time. A list of
/// several holds all that is to be tried. The programme has its placements already.
void add_experiments(Programme& programme, const Options& options, const Trace& trace, const Venue& venue);

}  // namespace a2av::replay
