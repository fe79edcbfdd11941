// Calls MPI_*, never PMPI_*, so that other tools can watch a replay.

#include "exchange/mpi/library.hpp"

#include <dlfcn.h>

#include <string>

#include "exchange/mpi/layout.hpp"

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

template <class Count, class Offset>
struct Family {
  using Type = MPI_Datatype;
  Modes<const void*, const Count*, const Offset*, Type, void*, const Count*, const Offset*, Type, MPI_Comm>
      alltoallv;
  Modes<const void*, Count, Type, void*, Count, Type, MPI_Comm> alltoall;
  Modes<const void*, const Count*, const Offset*, const Type*, void*, const Count*, const Offset*,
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
#if MPI_VERSION >= 4
const Family<MPI_Count, MPI_Aint> large_family{{MPI_Alltoallv_c, MPI_Ialltoallv_c, MPI_Alltoallv_init_c},
                                               {MPI_Alltoall_c, MPI_Ialltoall_c, MPI_Alltoall_init_c},
                                               {MPI_Alltoallw_c, MPI_Ialltoallw_c, MPI_Alltoallw_init_c}};
#else
const Family<MPI_Count, MPI_Aint> large_family{};
#endif

template <class Count, class Offset>
class LibraryCall final : public Exchange {
 public:
  using Side = Layout<Count, Offset>;

  LibraryCall(const Family<Count, Offset>& family, Form form, MPI_Comm comm, Side send, Side receive,
              Regions regions)
      : family_(family), form_(form), comm_(comm), send_(std::move(send)), receive_(std::move(receive)) {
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
        return family_.alltoallw.call(form_.mode, &request_, from, send_.counts.data(), send_.offsets.data(),
                                      send_.types.data(), regions.receive, receive_.counts.data(),
                                      receive_.offsets.data(), receive_.types.data(), comm_);
    }
  }

  const Family<Count, Offset>& family_;
  Form form_;
  MPI_Comm comm_;
  Side send_;
  Side receive_;
  MPI_Request request_ = MPI_REQUEST_NULL;
  OwnedRequest persistent_;
};

}  // namespace

Form available_form(Form form) {
  if (large_family.alltoallv.blocking == nullptr ||
      (form.mode == Mode::persistent && large_family.alltoallv.persistent == nullptr))
    form.large_count = false;
  if (form.mode == Mode::persistent && int_family.alltoallv.persistent == nullptr)
    form.mode = Mode::nonblocking;
  return form;
}

std::unique_ptr<Exchange> make_library_call(const Communicator& communicator, MPI_Comm comm, const Call& call,
                                            Form form, Regions regions) {
  form = available_form(form);
  const Rank first = communicator.first_peer();
  const Rank peers = communicator.peers();
  if (call.needs_alltoallw && !form.large_count) form.collective = Collective::alltoallw;
  const bool typed = form.collective == Collective::alltoallw;
  if (form.large_count) {
    return std::make_unique<LibraryCall<MPI_Count, MPI_Aint>>(
        large_family, form, comm, large_layout(call.sends, call.send_types, first, peers, typed),
        large_layout(call.receives, call.receive_types, first, peers, typed), regions);
  }
  return std::make_unique<LibraryCall<int, int>>(
      int_family, form, comm, int_layout(call.sends, call.send_types, first, peers, typed),
      int_layout(call.receives, call.receive_types, first, peers, typed), regions);
}

}  // namespace a2av::exchange
