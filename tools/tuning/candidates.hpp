#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/result_format/result.hpp"

namespace a2av::tuning {

struct Assignment {
  std::string name;
  std::string value;
  char joined_by = 0;  ///< if the variable is a list, whose earlier items stay
};

/// One thing that may be set.
struct Candidate {
  std::string name;
  std::string topic;  ///< candidates with the same one exclude each other
  std::vector<Assignment> assignments;
  std::string comment;  ///< what it does
  std::string cost{};
  /// The replay has no allocator of the application's, so its flags stand in for that one's settings.
  std::vector<std::string> stand_in{};
  /// For a placement: the launcher's file, whose path ends the value of the first assignment.
  std::string file{};
  /// The replay's exchange that does the same, if one does. It can be switched within a launch.
  std::string exchange{};
  std::string listed_as{};  ///< the variable of the libraries' list that shows whether it took effect
  /// Of Open MPI's collectives: the one that is to take the call, or with `drops_component` the one that is
  /// not.
  std::string component{};
  bool drops_component = false;
};

/// By name, as the libraries give them.
using Values = std::map<std::string, std::string>;

/// What a first replay has shown of the platform.
struct Survey {
  Result result;
  Values variables;
};

/// Those that the parts of the libraries at work read, and that can matter to this trace. The likeliest come
/// first.
std::vector<Candidate> candidates_for(const Trace& trace, const Survey& survey,
                                      const std::string& library_folder);

/// What a launch with a candidate shows of it.
struct ReadBack {
  std::string text{};  ///< empty if the library does not say
  bool took_effect = true;
};
ReadBack read_back(const Candidate& candidate, const Survey& before, const Survey& after);

/// Keeps all that is freed, since the sizes of allocations outside the calls are not known. Only for glibc.
std::optional<Candidate> allocator_candidate(const Survey& survey);

/// The `optimised` placement for that launcher, if it lowers a load.
std::optional<Candidate> placement_candidate(const Trace& trace, const Result& launched,
                                             const std::vector<std::string>& launcher, Rank cpus_per_rank);

/// What preloads liba2av_exchange.so.
std::vector<Assignment> exchange_preload(const std::string& library_folder);

}  // namespace a2av::tuning
