#pragma once

#include <optional>

#include "core/result_format/result.hpp"
#include "tools/launch/child.hpp"

namespace a2av::launch {

/// For a launcher to clear its ranks away, once it has been told to end.
inline constexpr double clearing_s = 1.2;

struct Replayed {
  enum class Ending {
    measured,
    no_total,   ///< the replay ran out of its own time
    stopped,    ///< it overran the launch's limit
    failed,     ///< the launcher or the replay gave an error
    no_result,  ///< all seemed well, but this host sees no result
  };
  Ending ending = Ending::failed;
  Outcome outcome;
  std::optional<Result> result{};  ///< for `measured` and `no_total`
};

/// Runs a2av-replay with `arguments` under `launcher`, and reads its result. `folder` is emptied first, so it
/// must lie in a work folder. Throws Interrupted.
Replayed run_replay(Launch launcher, const std::vector<std::string>& arguments, const std::string& folder,
                    double limit_s);

}  // namespace a2av::launch
