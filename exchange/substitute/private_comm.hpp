#pragma once

#include <mpi.h>

#include "exchange/schedule.hpp"

namespace a2av::exchange {

/// Our twin of an application's communicator. No receive of the application can take a message from it. MPI
/// lets only one thread at a time into a communicator's collectives, so it needs no lock.
struct PrivateComm {
  MPI_Comm comm = MPI_COMM_NULL;  ///< it returns its errors
  Members members;
  /// The last call's peers, and their schedule.
  Call peers;
  Schedule schedule;
  std::vector<MPI_Request> requests;
};

/// Once, before any communicator is used.
void start_private_comms();

/// Collective the first time. Null, on all its ranks alike, for a communicator that is left to the library.
PrivateComm* private_comm_of(MPI_Comm comm);

}  // namespace a2av::exchange
