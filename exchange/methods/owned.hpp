#pragma once

#include <mpi.h>

#include <exception>
#include <utility>

namespace a2av::exchange {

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

}  // namespace a2av::exchange
