#pragma once

#include "model/engine/scenario.hpp"

namespace a2av::model {

/// One call in the model, rank by rank, on a time line that starts with the first arrival.
struct CallPicture {
  struct Lane {
    Rank rank = 0;
    Period in_call;
    std::vector<Period> moving{};  ///< while it sends, receives or copies bytes; in order and apart
  };

  Id pattern = 0;
  std::size_t every = 1;  ///< of the call's ranks, one in so many has a lane
  std::vector<Lane> lanes{};
};

/// Pauses that are too short to see are left out.
CallPicture picture_of(const Scenario& scenario, Id kind, const Parameters& parameters);

}  // namespace a2av::model
