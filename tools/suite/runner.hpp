#pragma once

#include <string>
#include <vector>

#include "tools/launch/queue.hpp"
#include "tools/suite/kit.hpp"

namespace a2av::suite {

struct RunOptions {
  std::string output;
  std::vector<std::string> launcher;  ///< with {ranks}, and perhaps {nodes}
  Requirements requirements;          ///< as the user gave them
  launch::TimeLimit limit;
  bool force = false;
};

struct RunOutcome {
  std::string
      folder{};  ///< of the launches: the output, or one inside it while earlier results wait to be replaced
  std::vector<std::string> failures{};  ///< of each entry or rank count that was given up
  std::size_t launches_left = 0;        ///< that there was no time for
};

/// Makes the launches that the output folder does not have yet.
RunOutcome run_suite(const Kit& kit, const RunOptions& options);

}  // namespace a2av::suite
