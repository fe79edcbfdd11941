#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>

#include "core/base/named.hpp"
#include "core/trace/collectives.hpp"
#include "exchange/schedule.hpp"

namespace a2av::model {

enum class Algorithm { pairwise, linear, by_size, scattered, ucc };

/// Each algorithm's own name comes first.
inline constexpr auto algorithm_names = std::to_array<Named<Algorithm>>({{"pairwise", Algorithm::pairwise},
                                                                         {"linear", Algorithm::linear},
                                                                         {"ompi", Algorithm::by_size},
                                                                         {"mpich", Algorithm::scattered},
                                                                         {"ucc", Algorithm::ucc},
                                                                         {"ring", Algorithm::pairwise}});

enum class EmptyMessages { sent, skipped, in_pairwise };
inline constexpr auto empty_message_names =
    std::to_array<Named<EmptyMessages>>({{"sent", EmptyMessages::sent},
                                         {"skipped", EmptyMessages::skipped},
                                         {"pairwise", EmptyMessages::in_pairwise}});

inline constexpr auto collectives_names =
    std::to_array<Named<Collectives>>({{"ompi", Collectives::open_mpi},
                                       {"ompi-4.0", Collectives::open_mpi_4_0},
                                       {"mpich", Collectives::mpich},
                                       {"vendor", Collectives::node_aware}});

/// A larger message waits for its receiver. Of the last two, 0 stands for the first.
struct EagerLimits {
  Bytes usual = 8 << 10;
  Bytes on_node = 0;
  Bytes blocking = 0;  ///< of a blocking send

  [[nodiscard]] bool allow(double bytes, bool within_node, bool blocks) const {
    return bytes <= static_cast<double>(blocks && blocking > 0       ? blocking
                                        : within_node && on_node > 0 ? on_node
                                                                     : usual);
  }
  bool operator==(const EagerLimits&) const = default;
};

/// How an MPI library carries out its collectives. The first three are for MPI_Alltoallv.
struct Library {
  Algorithm algorithm = Algorithm::pairwise;
  EmptyMessages empty_messages = EmptyMessages::sent;
  Rank throttle = 32;  ///< the distances that `scattered` takes at once
  Collectives collectives = Collectives::open_mpi;
  EagerLimits eager{};

  bool operator==(const Library&) const = default;
};

/// As in the newest library that has the algorithm.
Library library_with(Algorithm algorithm);

/// What a launch has told of its MPI library.
struct LibraryFacts {
  std::string_view mpi;  ///< its own account of its version, or a name as people write it
  std::map<std::string, std::string> tuning{};
  std::string_view component{};  ///< Open MPI's that takes MPI_Alltoallv
  std::string_view transport{};
};
/// None if its algorithm is not public.
std::optional<Library> library_named(const LibraryFacts& facts);
/// What stands in for such a library. Most descend from MPICH.
Library vendors_library();

struct LibrarySteps {
  exchange::Steps steps;
  bool sends_empty = false;
  bool blocks = false;  ///< its sends do
};
LibrarySteps steps_of(const Library& library, Form form, bool inter, Rank ranks);
/// Of a plain MPI_Alltoall. None for Bruck's algorithm.
std::optional<LibrarySteps> all_to_all_steps(const Library& library, Rank ranks, Bytes block);

/// "pairwise, with empty messages"
std::string library_text(const Library& library);

}  // namespace a2av::model
