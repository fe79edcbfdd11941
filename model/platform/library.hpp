#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>

#include "core/base/named.hpp"
#include "exchange/schedule.hpp"

namespace a2av::model {

enum class Algorithm { pairwise, linear, by_size, scattered };

/// Each algorithm's own name comes first.
inline constexpr auto algorithm_names = std::to_array<Named<Algorithm>>({{"pairwise", Algorithm::pairwise},
                                                                         {"linear", Algorithm::linear},
                                                                         {"ompi", Algorithm::by_size},
                                                                         {"mpich", Algorithm::scattered},
                                                                         {"ring", Algorithm::pairwise}});

/// How an MPI library carries out MPI_Alltoallv.
struct Library {
  Algorithm algorithm = Algorithm::pairwise;
  bool sends_empty = true;
  Rank throttle = 32;           ///< the distances that `scattered` takes at once
  Bytes eager_limit = 8 << 10;  ///< a larger message waits for its receiver

  bool operator==(const Library&) const = default;
};

/// With the algorithm's usual way with empty messages.
Library library_with(Algorithm algorithm);

/// By the library's own account of its version, and by its settings. None if its algorithm is not public.
std::optional<Library> library_named(std::string_view mpi, const std::map<std::string, std::string>& tuning);

struct LibrarySteps {
  exchange::Steps steps;
  bool sends_empty = false;
};
LibrarySteps steps_of(const Library& library, Form form, bool inter, Rank ranks);

/// "pairwise, with empty messages"
std::string library_text(const Library& library);

}  // namespace a2av::model
