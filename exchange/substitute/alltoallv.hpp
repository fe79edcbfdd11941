#pragma once

#include <optional>

#include "exchange/catalogue.hpp"
#include "exchange/substitute/private_comm.hpp"

namespace a2av::exchange {

/// One direction of MPI_Alltoallv, or with wider numbers of MPI_Alltoallv_c.
template <class Count, class Offset>
struct Direction {
  void* buffer;
  const Count* counts;
  const Offset* offsets;
  MPI_Datatype type;
};

/// Carries the call out, and returns MPI's code without raising it. Nothing, and no message has moved, if the
/// arguments are wrong: the library is to report that in its own way.
template <class Count, class Offset>
std::optional<int> alltoallv_by(const Entry& entry, PrivateComm& twin, const Direction<Count, Offset>& send,
                                const Direction<Count, Offset>& receive);

}  // namespace a2av::exchange
