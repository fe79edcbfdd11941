// liba2av_exchange.so. Fortran bindings and other tools call either MPI_X or PMPI_X, so both are exported.
// Every argument travels in one word, so one wrapper serves every MPI library.

#include <atomic>

#include "core/preload/exports.hpp"
#include "core/preload/resolve.hpp"

namespace a2av::preload {
namespace {

using Word = std::uintptr_t;

struct Target {
  std::atomic<void*> next;
  std::atomic<void*> hook;
};

/// A hook gets the library's own function in front of its arguments.
template <class... Words>
int hand_over(Target& target, const char* symbol, Words... words) {
  if (target.next.load(std::memory_order_acquire) == nullptr) {
    target.hook.store(find_hook(symbol[0] == 'P' ? symbol + 1 : symbol), std::memory_order_relaxed);
    target.next.store(find_next(symbol), std::memory_order_release);
  }
  void* next = target.next.load(std::memory_order_relaxed);
  void* hook = target.hook.load(std::memory_order_relaxed);
  return hook == nullptr ? reinterpret_cast<int (*)(Words...)>(next)(words...)
                         : reinterpret_cast<int (*)(void*, Words...)>(hook)(next, words...);
}

// clang-format off
#define TWO(T) T a, T b
#define THREE(T) TWO(T), T c
#define FOUR(T) THREE(T), T d
#define FIVE(T) FOUR(T), T e
#define NINE(T) FIVE(T), T f, T g, T h, T i
#define BOTH(X, function, words) X(function, words) X(P##function, words)
#define FUNCTIONS(X)                                                   \
  BOTH(X, MPI_Init, TWO) BOTH(X, MPI_Init_thread, FOUR)                \
  BOTH(X, MPI_Alltoallv, NINE) BOTH(X, MPI_Alltoallv_c, NINE)          \
  BOTH(X, MPI_Comm_idup, THREE) BOTH(X, MPI_Comm_idup_with_info, FOUR) \
  BOTH(X, MPI_Intercomm_merge, THREE) BOTH(X, MPI_Comm_create_from_group, FIVE)

#define NAME(symbol, words) #symbol,
#define EXPORT(symbol, words)                                       \
  extern "C" [[gnu::visibility("default")]] int symbol(words(Word)) { \
    static constinit Target target;                                 \
    return hand_over(target, #symbol, words());                     \
  }
// clang-format on

constinit auto exchange_exports = exports_named(std::array{FUNCTIONS(NAME)});

[[gnu::constructor]] void load_exchange() { correct_exports(exchange_exports); }

}  // namespace

constinit const Purpose purpose{"substitute", "MPI_Alltoallv stays the library's own"};

FUNCTIONS(EXPORT)

/// After MPI_Init: whether the ranks have agreed on another exchange. The replay records that.
extern "C" [[gnu::visibility("default")]] bool a2av_exchange_in_use() {
  return find_hook("in use") != nullptr;
}

}  // namespace a2av::preload
