#pragma once

// The contract between the preloaded library, which knows no MPI types, and the recorder built for one ABI.

namespace a2av::capture {

/// Names one call of a wrapper, as an unwinder sees it.
struct Caller {
  const void* stack = nullptr;   ///< the caller's stack pointer at the call
  const void* resume = nullptr;  ///< the address that the wrapper returns to
};

/// A wrapped function, under either of its names.
struct Function {
  const char* name = nullptr;
  unsigned number = 0;
};
inline constexpr unsigned most_functions = 1024;

/// Passed to a hook in front of the MPI function's own arguments.
struct Interception {
  void* next = nullptr;         ///< the real function, which the hook calls exactly once
  const void* frame = nullptr;  ///< the wrapper's stack frame; the application's lie above it
  Caller caller;
  const Function* function = nullptr;
};

/// Whether this thread is still inside that call, which an error handler may have left by longjmp or an
/// exception. It is asked for like a hook, since the preload has no unwinder.
using IsInside = bool (*)(const Caller&);
inline constexpr const char* is_inside_hook = "is_inside";

}  // namespace a2av::capture
