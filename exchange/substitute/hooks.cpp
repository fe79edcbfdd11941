// The module that liba2av_exchange.so loads. No object with a destructor lives across a call of the
// application's error handler, which may leave by longjmp.

#include <atomic>
#include <utility>

#include "exchange/substitute/agreement.hpp"
#include "exchange/substitute/alltoallv.hpp"
#include "exchange/substitute/watch.hpp"

namespace a2av::exchange {
namespace {

/// Null before MPI_Init, and so in a program that has only sessions.
std::atomic<const Listing*> chosen = nullptr;

template <class... Args>
int on_init(int (*next)(Args...), Args... args) {
  const int code = next(args...);
  // Another tool's MPI_Init comes here again, as PMPI_Init.
  static bool asked = false;
  if (code != MPI_SUCCESS || std::exchange(asked, true)) return code;
  const Listing* entry = agree_on_exchange();
  if (entry != nullptr) {
    start_channels();
    start_watch();
  }
  chosen = entry;
  return code;
}

template <class Count, class Offset>
int on_alltoallv(int (*next)(void*, const Count*, const Offset*, MPI_Datatype, void*, const Count*,
                             const Offset*, MPI_Datatype, MPI_Comm),
                 void* send, const Count* send_counts, const Offset* send_offsets, MPI_Datatype send_type,
                 void* receive, const Count* receive_counts, const Offset* receive_offsets,
                 MPI_Datatype receive_type, MPI_Comm comm) {
  const Listing* entry = chosen;
  // MPI requires a call to be in place on all ranks or on none.
  Channel* channel = entry == nullptr || send == MPI_IN_PLACE ? nullptr : channel_for_call(comm);
  const std::optional<Outcome> outcome =
      channel == nullptr
          ? std::nullopt
          : alltoallv_by<Count, Offset>(*entry, *channel, {send, send_counts, send_offsets, send_type},
                                        {receive, receive_counts, receive_offsets, receive_type});
  if (!outcome)
    return next(send, send_counts, send_offsets, send_type, receive, receive_counts, receive_offsets,
                receive_type, comm);
  if (outcome->code != MPI_SUCCESS && !outcome->raised) PMPI_Comm_call_errhandler(comm, outcome->code);
  return outcome->code;
}

template <class... Words>
int on_idup(int (*next)(MPI_Comm, Words...), MPI_Comm comm, Words... words) {
  if (comm != MPI_COMM_NULL && chosen != nullptr) leave_to_library(comm);
  return next(comm, words...);
}

/// Only by way of these functions can an intracommunicator get processes of another launch.
template <class... Words>
int on_merge(int (*next)(Words...), Words... words) {
  expect_strangers();
  return next(words...);
}

}  // namespace

extern "C" [[gnu::visibility("default")]] void* a2av_find_hook(const char* function) {
  const std::string_view name = function;
  if (name == "MPI_Init") return reinterpret_cast<void*>(on_init<int*, char***>);
  if (name == "MPI_Init_thread") return reinterpret_cast<void*>(on_init<int*, char***, int, int*>);
  if (name == "MPI_Alltoallv") return reinterpret_cast<void*>(on_alltoallv<int, int>);
  using Word = std::uintptr_t;
  if (name == "in use") return const_cast<Listing*>(chosen.load());
  if (name == "MPI_Comm_idup") return reinterpret_cast<void*>(on_idup<Word, Word>);
  if (name == "MPI_Comm_idup_with_info") return reinterpret_cast<void*>(on_idup<Word, Word, Word>);
  if (name == "MPI_Intercomm_merge") return reinterpret_cast<void*>(on_merge<Word, Word, Word>);
  if (name == "MPI_Comm_create_from_group")
    return reinterpret_cast<void*>(on_merge<Word, Word, Word, Word, Word>);
  return name == "MPI_Alltoallv_c" ? reinterpret_cast<void*>(on_alltoallv<MPI_Count, MPI_Aint>) : nullptr;
}

}  // namespace a2av::exchange
