#pragma once

#include <optional>

#include "exchange/catalogue.hpp"
#include "exchange/substitute/channel.hpp"

namespace a2av::exchange {

/// One direction of MPI_Alltoallv, or with wider numbers of MPI_Alltoallv_c.
template <class Count, class Offset>
struct Direction {
  void* buffer;
  const Count* counts;
  const Offset* offsets;
  MPI_Datatype type;
};

struct Outcome {
  int code = MPI_SUCCESS;
  bool raised = false;  ///< MPI has called the application's error handler for it
};

/// Carries the call out. Returns nothing, and no message has moved, if the call is for the library. It is to
/// deal in its own way with wrong arguments, and with counts that differ between ranks.
template <class Count, class Offset>
std::optional<Outcome> alltoallv_by(const Listing& entry, Channel& channel,
                                    const Direction<Count, Offset>& send,
                                    const Direction<Count, Offset>& receive);

}  // namespace a2av::exchange
