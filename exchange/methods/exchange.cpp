#include "exchange/methods/exchange.hpp"

#include "core/base/error.hpp"
#include "exchange/methods/library.hpp"

namespace a2av::exchange {

std::unique_ptr<Exchange> make_exchange(const Listing& entry, Communicator& communicator, const Call& call,
                                        Memory& memory) {
  const bool is_alltoallv = entry.method == Method::nonblocking || entry.method == Method::open_mpi;
  const bool takes_types =
      entry.method == Method::as_recorded || (is_alltoallv && call.form.collective != Collective::alltoallw);
  if (call.has_types() && !takes_types) return make_packing(entry, communicator, call, memory);
  switch (entry.method) {
    case Method::as_recorded:
      return make_library_call(communicator, communicator.recorded(), call, call.form);
    case Method::nonblocking:
      return make_library_call(communicator, communicator.recorded(), call,
                               {Collective::alltoallv, Mode::nonblocking, call.form.in_place});
    case Method::direct:
    case Method::forwarding: return make_scheduled(entry, communicator, call, memory);
    case Method::neighborhood: return make_neighborhood(communicator, call);
    case Method::open_mpi: return make_with_algorithm(communicator, call, entry.open_mpi_algorithm);
    default: fail("this MPI library cannot run the exchange {}", entry.name);
  }
}

}  // namespace a2av::exchange
