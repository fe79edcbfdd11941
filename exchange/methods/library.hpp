#pragma once

#include <memory>

#include "exchange/methods/exchange.hpp"

namespace a2av::exchange {

/// The nearest form that this MPI library has.
Form available_form(Form form);

/// The library's own collective in that form, on `comm`, or among neighbours on the communicator's graph.
/// Making one communicates nothing, unless it is persistent: then it is bound to `regions` for good.
std::unique_ptr<Exchange> make_library_call(const Communicator& communicator, MPI_Comm comm, const Call& call,
                                            Form form, Regions regions = {});
/// The same for a neighbourhood collective that the library has. All the call's peers are among `neighbors`.
std::unique_ptr<Exchange> make_neighbor_call(MPI_Comm graph, const Neighbors& neighbors, const Call& call,
                                             Form form, Regions regions = {});

}  // namespace a2av::exchange
