#pragma once

#include <span>
#include <string_view>

#include "core/base/ids.hpp"

// The settings of libraries that `tune` knows.

namespace a2av::tuning {

/// What a setting acts on.
enum class Scope { on_node, off_node, messages, algorithm, many_ranks, page_faults, large_page_faults };

/// What must be at work for a setting to be read.
enum class InUse {
  anything,
  ob1,    ///< Open MPI's own point-to-point layer
  tuned,  ///< its usual collectives
  ucx,
  ucx_by_place,  ///< a UCX whose threshold has a value on the node and one off it
  other_than,    ///< an Open MPI in which the row's component does not take the call
  component,     ///< one in which it does
  open_mpi,
  intel,
  cray,
  mpich,  ///< and the other libraries that are built on it
  mpich_on_libfabric
};

struct Effect {
  std::string_view what;
  std::string_view cost{};
};

struct CandidateRow {
  std::string_view name;
  std::string_view topic;
  InUse in_use;
  std::string_view needs;        ///< in the libraries' own list; empty if a library may not list it
  std::string_view assignments;  ///< the last is the one that is read back
  Scope scope;
  Effect effect;
  Bytes above = 0;  ///< the sizes of message that it changes
  Bytes up_to = UINT64_MAX;
  std::string_view pages{};  ///< for the replay's --pages
  std::string_view exchange{};
  std::string_view component{};  ///< of Open MPI's collectives, which the row switches on or off
};

/// The first keeps the allocator's pages. The likeliest come first.
std::span<const CandidateRow> candidate_rows();

}  // namespace a2av::tuning
