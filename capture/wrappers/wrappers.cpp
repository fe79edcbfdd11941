// Exports both MPI_X and PMPI_X, because Fortran bindings call either. Each forwards to the next symbol of
// its own name, and only the outermost one on a thread records. That sees every call exactly once, beside
// other PMPI tools too.
//
// Every argument is an integer, a handle or a pointer, and 64-bit Linux ABIs pass all of these in one word.
// So one wrapper serves every MPI library.

#include <atomic>
#include <cstdint>

#include "capture/entries.hpp"
#include "capture/wrappers/functions.hpp"
#include "core/preload/resolve.hpp"

namespace a2av::capture {
namespace {

using Word = std::uintptr_t;
static_assert(sizeof(Word) == 8);

/// MPI_Finalize and the like run the application's attribute callbacks, whose calls are not nested ones.
enum Nesting { lifetime, with_callbacks, other, nestings };

/// The recording call that this thread is in, or that an error handler left by longjmp or an exception.
[[gnu::tls_model("initial-exec")]] thread_local Caller outer_calls[nestings];  // NOLINT(*-avoid-c-arrays)

struct Target {
  std::atomic<void*> next;
  std::atomic<void*> hook;
  std::atomic<Word> nested_call;  ///< the place and depth from which it was last called inside another
};

[[gnu::noinline]] void* resolve(Target& target, const char* symbol) {
  void* next = preload::find_next(symbol);
  target.hook.store(preload::find_hook(symbol[0] == 'P' ? symbol + 1 : symbol), std::memory_order_relaxed);
  target.next.store(next, std::memory_order_release);
  return next;
}

/// Only unwinding tells a nested call from one that follows an abandoned call. That takes a microsecond, so
/// it is not repeated for another tool's PMPI call, which always comes from one place at one depth.
[[gnu::noinline]] bool is_nested(Target& target, const Caller& outer, const Caller& caller) {
  if (caller.stack >= outer.stack) return false;
  const Word depth = reinterpret_cast<Word>(outer.stack) - reinterpret_cast<Word>(caller.stack);
  const Word key = reinterpret_cast<Word>(caller.resume) + depth * 0x9E3779B97F4A7C15;
  if (target.nested_call.load(std::memory_order_relaxed) == key) return true;
  if (!reinterpret_cast<IsInside>(preload::find_hook(is_inside_hook))(outer)) return false;
  target.nested_call.store(key, std::memory_order_relaxed);
  return true;
}

template <class... Words>
[[gnu::always_inline]] inline int intercept(Target& target, const char* symbol, const Function& function,
                                            Nesting nesting, Words... words) {
  void* next = target.next.load(std::memory_order_acquire);
  if (next == nullptr) next = resolve(target, symbol);

  void* hook = target.hook.load(std::memory_order_relaxed);
  const Interception interception{
      next, __builtin_frame_address(0), {__builtin_dwarf_cfa(), __builtin_return_address(0)}, &function};
  Caller& outer = outer_calls[nesting];
  const auto is_within = [&](const Caller& call) {
    return call.stack != nullptr && is_nested(target, call, interception.caller);
  };
  if (hook == nullptr || is_within(outer) || (nesting == with_callbacks && is_within(outer_calls[other])))
    return reinterpret_cast<int (*)(Words...)>(next)(words...);
  // Not as one wide copy, which would wait for all earlier stores, MPI's to other cores among them.
  outer.stack = __builtin_dwarf_cfa();
  asm volatile("" : : : "memory");
  outer.resume = __builtin_return_address(0);
  const int code = reinterpret_cast<int (*)(const Interception&, Words...)>(hook)(interception, words...);
  outer.stack = nullptr;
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
#define WORDS_12(T) WORDS_11(T), T l
#define WORDS_13(T) WORDS_12(T), T m
#define AND(...) __VA_OPT__(,) __VA_ARGS__

#define EXPORT(symbol, function, arguments, nesting)                              \
  extern "C" [[gnu::visibility("default")]] int symbol(WORDS_##arguments(Word)) { \
    static constinit Target target;                                               \
    return intercept(target, #symbol, function, nesting AND(WORDS_##arguments())); \
  }
#define WRAP(name, arguments, nesting)                          \
  constexpr Function function_##name{#name, __COUNTER__};       \
  EXPORT(name, function_##name, arguments, nesting) EXPORT(P##name, function_##name, arguments, nesting)

#define WRAP_REST(function, arguments, shape) WRAP(function, arguments, other)
#define WRAP_WITH_CALLBACKS(function, arguments, shape) WRAP(function, arguments, with_callbacks)

A2AV_WRAPPED_FUNCTIONS(WRAP)
A2AV_REST_FUNCTIONS(WRAP_REST)
A2AV_FUNCTIONS_WITH_CALLBACKS(WRAP_WITH_CALLBACKS)
static_assert(__COUNTER__ <= most_functions);
// clang-format on

}  // namespace a2av::capture
