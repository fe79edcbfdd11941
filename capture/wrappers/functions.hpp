#pragma once

#include "capture/wrappers/rest_functions.hpp"

// The wrapped functions beside those of the rest: X(name, number of arguments, Nesting). Each is exported as
// MPI_* and as PMPI_*. MPI_Pcontrol is variadic, and the arguments that travel in registers are passed on.

// clang-format off
/// `n1` and `n2` are `n` + 1 and `n` + 2.
#define A2AV_ALL_TO_ALL(X, name, nonblocking, n, n1, n2)                                           \
  X(MPI_##name, n, other)           X(MPI_##name##_c, n, other)                                    \
  X(MPI_##nonblocking, n1, other)   X(MPI_##nonblocking##_c, n1, other)                            \
  X(MPI_##name##_init, n2, other)   X(MPI_##name##_init_c, n2, other)                              \
  X(MPIX_##name##_init, n2, other)

#define A2AV_WRAPPED_FUNCTIONS(X)                                                                  \
  X(MPI_Init, 2, lifetime)         X(MPI_Init_thread, 4, lifetime)  X(MPI_Finalize, 0, lifetime)   \
  X(MPI_Session_init, 3, lifetime) X(MPI_Session_finalize, 1, lifetime)                            \
  X(MPI_Pcontrol, 6, other)                                                                        \
                                                                                                   \
  A2AV_ALL_TO_ALL(X, Alltoallv, Ialltoallv, 9, 10, 11)                                             \
  A2AV_ALL_TO_ALL(X, Alltoall, Ialltoall, 7, 8, 9)                                                 \
  A2AV_ALL_TO_ALL(X, Alltoallw, Ialltoallw, 9, 10, 11)                                             \
  A2AV_ALL_TO_ALL(X, Neighbor_alltoallv, Ineighbor_alltoallv, 9, 10, 11)                           \
  A2AV_ALL_TO_ALL(X, Neighbor_alltoall, Ineighbor_alltoall, 7, 8, 9)                               \
  A2AV_ALL_TO_ALL(X, Neighbor_alltoallw, Ineighbor_alltoallw, 9, 10, 11)                           \
                                                                                                   \
  X(MPI_Start, 1, other)     X(MPI_Startall, 2, other)  X(MPI_Request_free, 1, other)              \
  X(MPI_Cancel, 1, other)                                                                          \
  X(MPI_Wait, 2, other)      X(MPI_Test, 3, other)      X(MPI_Request_get_status, 3, other)        \
  X(MPI_Waitall, 3, other)   X(MPI_Testall, 4, other)   X(MPI_Request_get_status_all, 4, other)    \
  X(MPI_Waitany, 4, other)   X(MPI_Testany, 5, other)   X(MPI_Request_get_status_any, 5, other)    \
  X(MPI_Waitsome, 5, other)  X(MPI_Testsome, 5, other)  X(MPI_Request_get_status_some, 5, other)   \
                                                                                                   \
  X(MPI_Comm_split, 4, other)              X(MPI_Comm_split_type, 5, other)                        \
  X(MPI_Comm_create, 3, other)             X(MPI_Comm_create_group, 4, other)                      \
  X(MPI_Cart_create, 6, other)             X(MPI_Cart_sub, 3, other)                               \
  X(MPI_Graph_create, 6, other)            X(MPI_Dist_graph_create, 9, other)                      \
  X(MPI_Dist_graph_create_adjacent, 10, other)                                                     \
  X(MPI_Intercomm_create, 6, other)        X(MPI_Intercomm_merge, 3, other)                        \
  X(MPI_Comm_create_from_group, 5, other)  X(MPI_Intercomm_create_from_groups, 8, other)
// clang-format on
