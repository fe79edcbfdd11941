// Calls MPI_*, never PMPI_*, so that other tools can watch a replay.

#include "exchange/methods/library.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <string>

#include "exchange/methods/components.hpp"
#include "exchange/methods/layout.hpp"

namespace a2av::exchange {
namespace {

/// A collective's three modes differ only in their last arguments.
template <class... Args>
struct Modes {
  int (*blocking)(Args...);
  int (*nonblocking)(Args..., MPI_Request*);
  int (*persistent)(Args..., MPI_Info, MPI_Request*);

  void call(Mode mode, MPI_Request* request, Args... args) const {
    if (mode == Mode::blocking) blocking(args...);
    if (mode == Mode::nonblocking) nonblocking(args..., request);
    if (mode == Mode::persistent) persistent(args..., MPI_INFO_NULL, request);
  }
};

template <class Count, class Offset, class TypedOffset = Offset>
struct Family {
  using Type = MPI_Datatype;
  Modes<const void*, const Count*, const Offset*, Type, void*, const Count*, const Offset*, Type, MPI_Comm>
      alltoallv;
  Modes<const void*, Count, Type, void*, Count, Type, MPI_Comm> alltoall;
  Modes<const void*, const Count*, const TypedOffset*, const Type*, void*, const Count*, const TypedOffset*,
        const Type*, MPI_Comm>
      alltoallw;
};

#if MPI_VERSION >= 4
// Null under an older library with the same ABI, such as MPICH 3 or Intel MPI.
#pragma weak MPI_Alltoallv_init
#pragma weak MPI_Alltoall_init
#pragma weak MPI_Alltoallw_init
#pragma weak MPI_Alltoallv_c
#pragma weak MPI_Alltoall_c
#pragma weak MPI_Alltoallw_c
#pragma weak MPI_Ialltoallv_c
#pragma weak MPI_Ialltoall_c
#pragma weak MPI_Ialltoallw_c
#pragma weak MPI_Alltoallv_init_c
#pragma weak MPI_Alltoall_init_c
#pragma weak MPI_Alltoallw_init_c
#pragma weak MPI_Neighbor_alltoallv_init
#pragma weak MPI_Neighbor_alltoallv_c
#pragma weak MPI_Ineighbor_alltoallv_c
#pragma weak MPI_Neighbor_alltoallv_init_c
#pragma weak MPI_Neighbor_alltoall_init
#pragma weak MPI_Neighbor_alltoall_c
#pragma weak MPI_Ineighbor_alltoall_c
#pragma weak MPI_Neighbor_alltoall_init_c
#pragma weak MPI_Neighbor_alltoallw_init
#pragma weak MPI_Neighbor_alltoallw_c
#pragma weak MPI_Ineighbor_alltoallw_c
#pragma weak MPI_Neighbor_alltoallw_init_c
#define PERSISTENT(name) MPI_##name##_init
#elif defined(OPEN_MPI)
/// Open MPI 4 has the persistent forms as an extension, and 5, with the same ABI, only under their standard
/// names. So they are looked up at run time.
struct Persistent {
  std::string name;

  template <class Function>
  operator Function*() const {
    for (const std::string prefix : {"MPI_", "MPIX_"}) {
      if (void* function = dlsym(RTLD_DEFAULT, (prefix + name).c_str()))
        return reinterpret_cast<Function*>(function);
    }
    return nullptr;
  }
};
#define PERSISTENT(name) \
  Persistent { #name "_init" }
#else
#define PERSISTENT(name) nullptr
#endif
const Family<int, int> int_family{{MPI_Alltoallv, MPI_Ialltoallv, PERSISTENT(Alltoallv)},
                                  {MPI_Alltoall, MPI_Ialltoall, PERSISTENT(Alltoall)},
                                  {MPI_Alltoallw, MPI_Ialltoallw, PERSISTENT(Alltoallw)}};
const Family<int, int, MPI_Aint> int_neighbor_family{
    {MPI_Neighbor_alltoallv, MPI_Ineighbor_alltoallv, PERSISTENT(Neighbor_alltoallv)},
    {MPI_Neighbor_alltoall, MPI_Ineighbor_alltoall, PERSISTENT(Neighbor_alltoall)},
    {MPI_Neighbor_alltoallw, MPI_Ineighbor_alltoallw, PERSISTENT(Neighbor_alltoallw)}};
#if MPI_VERSION >= 4
const Family<MPI_Count, MPI_Aint> large_family{{MPI_Alltoallv_c, MPI_Ialltoallv_c, MPI_Alltoallv_init_c},
                                               {MPI_Alltoall_c, MPI_Ialltoall_c, MPI_Alltoall_init_c},
                                               {MPI_Alltoallw_c, MPI_Ialltoallw_c, MPI_Alltoallw_init_c}};
const Family<MPI_Count, MPI_Aint> large_neighbor_family{
    {MPI_Neighbor_alltoallv_c, MPI_Ineighbor_alltoallv_c, MPI_Neighbor_alltoallv_init_c},
    {MPI_Neighbor_alltoall_c, MPI_Ineighbor_alltoall_c, MPI_Neighbor_alltoall_init_c},
    {MPI_Neighbor_alltoallw_c, MPI_Ineighbor_alltoallw_c, MPI_Neighbor_alltoallw_init_c}};
#else
const Family<MPI_Count, MPI_Aint> large_family{};
const Family<MPI_Count, MPI_Aint> large_neighbor_family{};
#endif

template <class Count, class Offset, class TypedOffset>
class LibraryCall final : public Exchange {
 public:
  using Side = Layout<Count, Offset>;

  LibraryCall(const Family<Count, Offset, TypedOffset>& family, Form form, MPI_Comm comm, Side send,
              Side receive, Regions regions)
      : family_(family), form_(form), comm_(comm), send_(std::move(send)), receive_(std::move(receive)) {
    if (form.collective == Collective::alltoallw) {
      typed_send_offsets_.assign(send_.offsets.begin(), send_.offsets.end());
      typed_receive_offsets_.assign(receive_.offsets.begin(), receive_.offsets.end());
    }
    if (form.mode != Mode::persistent) return;
    call(regions);
    persistent_ = OwnedRequest(request_);
  }

  [[nodiscard]] bool in_place() const override { return form_.in_place; }

  void start(Regions regions) override {
    if (form_.mode == Mode::persistent) {
      MPI_Start(&request_);
    } else {
      call(regions);
    }
  }

  void finish() override {
    if (form_.mode != Mode::blocking) MPI_Wait(&request_, MPI_STATUS_IGNORE);
  }

  [[gnu::flatten]] void run(Regions regions) override {
    start(regions);
    finish();
  }

 private:
  void call(Regions regions) {
    const void* from = form_.in_place ? MPI_IN_PLACE : regions.send;  // NOLINT(*-int-to-ptr)
    switch (form_.collective) {
      case Collective::alltoallv:
        return family_.alltoallv.call(form_.mode, &request_, from, send_.counts.data(), send_.offsets.data(),
                                      send_.type, regions.receive, receive_.counts.data(),
                                      receive_.offsets.data(), receive_.type, comm_);
      case Collective::alltoall:
        return family_.alltoall.call(form_.mode, &request_, from, send_.counts[0], send_.type,
                                     regions.receive, receive_.counts[0], receive_.type, comm_);
      case Collective::alltoallw:
        return family_.alltoallw.call(form_.mode, &request_, from, send_.counts.data(),
                                      typed_send_offsets_.data(), send_.types.data(), regions.receive,
                                      receive_.counts.data(), typed_receive_offsets_.data(),
                                      receive_.types.data(), comm_);
    }
  }

  const Family<Count, Offset, TypedOffset>& family_;
  Form form_;
  MPI_Comm comm_;
  Side send_;
  Side receive_;
  std::vector<TypedOffset> typed_send_offsets_;
  std::vector<TypedOffset> typed_receive_offsets_;
  MPI_Request request_ = MPI_REQUEST_NULL;
  OwnedRequest persistent_;
};

/// The peers that one direction's arrays have entries for.
struct Peers {
  Rank first = 0;
  Rank count = 0;
};

template <class TypedOffset>
std::unique_ptr<Exchange> make_call(const Family<int, int, TypedOffset>& ints,
                                    const Family<MPI_Count, MPI_Aint>& large, MPI_Comm comm, const Call& call,
                                    Form form, Peers to, Peers from, Regions regions) {
  if (call.needs_alltoallw && !form.large_count) form.collective = Collective::alltoallw;
  const bool typed = form.collective == Collective::alltoallw;
  if (form.large_count) {
    return std::make_unique<LibraryCall<MPI_Count, MPI_Aint, MPI_Aint>>(
        large, form, comm, large_layout(call.sends, call.send_types, to.first, to.count, typed),
        large_layout(call.receives, call.receive_types, from.first, from.count, typed), regions);
  }
  return std::make_unique<LibraryCall<int, int, TypedOffset>>(
      ints, form, comm, int_layout(call.sends, call.send_types, to.first, to.count, typed),
      int_layout(call.receives, call.receive_types, from.first, from.count, typed), regions);
}

/// Each message's peer becomes its index among the neighbours. There is a spare entry, because libraries
/// refuse a null array even for no neighbours.
Peers number_by_neighbor(std::vector<Message>& messages, const std::vector<Rank>& neighbors) {
  for (Message& message : messages)
    message.peer = static_cast<Rank>(std::ranges::lower_bound(neighbors, message.peer) - neighbors.begin());
  return {0, static_cast<Rank>(neighbors.size() + 1)};
}

template <class Ints, class Large>
Form available_in(const Ints& ints, const Large& large, Form form) {
  if (large.alltoallv.blocking == nullptr ||
      (form.mode == Mode::persistent && large.alltoallv.persistent == nullptr))
    form.large_count = false;
  if (form.mode == Mode::persistent && ints.alltoallv.persistent == nullptr) form.mode = Mode::nonblocking;
  return form;
}

/// MPICH 4.0 swaps the numbers of sources and destinations in MPI_Neighbor_alltoallw, and so moves the wrong
/// bytes where they differ. Its large-count form is sound.
bool mangles_neighbor_alltoallw() {
  static const bool mangles = [] {
    const std::string version = library_version();
    const std::size_t number = version.find_first_of("0123456789");
    return version.starts_with("MPICH Version:") && version.find("4.0") == number;
  }();
  return mangles;
}

}  // namespace

Form available_form(Form form) {
  if (form.neighbor && form.collective == Collective::alltoallw &&
      large_neighbor_family.alltoallw.blocking != nullptr && mangles_neighbor_alltoallw())
    form.large_count = true;
  if (form.neighbor && int_neighbor_family.alltoallv.blocking == nullptr) {
    form.neighbor = false;
    if (form.collective == Collective::alltoall) form.collective = Collective::alltoallv;
  }
  return form.neighbor ? available_in(int_neighbor_family, large_neighbor_family, form)
                       : available_in(int_family, large_family, form);
}

std::unique_ptr<Exchange> make_library_call(const Communicator& communicator, MPI_Comm comm, const Call& call,
                                            Form form, Regions regions) {
  form = available_form(form);
  if (form.neighbor)
    return make_neighbor_call(communicator.graph(), communicator.neighbors(), call, form, regions);
  const Peers peers{communicator.first_peer(), communicator.peers()};
  return make_call(int_family, large_family, comm, call, form, peers, peers, regions);
}

std::unique_ptr<Exchange> make_neighbor_call(MPI_Comm graph, const Neighbors& neighbors, const Call& call,
                                             Form form, Regions regions) {
  Call numbered = call;
  const Peers to = number_by_neighbor(numbered.sends, neighbors.destinations);
  const Peers from = number_by_neighbor(numbered.receives, neighbors.sources);
  // Open MPI wants both sizes equal even on a rank that only sends or only receives.
  if (form.collective == Collective::alltoall && neighbors.sources.empty()) {
    numbered.receives.assign(numbered.sends.begin(), numbered.sends.begin() + (call.sends.empty() ? 0 : 1));
  } else if (form.collective == Collective::alltoall && neighbors.destinations.empty()) {
    numbered.sends.assign(numbered.receives.begin(),
                          numbered.receives.begin() + (call.receives.empty() ? 0 : 1));
  }
  return make_call(int_neighbor_family, large_neighbor_family, graph, numbered, form, to, from, regions);
}

}  // namespace a2av::exchange
