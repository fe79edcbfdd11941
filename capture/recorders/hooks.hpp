#pragma once

#include <span>
#include <string_view>

#include "capture/entries.hpp"
#include "capture/log/rank_capture.hpp"
#include "capture/recorders/handles.hpp"

// A hook calls the real function exactly once and returns its code. It asks MPI about handles only before
// that call, since another thread may free them during it. It asks nothing of a handle that is plainly wrong,
// so MPI reports the application's mistakes just as it would without us. No object with a destructor that
// matters lives across the call, which an error handler may leave by longjmp.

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
std::span<const Hook> start_hooks();
std::span<const Hook> completion_hooks();
std::span<const Hook> communicator_hooks();
std::span<const Hook> rest_hooks();

template <class Request>
std::span<const Request> handles(const Request* requests, int count) {
  return {requests, requests == nullptr ? 0 : static_cast<std::size_t>(std::max(count, 0))};
}

inline bool is_summing() { return rank_capture != nullptr && rank_capture->summing(); }

template <class... Args>
int call_next(const Interception& interception, Args... args) {
  return reinterpret_cast<int (*)(Args...)>(interception.next)(args...);
}

}  // namespace a2av::capture
