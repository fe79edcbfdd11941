#pragma once

// The contract between the preloaded library, which knows no MPI types, and the recorder built for one ABI.

namespace a2av::capture {

/// Passed to a hook in front of the MPI function's own arguments.
struct Interception {
  void* next;         ///< the real function, which the hook calls exactly once
  const void* frame;  ///< the wrapper's stack frame; the application's lie above it
};

/// The recorder's one export: the hook for "MPI_Wait" and so on, or null.
using FindHook = void* (*)(const char* function);
inline constexpr const char* find_hook_symbol = "a2av_find_hook";

}  // namespace a2av::capture
