// The hooks of the all-to-all family: three collectives, among all ranks or among neighbours, in three modes
// and two widths of count.

#include "capture/recorders/observed_call.hpp"

namespace a2av::capture {
namespace {

/// The arguments after the communicator give the mode: none, a request, or an info and a request.
template <class Count, class Side, class... Tail>
Arguments<Side> arguments_of(Collective collective, Side send, Side receive, MPI_Comm comm, Tail... tail) {
  const Form form{collective, static_cast<Mode>(sizeof...(Tail)),
                  !is_of_neighbors<Side> && send.buffer == MPI_IN_PLACE,  // NOLINT(*-int-to-ptr)
                  sizeof(Count) > sizeof(int), is_of_neighbors<Side>};
  return {form, std::move(send), std::move(receive), comm,
          std::get<sizeof...(Tail)>(std::tuple(nullptr, tail...))};
}

template <class Count>
using OffsetOf = std::conditional_t<std::is_same_v<Count, int>, int, MPI_Aint>;

enum class Among { all, neighbors };

template <Among Peers, class Inner>
using SideAmong = std::conditional_t<Peers == Among::all, Inner, NeighborSide<Inner>>;

/// MPI_Neighbor_alltoallw has wide displacements even with `int` counts.
template <Among Peers, class Count>
using TypedOffsetOf = std::conditional_t<Peers == Among::all, OffsetOf<Count>, MPI_Aint>;

template <Among Peers, class Count, class... Tail>
int alltoallv(const Interception& interception, const void* send, const Count* send_counts,
              const OffsetOf<Count>* send_offsets, MPI_Datatype send_type, void* receive,
              const Count* receive_counts, const OffsetOf<Count>* receive_offsets, MPI_Datatype receive_type,
              MPI_Comm comm, Tail... tail) {
  using Inner = VectorSide<Count, OffsetOf<Count>>;
  using Side = SideAmong<Peers, Inner>;
  return observe(
      interception,
      arguments_of<Count>(Collective::alltoallv, Side{Inner{send, send_counts, send_offsets, send_type}},
                          Side{Inner{receive, receive_counts, receive_offsets, receive_type}}, comm, tail...),
      [=, &interception] {
        return call_next(interception, send, send_counts, send_offsets, send_type, receive, receive_counts,
                         receive_offsets, receive_type, comm, tail...);
      });
}

template <Among Peers, class Count, class... Tail>
int alltoall(const Interception& interception, const void* send, Count send_count, MPI_Datatype send_type,
             void* receive, Count receive_count, MPI_Datatype receive_type, MPI_Comm comm, Tail... tail) {
  using Inner = UniformSide<Count>;
  using Side = SideAmong<Peers, Inner>;
  return observe(interception,
                 arguments_of<Count>(Collective::alltoall, Side{Inner{send, send_count, send_type}},
                                     Side{Inner{receive, receive_count, receive_type}}, comm, tail...),
                 [=, &interception] {
                   return call_next(interception, send, send_count, send_type, receive, receive_count,
                                    receive_type, comm, tail...);
                 });
}

template <Among Peers, class Count, class... Tail>
int alltoallw(const Interception& interception, const void* send, const Count* send_counts,
              const TypedOffsetOf<Peers, Count>* send_offsets, const MPI_Datatype* send_types, void* receive,
              const Count* receive_counts, const TypedOffsetOf<Peers, Count>* receive_offsets,
              const MPI_Datatype* receive_types, MPI_Comm comm, Tail... tail) {
  using Inner = TypedSide<Count, TypedOffsetOf<Peers, Count>>;
  using Side = SideAmong<Peers, Inner>;
  return observe(interception,
                 arguments_of<Count>(
                     Collective::alltoallw, Side{Inner{send, send_counts, send_offsets, send_types}},
                     Side{Inner{receive, receive_counts, receive_offsets, receive_types}}, comm, tail...),
                 [=, &interception] {
                   return call_next(interception, send, send_counts, send_offsets, send_types, receive,
                                    receive_counts, receive_offsets, receive_types, comm, tail...);
                 });
}

/// The commonest call is compiled as one function.
template <class... Args>
[[gnu::flatten, gnu::hot]] int plain_alltoallv(const Interception& interception, Args... args) {
  return alltoallv<Among::all, int>(interception, args...);
}

}  // namespace

std::span<const Hook> collective_hooks() {
  using enum Among;
  // clang-format off
#define OTHER_FORMS(name, nonblocking, hook, peers)                         \
  {"MPI_" #name "_c", hook<peers, MPI_Count>},                              \
  {"MPI_" #nonblocking, hook<peers, int, MPI_Request*>},                    \
  {"MPI_" #nonblocking "_c", hook<peers, MPI_Count, MPI_Request*>},         \
  {"MPI_" #name "_init", hook<peers, int, MPI_Info, MPI_Request*>},         \
  {"MPIX_" #name "_init", hook<peers, int, MPI_Info, MPI_Request*>},        \
  {"MPI_" #name "_init_c", hook<peers, MPI_Count, MPI_Info, MPI_Request*>}
  // clang-format on
  static const auto hooks = std::to_array<Hook>({
      {"MPI_Alltoallv", plain_alltoallv<const void*, const int*, const int*, MPI_Datatype, void*, const int*,
                                        const int*, MPI_Datatype, MPI_Comm>},
      OTHER_FORMS(Alltoallv, Ialltoallv, alltoallv, all),
      {"MPI_Alltoall", alltoall<all, int>},
      OTHER_FORMS(Alltoall, Ialltoall, alltoall, all),
      {"MPI_Alltoallw", alltoallw<all, int>},
      OTHER_FORMS(Alltoallw, Ialltoallw, alltoallw, all),
      {"MPI_Neighbor_alltoallv", alltoallv<neighbors, int>},
      OTHER_FORMS(Neighbor_alltoallv, Ineighbor_alltoallv, alltoallv, neighbors),
      {"MPI_Neighbor_alltoall", alltoall<neighbors, int>},
      OTHER_FORMS(Neighbor_alltoall, Ineighbor_alltoall, alltoall, neighbors),
      {"MPI_Neighbor_alltoallw", alltoallw<neighbors, int>},
      OTHER_FORMS(Neighbor_alltoallw, Ineighbor_alltoallw, alltoallw, neighbors),
  });
#undef OTHER_FORMS
  return hooks;
}

}  // namespace a2av::capture
