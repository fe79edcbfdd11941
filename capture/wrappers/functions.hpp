#pragma once

#include "capture/wrappers/rest_functions.hpp"

// The wrapped functions beside those of the rest: X(name, number of arguments, Nesting). Each is exported as
// MPI_* and as PMPI_*. MPI_Pcontrol is variadic, and the arguments that travel in registers are passed on.

// clang-format off
#define A2AV_WRAPPED_FUNCTIONS(X)                                                                  \
  X(MPI_Init, 2, lifetime)         X(MPI_Init_thread, 4, lifetime)  X(MPI_Finalize, 0, lifetime)   \
  X(MPI_Session_init, 3, lifetime) X(MPI_Session_finalize, 1, lifetime)                            \
  X(MPI_Pcontrol, 6, other)                                                                        \
                                                                                                   \
  X(MPI_Alltoallv, 9, other)         X(MPI_Alltoallv_c, 9, other)                                  \
  X(MPI_Ialltoallv, 10, other)       X(MPI_Ialltoallv_c, 10, other)                                \
  X(MPI_Alltoallv_init, 11, other)   X(MPI_Alltoallv_init_c, 11, other)                            \
  X(MPI_Alltoall, 7, other)          X(MPI_Alltoall_c, 7, other)                                   \
  X(MPI_Ialltoall, 8, other)         X(MPI_Ialltoall_c, 8, other)                                  \
  X(MPI_Alltoall_init, 9, other)     X(MPI_Alltoall_init_c, 9, other)                              \
  X(MPI_Alltoallw, 9, other)         X(MPI_Alltoallw_c, 9, other)                                  \
  X(MPI_Ialltoallw, 10, other)       X(MPI_Ialltoallw_c, 10, other)                                \
  X(MPI_Alltoallw_init, 11, other)   X(MPI_Alltoallw_init_c, 11, other)                            \
  X(MPIX_Alltoallv_init, 11, other)  X(MPIX_Alltoall_init, 9, other)                               \
  X(MPIX_Alltoallw_init, 11, other)                                                                \
                                                                                                   \
  X(MPI_Neighbor_alltoallv, 9, other)            X(MPI_Neighbor_alltoallv_c, 9, other)             \
  X(MPI_Ineighbor_alltoallv, 10, other)          X(MPI_Ineighbor_alltoallv_c, 10, other)           \
  X(MPI_Neighbor_alltoallv_init, 11, other)      X(MPI_Neighbor_alltoallv_init_c, 11, other)       \
  X(MPI_Neighbor_alltoall, 7, other)             X(MPI_Neighbor_alltoall_c, 7, other)              \
  X(MPI_Ineighbor_alltoall, 8, other)            X(MPI_Ineighbor_alltoall_c, 8, other)             \
  X(MPI_Neighbor_alltoall_init, 9, other)        X(MPI_Neighbor_alltoall_init_c, 9, other)         \
  X(MPI_Neighbor_alltoallw, 9, other)            X(MPI_Neighbor_alltoallw_c, 9, other)             \
  X(MPI_Ineighbor_alltoallw, 10, other)          X(MPI_Ineighbor_alltoallw_c, 10, other)           \
  X(MPI_Neighbor_alltoallw_init, 11, other)      X(MPI_Neighbor_alltoallw_init_c, 11, other)       \
  X(MPIX_Neighbor_alltoallv_init, 11, other)     X(MPIX_Neighbor_alltoall_init, 9, other)          \
  X(MPIX_Neighbor_alltoallw_init, 11, other)                                                       \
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
