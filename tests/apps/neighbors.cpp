// neighbors TOPOLOGY: the neighbourhood all-to-all calls on 4 ranks. It checks its own buffers.

#include <algorithm>
#include <array>
#include <string_view>

#include "tests/apps/traffic.hpp"

#if MPI_VERSION < 4 && OMPI_MAJOR_VERSION < 5
#include <mpi-ext.h>
#define PERSISTENT(name) MPIX_##name##_init
#else
#define PERSISTENT(name) MPI_##name##_init
#endif

namespace {

struct Topology {
  MPI_Comm comm = MPI_COMM_NULL;
  std::vector<int> destinations;
  std::vector<int> sources;
};

Topology cartesian(std::vector<int> extents, std::vector<int> periodic) {
  Topology made;
  const auto dimensions = static_cast<int>(extents.size());
  MPI_Cart_create(MPI_COMM_WORLD, dimensions, extents.data(), periodic.data(), 0, &made.comm);
  for (int dimension = 0; dimension < dimensions; ++dimension) {
    std::array<int, 2> pair{};
    MPI_Cart_shift(made.comm, dimension, 1, pair.data(), &pair[1]);
    made.sources.insert(made.sources.end(), pair.begin(), pair.end());
  }
  made.destinations = made.sources;
  return made;
}

/// Rank 0 is joined to the others.
Topology star() {
  Topology made;
  MPI_Graph_create(MPI_COMM_WORLD, 4, std::array{3, 4, 5, 6}.data(), std::array{3, 1, 2, 0, 0, 0}.data(), 0,
                   &made.comm);
  made.destinations = made.sources = world_rank() == 0 ? std::vector{3, 1, 2} : std::vector{0};
  return made;
}

Topology directed(const std::vector<std::array<int, 2>>& edges) {
  Topology made;
  made.destinations.reserve(edges.size());
  made.sources.reserve(edges.size());
  for (const auto [src, dst] : edges) {
    if (src == world_rank()) made.destinations.push_back(dst);
    if (dst == world_rank()) made.sources.push_back(src);
  }
  const std::vector<int> weights(edges.size(), 1);
  MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, static_cast<int>(made.sources.size()), made.sources.data(),
                                 weights.data(), static_cast<int>(made.destinations.size()),
                                 made.destinations.data(), weights.data(), MPI_INFO_NULL, 0, &made.comm);
  return made;
}

/// The entries for MPI_PROC_NULL have counts, as in real stencil codes.
struct Halo {
  Halo(const Topology& topology, int tag, int (*count)(int, int, int) = elements) : comm(topology.comm) {
    const auto fill = [&](Side& side, const std::vector<int>& peers, bool sends) {
      for (const int peer : peers) {
        const int src = sends ? world_rank() : peer;
        const int dst = sends ? peer : world_rank();
        side.add(peer == MPI_PROC_NULL ? 3 : count(src, dst, tag), src, dst, tag);
        if (peer == MPI_PROC_NULL) std::fill_n(side.data.end() - 4, 3, Side::untouched);
      }
      side.add(0, 0, 0, 0);
    };
    fill(out, topology.destinations, true);
    fill(in, topology.sources, false);
    got.assign(in.data.size(), Side::untouched);
  }

  template <class Function, class... Tail>
  void counted(Function function, Tail... tail) {
    function(out.data.data(), out.counts.data(), out.offsets.data(), MPI_INT, got.data(), in.counts.data(),
             in.offsets.data(), MPI_INT, comm, tail...);
  }

  void check() {
    require(got == in.data, "the receive buffer");
    std::ranges::fill(got, Side::untouched);
  }

  MPI_Comm comm;
  Side out;
  Side in;
  std::vector<int> got;
};

/// Makes a call in each of its three modes.
template <class Make>
void in_each_mode(Halo& halo, Make make, auto blocking, auto nonblocking, auto persistent) {
  MPI_Request request = MPI_REQUEST_NULL;
  make(blocking);
  halo.check();
  make(nonblocking, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  halo.check();
  make(persistent, MPI_INFO_NULL, &request);
  MPI_Start(&request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Request_free(&request);
  halo.check();
}

void counted(const Topology& topology) {
  Halo halo(topology, 0);
  in_each_mode(
      halo, [&](auto... args) { halo.counted(args...); }, MPI_Neighbor_alltoallv, MPI_Ineighbor_alltoallv,
      PERSISTENT(Neighbor_alltoallv));
}

void typed(const Topology& topology) {
  Halo halo(topology, 1);
  const std::vector<MPI_Datatype> types(8, MPI_INT);
  std::array<std::vector<MPI_Aint>, 2> offsets;
  for (const int offset : halo.out.offsets) offsets[0].push_back(offset * MPI_Aint{sizeof(int)});
  for (const int offset : halo.in.offsets) offsets[1].push_back(offset * MPI_Aint{sizeof(int)});
  const auto make_with = [&](const auto& sent, const auto& received) {
    return [&](auto function, auto... tail) {
      function(halo.out.data.data(), sent.data(), offsets[0].data(), types.data(), halo.got.data(),
               received.data(), offsets[1].data(), types.data(), halo.comm, tail...);
    };
  };
#if defined(MPICH_NUMVERSION) && MPICH_NUMVERSION >= 40000000 && MPICH_NUMVERSION < 40100000
  // This MPICH moves the wrong bytes if a rank has more sources than destinations, except with large counts.
  int kind = 0;
  MPI_Topo_test(halo.comm, &kind);
  if (kind == MPI_DIST_GRAPH) {
    const std::vector<MPI_Count> sent(halo.out.counts.begin(), halo.out.counts.end());
    const std::vector<MPI_Count> received(halo.in.counts.begin(), halo.in.counts.end());
    return in_each_mode(halo, make_with(sent, received), MPI_Neighbor_alltoallw_c, MPI_Ineighbor_alltoallw_c,
                        MPI_Neighbor_alltoallw_init_c);
  }
#endif
  in_each_mode(halo, make_with(halo.out.counts, halo.in.counts), MPI_Neighbor_alltoallw,
               MPI_Ineighbor_alltoallw, PERSISTENT(Neighbor_alltoallw));
}

void uniform(const Topology& topology) {
  Halo halo(topology, 2, [](int, int, int) { return 3; });
  MPI_Datatype three = MPI_DATATYPE_NULL;
  MPI_Datatype spaced = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(3, MPI_INT, &three);
  MPI_Type_create_resized(three, 0, 4 * sizeof(int), &spaced);
  MPI_Type_commit(&spaced);
  const auto make = [&](auto function, auto... tail) {
    function(halo.out.data.data(), 1, spaced, halo.got.data(), 1, spaced, halo.comm, tail...);
  };
  in_each_mode(halo, make, MPI_Neighbor_alltoall, MPI_Ineighbor_alltoall, PERSISTENT(Neighbor_alltoall));
}

/// Two calls in flight at once, the second on a duplicate.
void overlapping(const Topology& topology) {
  std::array halos{Halo(topology, 3), Halo(topology, 4)};
  halos[1].comm = duplicate_of(topology.comm);
  std::array<MPI_Request, 2> requests{};
  for (const int i : {0, 1}) halos[i].counted(MPI_Ineighbor_alltoallv, &requests[i]);
  for (MPI_Request& request : requests) MPI_Wait(&request, MPI_STATUS_IGNORE);
  for (Halo& halo : halos) halo.check();
}

Topology topology_named(std::string_view name) {
  if (name == "grid") return cartesian({2, 2}, {0, 0});
  if (name == "ring") return cartesian({4}, {1});
  if (name == "torus") return cartesian({2, 2}, {1, 1});
  if (name == "star") return star();
  if (name == "directed") return directed({{0, 2}, {0, 1}, {1, 1}, {2, 1}});
  return directed({{0, 1}, {0, 3}, {0, 1}, {1, 2}, {2, 0}});
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  MPI_Init(&argc, &argv);
  const Topology topology = topology_named(argv[1]);
  for (const auto calls : {counted, typed, uniform, overlapping}) calls(topology);
  exchange(topology.comm, 5);
  const int rank = world_rank();
  MPI_Finalize();
  if (rank == 0) std::puts("done");
}
