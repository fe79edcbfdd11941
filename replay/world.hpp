#pragma once

#include <mpi.h>

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "trace/trace.hpp"

// The replay's own messages. None is an all-to-all, so a tool that watches the replay sees only the trace's.

namespace a2av::replay {

Rank world_rank();
Rank world_size();
inline bool is_root() { return world_rank() == 0; }

/// Thrown on every rank once a failure has been agreed and printed.
struct Stop {
  int status = 1;
};

/// Collective. If any rank has a failure, the lowest such prints it, and all throw Stop.
void agree(const Failure& failure);
/// Collective. Runs `step`, which must not communicate, and agrees on what it throws.
void together(const std::function<void()>& step);
/// Collective. The same, with `step` on the root alone.
void on_root(const std::function<void()>& step);

void send_bytes(std::string_view bytes, Rank to);
std::string receive_bytes(Rank from);

/// Collective. Each rank's bytes at rank 0 of `comm`, and nothing elsewhere.
std::vector<std::string> gather_bytes(std::string_view bytes, MPI_Comm comm = MPI_COMM_WORLD);

template <class T>
void broadcast(T& value) {
  static_assert(std::is_trivially_copyable_v<T>);
  MPI_Bcast(&value, sizeof value, MPI_BYTE, 0, MPI_COMM_WORLD);
}

template <class T>
std::vector<T> all_gather(const T& own, MPI_Comm comm = MPI_COMM_WORLD) {
  static_assert(std::is_trivially_copyable_v<T>);
  int size = 0;
  MPI_Comm_size(comm, &size);
  std::vector<T> all(static_cast<std::size_t>(size));
  MPI_Allgather(&own, sizeof own, MPI_BYTE, all.data(), sizeof own, MPI_BYTE, comm);
  return all;
}

/// Owns an MPI handle. Freeing a communicator is collective, so owners are destroyed in an order that all
/// ranks share. While an exception unwinds the job is ending, and the handle is left to MPI.
template <class Handle, int (*Free)(Handle*)>
class Owned {
 public:
  Owned() = default;
  explicit Owned(Handle handle) : handle_(handle), held_(true) {}
  Owned(Owned&& other) noexcept : handle_(other.handle_), held_(other.held_) { other.held_ = false; }
  Owned& operator=(Owned&& other) noexcept {
    std::swap(handle_, other.handle_);
    std::swap(held_, other.held_);
    return *this;
  }
  ~Owned() {
    if (held_ && std::uncaught_exceptions() == 0) Free(&handle_);
  }

  [[nodiscard]] Handle get() const { return handle_; }
  explicit operator bool() const { return held_; }

 private:
  Handle handle_{};
  bool held_ = false;
};

using OwnedComm = Owned<MPI_Comm, MPI_Comm_free>;
using OwnedType = Owned<MPI_Datatype, MPI_Type_free>;
using OwnedRequest = Owned<MPI_Request, MPI_Request_free>;

}  // namespace a2av::replay
