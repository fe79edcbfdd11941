#pragma once

#include <span>
#include <string>
#include <string_view>

#include "exchange/schedule.hpp"

namespace a2av::exchange {

/// What carries an exchange out.
enum class Method {
  as_recorded,  ///< the library's collective, in the call's own form
  nonblocking,
  direct,      ///< `Listing::schedule`
  forwarding,  ///< `Listing::route`
  neighborhood,
  open_mpi  ///< `Listing::open_mpi_algorithm`
};

struct Listing {
  std::string_view name;
  std::string_view description;
  Method method;
  MakeSchedule* schedule = nullptr;
  Route* route = nullptr;
  bool needs_nodes = false;
  int open_mpi_algorithm = 0;  ///< the value of coll_tuned_alltoallv_algorithm
  Rank window = 0;  ///< the sends under way at once; it is `sparse` for a rank with no more partners

  /// A rank can run it from its own arguments, so liba2av_exchange.so gives it to an application.
  [[nodiscard]] bool can_be_preloaded() const {
    return method == Method::direct || method == Method::nonblocking;
  }
};

/// The first is the call as it was recorded.
std::span<const Listing> catalogue();

/// Whether Open MPI's component of that name is `tuned`, is unknown, or may only pass the call on.
inline bool may_be_tuned(std::string_view component) {
  return component.empty() || component == "tuned" || component == "monitoring" || component == "self";
}

/// How an application gets an entry's `open_mpi_algorithm`. Empty for other entries.
std::string open_mpi_flags(const Listing& entry);

}  // namespace a2av::exchange
