#pragma once

#include <mpi.h>

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/error.hpp"
#include "core/base/ids.hpp"
#include "exchange/methods/communicator.hpp"

// The replay's own messages. None is an all-to-all, so a tool that watches the replay sees only the trace's.

namespace a2av::replay {

using exchange::OwnedComm;
using exchange::rank_in;
using exchange::size_of;

inline ProcessId own_process() { return ProcessId{rank_in(MPI_COMM_WORLD)}; }
inline Id process_count() { return size_of(MPI_COMM_WORLD); }
inline bool is_root() { return own_process() == ProcessId{0}; }

/// Thrown on every process once a failure has been agreed and printed.
struct Stop {
  int status = 1;
};

/// Collective. If any process has a failure, the lowest such prints it, and all throw Stop.
void agree(const Failure& failure);
/// Collective. Runs `step`, which must not communicate, and agrees on what it throws.
void together(const std::function<void()>& step);
/// Collective. The same, with `step` on the root alone.
void on_root(const std::function<void()>& step);

void send_bytes(ProcessId to, std::string_view bytes);
std::string receive_bytes(ProcessId from);

/// Collective. Each process's bytes at the root, and nothing elsewhere.
std::vector<std::string> gather_bytes(std::string_view bytes);

/// Collective. The processes that have the same key, in their order.
OwnedComm processes_with(std::uint64_t key);

/// Collective, from the root.
template <class T>
void broadcast(T& value) {
  static_assert(std::is_trivially_copyable_v<T>);
  MPI_Bcast(&value, sizeof value, MPI_BYTE, 0, MPI_COMM_WORLD);
}

template <class T>
void broadcast(std::vector<T>& values) {
  static_assert(std::is_trivially_copyable_v<T>);
  std::size_t size = values.size();
  broadcast(size);
  values.resize(size);
  MPI_Bcast(values.data(), static_cast<int>(size * sizeof(T)), MPI_BYTE, 0, MPI_COMM_WORLD);
}

}  // namespace a2av::replay
