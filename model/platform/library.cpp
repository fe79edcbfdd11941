// The sources are coll_tuned_decision_fixed.c, coll_base_alltoallv.c, nbc_ialltoallv.c, pml_ucx.c and the
// BTLs of Open MPI 3.1 to 5.0; alltoallv_intra_scattered.c of MPICH 4; and tl/ucp/alltoallv of UCC 1.3.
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

std::string setting_in(const LibraryFacts& facts, const char* name) {
  return facts.tuning.contains(name) ? lowercase(facts.tuning.at(name)) : "";
}

EagerLimits open_mpi_eager_limits(const LibraryFacts& facts) {
  const auto limit = [&](const char* name, Bytes usual) {
    try {
      return parse_size(setting_in(facts, name));
    } catch (const Error&) {
      return usual;
    }
  };
  if (facts.transport == "ucx")
    return {limit("UCX_RNDV_THRESH", 8 << 10), 0, limit("UCX_RNDV_THRESH", 256 << 10)};
  if (facts.transport != "ob1") return {};
  return {limit("OMPI_MCA_btl_tcp_eager_limit", 64 << 10),
          limit("OMPI_MCA_btl_vader_eager_limit", limit("OMPI_MCA_btl_sm_eager_limit", 4 << 10))};
}

/// `mpi` is as the library writes it.
std::optional<Library> open_mpi_library(const std::string& mpi, const LibraryFacts& facts) {
  if (facts.component == "hcoll") return std::nullopt;
  Library library = library_with(facts.component == "ucc" ? Algorithm::ucc : Algorithm::by_size);
  library.eager = open_mpi_eager_limits(facts);
  if (facts.component == "ucc") return library;
  library.empty_messages = row_named(empty_message_names, empty_message_handling(mpi)).value;
  if (open_mpi_version(mpi) < std::vector<double>{4, 1}) {
    library.algorithm = Algorithm::pairwise;
    library.collectives = Collectives::open_mpi_4_0;
  }
  const std::string rules = setting_in(facts, "OMPI_MCA_coll_tuned_use_dynamic_rules");
  if (rules != "1" && rules != "true") return library;
  const std::string forced = setting_in(facts, "OMPI_MCA_coll_tuned_alltoallv_algorithm");
  if (forced == "1" || forced == "basic_linear") library.algorithm = Algorithm::linear;
  if (forced == "2" || forced == "pairwise") library.algorithm = Algorithm::pairwise;
  return library;
}

}  // namespace

Library library_with(Algorithm algorithm) {
  return {.algorithm = algorithm,
          .empty_messages = algorithm <= Algorithm::linear ? EmptyMessages::sent : EmptyMessages::skipped,
          .collectives = algorithm == Algorithm::scattered ? Collectives::mpich : Collectives::open_mpi};
}

Library vendors_library() {
  Library library = library_with(Algorithm::scattered);
  library.collectives = Collectives::node_aware;
  return library;
}

std::optional<Library> library_named(const LibraryFacts& facts) {
  std::string name = lowercase(facts.mpi);
  std::erase_if(name, [](char c) { return c == ' ' || c == '-' || c == '_'; });
  if (name.starts_with("openmpi") || name.starts_with("ompi")) {
    const std::size_t version = facts.mpi.find_first_of("0123456789");
    return open_mpi_library(
        fmt::format("Open MPI v{}", version == std::string_view::npos ? "99" : facts.mpi.substr(version)),
        facts);
  }
  const bool cray = name.find("craympich") != std::string::npos;
  if (!cray && !name.starts_with("mpich")) return std::nullopt;
  Library library = cray ? vendors_library() : library_with(Algorithm::scattered);
  const double throttle =
      as_number(setting_in(facts, cray ? "MPICH_ALLTOALLV_THROTTLE" : "MPIR_CVAR_ALLTOALL_THROTTLE"))
          .value_or(cray ? 8 : library.throttle);
  library.throttle = throttle < 1 ? max_ranks : static_cast<Rank>(std::min<double>(throttle, max_ranks));
  return library;
}

LibrarySteps steps_of(const Library& library, Form form, bool inter, Rank ranks) {
  if (form.in_place) return {{1}};
  if (library.algorithm == Algorithm::scattered && !form.neighbor) {
    if (inter) return {{1}};
    return {{std::min(library.throttle, ranks), true}, library.empty_messages == EmptyMessages::sent};
  }
  if (form.neighbor || form.collective == Collective::alltoallw || inter) return {{ranks}};
  // From 64 ranks UCC bundles small messages, which is left out here.
  if (library.algorithm == Algorithm::ucc) return {{ranks <= 32 ? ranks : ranks < 64 ? 1 : 3, true}};
  if (form.mode != Mode::blocking) return {{ranks}};
  if (library.algorithm == Algorithm::pairwise ||
      (library.algorithm == Algorithm::by_size && goes_pairwise(ranks)))
    return {{1}, library.empty_messages != EmptyMessages::skipped, true};
  return {{ranks}, library.empty_messages == EmptyMessages::sent};
}

std::optional<LibrarySteps> all_to_all_steps(const Library& library, Rank ranks, Bytes block) {
  switch (all_to_all_for(ranks, block, library.collectives)) {
    case AllToAll::bruck: return std::nullopt;
    case AllToAll::pairwise: return LibrarySteps{{1}, false, true};
    case AllToAll::at_once: break;
  }
  if (library.collectives <= Collectives::open_mpi_4_0) return LibrarySteps{{ranks}};
  return LibrarySteps{{std::min(library.throttle, ranks), true}};
}

std::string library_text(const Library& library) {
  const std::string algorithm =
      library.algorithm == Algorithm::by_size     ? "Open MPI's choice by the number of ranks"
      : library.algorithm == Algorithm::ucc       ? "UCC's choice by the number of ranks"
      : library.algorithm == Algorithm::scattered ? count_of(library.throttle, "partner") + " at a time"
                                                  : std::string(name_in(algorithm_names, library.algorithm));
  return fmt::format("{}, {} empty messages{}", algorithm,
                     library.empty_messages == EmptyMessages::skipped ? "without" : "with",
                     library.empty_messages == EmptyMessages::in_pairwise ? " where it goes pairwise" : "");
}

}  // namespace a2av::model
