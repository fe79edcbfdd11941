#pragma once

#include <mpi.h>

#include <memory>

#include "replay/exchanges/table.hpp"
#include "trace/form.hpp"

namespace a2av::replay {

/// The nearest form that this MPI library has.
Form available_form(Form form);

/// The library's own collective in that form, on `comm`. Making one communicates nothing, unless it is
/// persistent: then it is bound to `regions` for good.
std::unique_ptr<Exchange> make_library_call(const Communicator& communicator, MPI_Comm comm,
                                            const PlannedKind& kind, Form form, Regions regions = {});

}  // namespace a2av::replay
