#pragma once

#include <span>
#include <string_view>

#include "capture/entries.hpp"
#include "capture/log/rank_capture.hpp"
#include "capture/mpi/handle_cache.hpp"

// A hook calls the real function exactly once and returns its code. It gives MPI the arguments only after
// that call has succeeded, so MPI reports the application's mistakes just as it would without us. No object
// with a destructor that matters lives across the call, which an error handler may leave by longjmp.

namespace a2av::capture {

/// Null before MPI_Init or the first session. It is never destroyed: applications call MPI from their exit
/// handlers.
inline RankCapture* rank_capture = nullptr;

struct Hook {
  std::string_view function;
  void* address;

  template <class... Args>
  Hook(std::string_view name, int (*hook)(const Interception&, Args...))
      : function(name), address(reinterpret_cast<void*>(hook)) {}
};

std::span<const Hook> collective_hooks();
std::span<const Hook> request_hooks();
std::span<const Hook> communicator_hooks();
std::span<const Hook> rest_hooks();

template <class... Args>
int call_next(const Interception& interception, Args... args) {
  return reinterpret_cast<int (*)(Args...)>(interception.next)(args...);
}

}  // namespace a2av::capture
