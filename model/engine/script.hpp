#pragma once

#include <optional>
#include <span>
#include <vector>

#include "exchange/catalogue.hpp"
#include "model/engine/wiring.hpp"
#include "model/platform/library.hpp"

namespace a2av::model {

/// A rank in one of a script's calls.
struct Player {
  Id host = 0;
  double arrival = 0;
  double faults = 0;  ///< in the whole call
};

struct ScriptedCall {
  std::span<const Cell> cells;
  Form form{};
  bool inter = false;
  std::vector<Player> players{};  ///< by position
};

/// Calls that run side by side, each as its ranks' schedules, with every message matched to its receive.
/// Empty messages are not listed, since they may be ranks² in number.
struct Script {
  /// A message, or a copy if its two ends are the same.
  struct Transfer {
    Id sender = 0;
    Id receiver = 0;
    double bytes = 0;
    Id path = no_id;  ///< off-node, where its links start in `paths`
  };
  /// Its sends and receives start where those of the stage before it end.
  struct Stage {
    Rank step = 0;
    Id copy = no_id;
    Id sends_end = 0;
    Id receives_end = 0;
    bool leaves_receives = false;
  };
  struct Role : Player {
    Id first = 0;  ///< the first role of its call
    Rank size = 0;
    std::optional<exchange::Steps> empty_messages{};  ///< the steps in which they are sent, if they are
    Id stages_begin = 0;
    Id stages_end = 0;
    double faults_per_byte = 0;  ///< that it receives
  };

  const Wiring* wiring = nullptr;
  std::vector<Role> roles{};  ///< call by call, by position
  std::vector<Stage> stages{{}};
  std::vector<Transfer> transfers{};
  std::vector<Id> sends{};
  std::vector<Id> receives{};
  std::vector<Id> paths{};  ///< each ends with `no_id`
};

Script script_for(std::span<const ScriptedCall> calls, const exchange::Listing& exchange,
                  const Library& library, const Wiring& wiring);

}  // namespace a2av::model
