#pragma once

#include <mpi.h>

#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <vector>

// tests/expected.py has the same two formulas, and nothing else in common with this or with a2av.

inline int elements(int src, int dst, int tag) { return (3 * src + 5 * dst + tag) % 7; }
inline int symmetric_elements(int src, int dst, int tag) { return (src + dst + tag) % 5; }
inline int no_elements(int /*src*/, int /*dst*/, int /*tag*/) { return 0; }

inline int world_rank() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

inline void require(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "rank %d: FAILED: %s\n", world_rank(), what);
  MPI_Abort(MPI_COMM_WORLD, 99);
}

/// The world ranks of a communicator's peers.
inline std::vector<int> peers_of(MPI_Comm comm) {
  int inter = 0;
  int size = 0;
  MPI_Group group = MPI_GROUP_NULL;
  MPI_Group world = MPI_GROUP_NULL;
  MPI_Comm_test_inter(comm, &inter);
  (inter != 0 ? MPI_Comm_remote_group : MPI_Comm_group)(comm, &group);
  MPI_Comm_group(MPI_COMM_WORLD, &world);
  MPI_Group_size(group, &size);
  std::vector<int> positions(size);
  std::vector<int> ranks(size);
  std::iota(positions.begin(), positions.end(), 0);
  MPI_Group_translate_ranks(group, size, positions.data(), world, ranks.data());
  MPI_Group_free(&group);
  MPI_Group_free(&world);
  return ranks;
}

/// One direction's ints. A gap after each message must stay untouched.
struct Side {
  static constexpr int untouched = -1;
  std::vector<int> counts;
  std::vector<int> offsets;
  std::vector<int> data;

  void add(int count, int src, int dst, int tag) {
    counts.push_back(count);
    offsets.push_back(static_cast<int>(data.size()));
    for (int i = 0; i < count; ++i) data.push_back(((tag % 1000 * 100 + src) * 100 + dst) * 100 + i);
    data.push_back(untouched);
  }
};

/// The arguments of one call, and what it must leave in the buffers.
struct Traffic {
  Traffic(MPI_Comm on, int tag, int (*count)(int, int, int) = elements) : comm(on) {
    const int own = world_rank();
    for (const int peer : peers_of(comm)) {
      out.add(count(own, peer, tag), own, peer, tag);
      in.add(count(peer, own, tag), peer, own, tag);
    }
    sent = out.data;
    got.assign(in.data.size(), Side::untouched);
  }

  /// Passes MPI_Alltoallv's arguments, and then `tail`.
  template <class Function, class... Tail>
  void call(Function function, Tail... tail) {
    require(function(out.data.data(), out.counts.data(), out.offsets.data(), MPI_INT, got.data(),
                     in.counts.data(), in.offsets.data(), MPI_INT, comm, tail...) == MPI_SUCCESS,
            "the return code");
  }

  void check() {
    require(got == in.data, "the receive buffer");
    require(out.data == sent, "the send buffer");
    std::fill(got.begin(), got.end(), Side::untouched);
  }

  MPI_Comm comm;
  Side out;
  Side in;
  std::vector<int> sent;
  std::vector<int> got;
};

inline void exchange(MPI_Comm comm, int tag) {
  Traffic traffic(comm, tag);
  traffic.call(MPI_Alltoallv);
  traffic.check();
}

inline MPI_Comm duplicate_of(MPI_Comm comm) {
  MPI_Comm copy = MPI_COMM_NULL;
  MPI_Comm_dup(comm, &copy);
  return copy;
}

inline MPI_Comm split_of(MPI_Comm comm, int colour, int key) {
  MPI_Comm part = MPI_COMM_NULL;
  MPI_Comm_split(comm, colour, key, &part);
  return part;
}
