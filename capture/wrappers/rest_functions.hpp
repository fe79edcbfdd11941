#pragma once

// The functions of the rest: X(name, number of arguments, shape). A shape says which arguments give the
// traffic, by their positions from 0. Only the recorder reads it; see capture/recorders/shape.hpp.

// clang-format off
#define A2AV_WIDE_TOO(X, name, n, shape) X(name, n, shape) X(name##_c, n, (shape).wide())

#define A2AV_SEND(X, name, nonblocking, shape)                                                             \
  A2AV_WIDE_TOO(X, MPI_##name, 6, shape)                                                                   \
  A2AV_WIDE_TOO(X, MPI_##nonblocking, 7, (shape).started())                                                \
  A2AV_WIDE_TOO(X, MPI_##name##_init, 7, (shape).persistent())

/// `n1` and `n2` are `n` + 1 and `n` + 2.
#define A2AV_COLLECTIVE(X, name, nonblocking, n, n1, n2, shape)                        \
  A2AV_WIDE_TOO(X, MPI_##name, n, shape)                                               \
  A2AV_WIDE_TOO(X, MPI_##nonblocking, n1, (shape).started())                           \
  A2AV_WIDE_TOO(X, MPI_##name##_init, n2, (shape).persistent())                        \
  X(MPIX_##name##_init, n2, (shape).persistent())

#define A2AV_FILE_ACCESS(X, verb)                                                      \
  A2AV_WIDE_TOO(X, MPI_File_##verb, 5, timed(io))                                      \
  A2AV_WIDE_TOO(X, MPI_File_##verb##_all, 5, timed(io))                                \
  A2AV_WIDE_TOO(X, MPI_File_##verb##_at, 6, timed(io))                                 \
  A2AV_WIDE_TOO(X, MPI_File_##verb##_at_all, 6, timed(io))                             \
  A2AV_WIDE_TOO(X, MPI_File_##verb##_shared, 5, timed(io))                             \
  A2AV_WIDE_TOO(X, MPI_File_##verb##_ordered, 5, timed(io))                            \
  A2AV_WIDE_TOO(X, MPI_File_i##verb, 5, timed(io).started())                           \
  A2AV_WIDE_TOO(X, MPI_File_i##verb##_all, 5, timed(io).started())                     \
  A2AV_WIDE_TOO(X, MPI_File_i##verb##_at, 6, timed(io).started())                      \
  A2AV_WIDE_TOO(X, MPI_File_i##verb##_at_all, 6, timed(io).started())                  \
  A2AV_WIDE_TOO(X, MPI_File_i##verb##_shared, 5, timed(io).started())                  \
  A2AV_WIDE_TOO(X, MPI_File_##verb##_all_begin, 4, timed(io))                          \
  A2AV_WIDE_TOO(X, MPI_File_##verb##_at_all_begin, 5, timed(io))                       \
  A2AV_WIDE_TOO(X, MPI_File_##verb##_ordered_begin, 4, timed(io))                      \
  X(MPI_File_##verb##_all_end, 3, timed(io))                                           \
  X(MPI_File_##verb##_at_all_end, 3, timed(io))                                        \
  X(MPI_File_##verb##_ordered_end, 3, timed(io))

#define A2AV_REST_FUNCTIONS(X)                                                                             \
  A2AV_SEND(X, Send, Isend, standard_send)       A2AV_SEND(X, Bsend, Ibsend, buffered_send)                \
  A2AV_SEND(X, Rsend, Irsend, standard_send)     A2AV_SEND(X, Ssend, Issend, synchronous_send)             \
  A2AV_WIDE_TOO(X, MPI_Sendrecv, 12, sends(1, 3, 10).receiving(8, 5))                                      \
  A2AV_WIDE_TOO(X, MPI_Isendrecv, 12, sends(1, 3, 10).receiving(8, 5).started())                           \
  A2AV_WIDE_TOO(X, MPI_Sendrecv_replace, 9, sends(1, 3, 7).receiving(5))                                   \
  A2AV_WIDE_TOO(X, MPI_Isendrecv_replace, 9, sends(1, 3, 7).receiving(5).started())                        \
  A2AV_WIDE_TOO(X, MPI_Recv, 7, receives().receiving(3, 0))                                                \
  A2AV_WIDE_TOO(X, MPI_Irecv, 7, receives().receiving(3, 0).started())                                     \
  A2AV_WIDE_TOO(X, MPI_Recv_init, 7, receives().receiving(3).persistent())                                 \
  A2AV_WIDE_TOO(X, MPI_Mrecv, 5, receives().of_message(3))                                                 \
  A2AV_WIDE_TOO(X, MPI_Imrecv, 5, receives().of_message(3).started())                                      \
  X(MPI_Psend_init, 9, sends(2, 4, 6).partitioned())   X(MPI_Precv_init, 9, receives())                    \
  X(MPI_Probe, 4, timed(point_to_point))         X(MPI_Iprobe, 5, timed(point_to_point).polling(3))        \
  X(MPI_Mprobe, 5, probes_for().of_message(3))   X(MPI_Improbe, 6, probes_for().polling(3).of_message(4))  \
  X(MPI_Pready, 2, timed(point_to_point))        X(MPI_Pready_range, 3, timed(point_to_point))             \
  X(MPI_Pready_list, 3, timed(point_to_point))   X(MPI_Parrived, 3, timed(point_to_point))                 \
  A2AV_WIDE_TOO(X, MPI_Buffer_detach, 2, timed(point_to_point))                                            \
  A2AV_WIDE_TOO(X, MPI_Comm_detach_buffer, 3, timed(point_to_point))                                       \
  A2AV_WIDE_TOO(X, MPI_Session_detach_buffer, 3, timed(point_to_point))                                    \
  X(MPI_Buffer_flush, 0, timed(point_to_point))                                                            \
  X(MPI_Comm_flush_buffer, 1, timed(point_to_point))                                                       \
  X(MPI_Session_flush_buffer, 1, timed(point_to_point))                                                    \
                                                                                                           \
  X(MPI_Barrier, 1, among(barrier, 0))           X(MPI_Ibarrier, 2, among(barrier, 0).started())           \
  X(MPI_Barrier_init, 3, among(barrier, 0).persistent())                                                   \
  X(MPIX_Barrier_init, 3, among(barrier, 0).persistent())                                                  \
  A2AV_COLLECTIVE(X, Bcast, Ibcast, 5, 6, 7, among(bcast, 4).from(0).block(1).rooted())                    \
  A2AV_COLLECTIVE(X, Reduce, Ireduce, 7, 8, 9, among(reduce, 6).from(0, 1).block(2).rooted())              \
  A2AV_COLLECTIVE(X, Allreduce, Iallreduce, 6, 7, 8, among(allreduce, 5).from(0, 1).block(2))              \
  A2AV_COLLECTIVE(X, Scan, Iscan, 6, 7, 8, among(scan, 5).from(0, 1).block(2))                             \
  A2AV_COLLECTIVE(X, Exscan, Iexscan, 6, 7, 8, among(exscan, 5).from(0, 1).block(2))                       \
  A2AV_COLLECTIVE(X, Gather, Igather, 8, 9, 10, among(gather, 7).from(0, 3).block(4).rooted())             \
  A2AV_COLLECTIVE(X, Gatherv, Igatherv, 9, 10, 11, among(gatherv, 8).from(0, 3).blocks(4, 6).rooted())     \
  A2AV_COLLECTIVE(X, Scatter, Iscatter, 8, 9, 10, among(scatter, 7).from(0, 3).block(1).rooted())          \
  A2AV_COLLECTIVE(X, Scatterv, Iscatterv, 9, 10, 11, among(scatterv, 8).from(0, 4).blocks(1, 3).rooted())  \
  A2AV_COLLECTIVE(X, Allgather, Iallgather, 7, 8, 9, among(allgather, 6).from(0, 3).block(4))              \
  A2AV_COLLECTIVE(X, Allgatherv, Iallgatherv, 8, 9, 10, among(allgatherv, 7).from(0, 3).blocks(4, 6))      \
  A2AV_COLLECTIVE(X, Reduce_scatter, Ireduce_scatter, 6, 7, 8,                                             \
                  among(reduce_scatter, 5).from(0, 1).blocks(2, 3))                                        \
  A2AV_COLLECTIVE(X, Reduce_scatter_block, Ireduce_scatter_block, 6, 7, 8,                                 \
                  among(reduce_scatter_block, 5).from(0, 1).block(2))                                      \
  A2AV_COLLECTIVE(X, Neighbor_allgather, Ineighbor_allgather, 7, 8, 9,                                     \
                  among(collective_send, 6).from(0, 3).block(1))                                           \
  A2AV_COLLECTIVE(X, Neighbor_allgatherv, Ineighbor_allgatherv, 8, 9, 10,                                  \
                  among(collective_send, 7).from(0, 3).block(1))                                           \
                                                                                                           \
  X(MPI_Comm_set_info, 2, management())          X(MPI_Comm_join, 2, management())                         \
  X(MPI_Comm_spawn, 8, management())             X(MPI_Comm_spawn_multiple, 9, management())               \
  X(MPI_Comm_accept, 5, management())            X(MPI_Comm_connect, 5, management())                      \
  X(MPI_Publish_name, 3, management())           X(MPI_Unpublish_name, 3, management())                    \
  X(MPI_Lookup_name, 3, management())                                                                      \
                                                                                                           \
  A2AV_WIDE_TOO(X, MPI_Put, 8, moves(1))         A2AV_WIDE_TOO(X, MPI_Rput, 9, moves(1).started())         \
  A2AV_WIDE_TOO(X, MPI_Get, 8, moves(1))         A2AV_WIDE_TOO(X, MPI_Rget, 9, moves(1).started())         \
  A2AV_WIDE_TOO(X, MPI_Accumulate, 9, moves(1))                                                            \
  A2AV_WIDE_TOO(X, MPI_Raccumulate, 10, moves(1).started())                                                \
  A2AV_WIDE_TOO(X, MPI_Get_accumulate, 12, moves(4).from(3))                                               \
  A2AV_WIDE_TOO(X, MPI_Rget_accumulate, 13, moves(4).from(3).started())                                    \
  X(MPI_Fetch_and_op, 7, moves_one(2))           X(MPI_Compare_and_swap, 7, moves_one(3))                  \
  X(MPI_Win_fence, 2, timed(one_sided))          X(MPI_Win_start, 3, timed(one_sided))                     \
  X(MPI_Win_complete, 1, timed(one_sided))       X(MPI_Win_post, 3, timed(one_sided))                      \
  X(MPI_Win_wait, 1, timed(one_sided))           X(MPI_Win_test, 2, timed(one_sided))                      \
  X(MPI_Win_lock, 4, timed(one_sided))           X(MPI_Win_unlock, 2, timed(one_sided))                    \
  X(MPI_Win_lock_all, 2, timed(one_sided))       X(MPI_Win_unlock_all, 1, timed(one_sided))                \
  X(MPI_Win_flush, 2, timed(one_sided))          X(MPI_Win_flush_all, 1, timed(one_sided))                 \
  X(MPI_Win_flush_local, 2, timed(one_sided))    X(MPI_Win_flush_local_all, 1, timed(one_sided))           \
  A2AV_WIDE_TOO(X, MPI_Win_create, 6, management().from(0))                                                \
  A2AV_WIDE_TOO(X, MPI_Win_allocate, 6, management())                                                      \
  A2AV_WIDE_TOO(X, MPI_Win_allocate_shared, 6, management())                                               \
  X(MPI_Win_create_dynamic, 3, management())     X(MPI_Win_set_info, 2, management())                      \
  X(MPI_Win_free, 1, management())                                                                         \
                                                                                                           \
  A2AV_FILE_ACCESS(X, read)                      A2AV_FILE_ACCESS(X, write)                                \
  X(MPI_File_open, 5, timed(io))                 X(MPI_File_close, 1, timed(io))                           \
  X(MPI_File_delete, 2, timed(io))               X(MPI_File_sync, 1, timed(io))                            \
  X(MPI_File_set_view, 6, timed(io))             X(MPI_File_set_info, 2, timed(io))                        \
  X(MPI_File_set_size, 2, timed(io))             X(MPI_File_get_size, 2, timed(io))                        \
  X(MPI_File_preallocate, 2, timed(io))          X(MPI_File_set_atomicity, 2, timed(io))                   \
  X(MPI_File_seek, 3, timed(io))                 X(MPI_File_seek_shared, 3, timed(io))                     \
  X(MPI_File_get_position_shared, 2, timed(io))

/// These run the application's attribute callbacks, whose own calls count.
#define A2AV_FUNCTIONS_WITH_CALLBACKS(X)                                                                   \
  X(MPI_Comm_dup, 2, management())               X(MPI_Comm_dup_with_info, 3, management())                \
  X(MPI_Comm_idup, 3, management().started())    X(MPI_Comm_idup_with_info, 4, management().started())     \
  X(MPI_Comm_free, 1, management())              X(MPI_Comm_disconnect, 1, management())
// clang-format on
