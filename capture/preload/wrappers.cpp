// Exports both MPI_X and PMPI_X, because Fortran bindings call either. Each forwards to the next symbol of
// its own name, and only the outermost one on a thread records. That sees every call exactly once, beside
// other PMPI tools too.
//
// Every argument is an integer, a handle or a pointer, and 64-bit Linux ABIs pass all of these in one word.
// So one wrapper serves every MPI library.

#include <atomic>
#include <cstdint>
#include <cstdio>

#include "capture/entries.hpp"
#include "capture/preload/resolve.hpp"

namespace a2av::capture {
namespace {

using Word = std::uintptr_t;
static_assert(sizeof(Word) == 8);

/// MPI_Finalize runs the application's attribute callbacks, whose calls are not nested ones.
enum Nesting { lifetime, other, nestings };

/// The frame of the wrapper that this thread is inside. Unlike a depth counter, it recovers when an error
/// handler leaves the call with longjmp or an exception.
[[gnu::tls_model("initial-exec")]] thread_local Word outer_frames[nestings];  // NOLINT(*-avoid-c-arrays)

struct Target {
  std::atomic<void*> next;
  std::atomic<void*> hook;
};

[[gnu::noinline]] void* resolve(Target& target, const char* symbol) {
  void* next = find_next(symbol);
  if (next == nullptr) {
    std::fprintf(stderr, "a2av: warning: the application calls %s, which its MPI library does not have\n",
                 symbol);
    return nullptr;
  }
  target.hook.store(find_hook(symbol[0] == 'P' ? symbol + 1 : symbol), std::memory_order_relaxed);
  target.next.store(next, std::memory_order_release);
  return next;
}

template <class... Words>
[[gnu::always_inline]] inline int intercept(Target& target, const char* symbol, Nesting nesting,
                                            Words... words) {
  constexpr int not_success = 16;
  void* next = target.next.load(std::memory_order_acquire);
  if (next == nullptr) next = resolve(target, symbol);
  if (next == nullptr) return not_success;

  void* hook = target.hook.load(std::memory_order_relaxed);
  const Interception interception{next, __builtin_frame_address(0)};
  const auto frame = reinterpret_cast<Word>(interception.frame);
  Word& outer = outer_frames[nesting];
  if (hook == nullptr || frame < outer) return reinterpret_cast<int (*)(Words...)>(next)(words...);
  outer = frame;
  const int code = reinterpret_cast<int (*)(const Interception&, Words...)>(hook)(interception, words...);
  outer = 0;
  return code;
}

}  // namespace

// clang-format off
#define WORDS_0(T)
#define WORDS_1(T) T a
#define WORDS_2(T) WORDS_1(T), T b
#define WORDS_3(T) WORDS_2(T), T c
#define WORDS_4(T) WORDS_3(T), T d
#define WORDS_5(T) WORDS_4(T), T e
#define WORDS_6(T) WORDS_5(T), T f
#define WORDS_7(T) WORDS_6(T), T g
#define WORDS_8(T) WORDS_7(T), T h
#define WORDS_9(T) WORDS_8(T), T i
#define WORDS_10(T) WORDS_9(T), T j
#define WORDS_11(T) WORDS_10(T), T k
#define AND(...) __VA_OPT__(,) __VA_ARGS__

#define EXPORT(symbol, arguments, nesting)                                     \
  extern "C" [[gnu::visibility("default")]] int symbol(WORDS_##arguments(Word)) { \
    static constinit Target target;                                            \
    return intercept(target, #symbol, nesting AND(WORDS_##arguments()));       \
  }
#define WRAP_AS(function, arguments, nesting) \
  EXPORT(function, arguments, nesting) EXPORT(P##function, arguments, nesting)
#define WRAP(function, arguments) WRAP_AS(function, arguments, other)

WRAP_AS(MPI_Init, 2, lifetime)
WRAP_AS(MPI_Init_thread, 4, lifetime)
WRAP_AS(MPI_Finalize, 0, lifetime)
WRAP(MPI_Pcontrol, 6)  // variadic: the arguments that travel in registers are passed on

WRAP(MPI_Alltoallv, 9)        WRAP(MPI_Alltoall, 7)        WRAP(MPI_Alltoallw, 9)
WRAP(MPI_Alltoallv_c, 9)      WRAP(MPI_Alltoall_c, 7)      WRAP(MPI_Alltoallw_c, 9)
WRAP(MPI_Ialltoallv, 10)      WRAP(MPI_Ialltoall, 8)       WRAP(MPI_Ialltoallw, 10)
WRAP(MPI_Ialltoallv_c, 10)    WRAP(MPI_Ialltoall_c, 8)     WRAP(MPI_Ialltoallw_c, 10)
WRAP(MPI_Alltoallv_init, 11)  WRAP(MPI_Alltoall_init, 9)   WRAP(MPI_Alltoallw_init, 11)
WRAP(MPI_Alltoallv_init_c, 11) WRAP(MPI_Alltoall_init_c, 9) WRAP(MPI_Alltoallw_init_c, 11)
WRAP(MPIX_Alltoallv_init, 11) WRAP(MPIX_Alltoall_init, 9)  WRAP(MPIX_Alltoallw_init, 11)

WRAP(MPI_Start, 1)            WRAP(MPI_Startall, 2)
WRAP(MPI_Wait, 2)             WRAP(MPI_Test, 3)
WRAP(MPI_Waitall, 3)          WRAP(MPI_Testall, 4)
WRAP(MPI_Waitany, 4)          WRAP(MPI_Testany, 5)
WRAP(MPI_Waitsome, 5)         WRAP(MPI_Testsome, 5)
WRAP(MPI_Request_free, 1)     WRAP(MPI_Request_get_status, 3)

WRAP(MPI_Comm_split, 4)       WRAP(MPI_Comm_split_type, 5)
WRAP(MPI_Comm_create, 3)      WRAP(MPI_Comm_create_group, 4)
WRAP(MPI_Cart_create, 6)      WRAP(MPI_Cart_sub, 3)
WRAP(MPI_Graph_create, 6)     WRAP(MPI_Dist_graph_create, 9)   WRAP(MPI_Dist_graph_create_adjacent, 10)
WRAP(MPI_Intercomm_create, 6) WRAP(MPI_Intercomm_merge, 3)
WRAP(MPI_Comm_create_from_group, 5)  WRAP(MPI_Intercomm_create_from_groups, 8)
// clang-format on

}  // namespace a2av::capture
