// The sources are coll_tuned_decision_fixed.c, coll_base_alltoallv.c and nbc_ialltoallv.c of Open MPI 3.1 to
// 5.0, and alltoallv_intra_scattered.c of MPICH 4.
#include "model/platform/library.hpp"

#include <algorithm>

#include "core/base/units.hpp"
#include "core/result_format/result.hpp"

namespace a2av::model {
namespace {

/// Open MPI's own choice, from 4.1.
bool goes_pairwise(Rank ranks) {
  return ranks < 4 || (ranks >= 64 && ranks < 128) || (ranks >= 256 && ranks < 1024);
}

}  // namespace

Library library_with(Algorithm algorithm) { return {algorithm, algorithm != Algorithm::scattered}; }

std::optional<Library> library_named(std::string_view mpi, const std::map<std::string, std::string>& tuning) {
  const auto setting = [&](const char* name) { return tuning.contains(name) ? tuning.at(name) : ""; };
  if (const std::vector<double> version = open_mpi_version(mpi); !version.empty()) {
    Library library{version < std::vector<double>{4, 1} ? Algorithm::pairwise : Algorithm::by_size,
                    empty_message_handling(mpi) != "skipped"};
    const std::string rules = lowercase(setting("OMPI_MCA_coll_tuned_use_dynamic_rules"));
    if (rules != "1" && rules != "true") return library;
    const std::string forced = setting("OMPI_MCA_coll_tuned_alltoallv_algorithm");
    if (forced == "1" || forced == "basic_linear") library.algorithm = Algorithm::linear;
    if (forced == "2" || forced == "pairwise") library.algorithm = Algorithm::pairwise;
    return library;
  }
  const bool cray = mpi.find("CRAY MPICH") != std::string_view::npos;
  if (!cray && !mpi.starts_with("MPICH")) return std::nullopt;
  Library library = library_with(Algorithm::scattered);
  const double throttle =
      as_number(setting(cray ? "MPICH_ALLTOALLV_THROTTLE" : "MPIR_CVAR_ALLTOALL_THROTTLE"))
          .value_or(cray ? 8 : library.throttle);
  library.throttle = throttle < 1 ? max_ranks : static_cast<Rank>(std::min<double>(throttle, max_ranks));
  return library;
}

LibrarySteps steps_of(const Library& library, Form form, bool inter, Rank ranks) {
  if (form.in_place) return {{1}};
  if (library.algorithm == Algorithm::scattered && !form.neighbor)
    return {{std::min(library.throttle, ranks), true}, library.sends_empty};
  if (form.mode != Mode::blocking || form.neighbor || form.collective == Collective::alltoallw || inter)
    return {{ranks}};
  const bool pairwise = library.algorithm == Algorithm::pairwise ||
                        (library.algorithm == Algorithm::by_size && goes_pairwise(ranks));
  return {{pairwise ? 1 : ranks}, library.sends_empty};
}

std::string library_text(const Library& library) {
  const std::string algorithm =
      library.algorithm == Algorithm::by_size     ? "Open MPI's choice by the number of ranks"
      : library.algorithm == Algorithm::scattered ? count_of(library.throttle, "partner") + " at a time"
                                                  : std::string(name_in(algorithm_names, library.algorithm));
  return fmt::format("{}, {} empty messages", algorithm, library.sends_empty ? "with" : "without");
}

}  // namespace a2av::model
