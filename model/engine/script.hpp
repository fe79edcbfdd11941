#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/trace/cells.hpp"
#include "exchange/catalogue.hpp"
#include "model/engine/costs.hpp"
#include "model/engine/wiring.hpp"

namespace a2av::model {

inline constexpr Rank max_simulated_ranks = 131'072;

/// A rank in one of a script's calls.
struct Player {
  Id host = 0;
  double arrival = 0;
  double faults = 0;  ///< in the whole call
};

struct ScriptedCall {
  const Cells* cells = nullptr;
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
    Id path = no_id;  ///< on a fabric, where its links start in `paths`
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
    bool blocks = false;         ///< its sends do
    Bytes block = 0;             ///< of an MPI_Alltoall that the library carries out
  };
  /// A call with too many messages to follow each in time. Its roles have no stages.
  struct Sweep {
    struct Message {
      Rank sender = 0;
      float bytes = 0;
    };

    Id first = 0;
    LibrarySteps library{};
    std::vector<Message> messages{};    ///< by their distance
    std::vector<std::size_t> begins{};  ///< of each distance, and the end
  };

  const Wiring* wiring = nullptr;
  std::vector<Role> roles{};  ///< call by call, by position
  std::vector<Stage> stages{{}};
  std::vector<Transfer> transfers{};
  std::vector<Id> sends{};
  std::vector<Id> receives{};
  std::vector<Id> paths{};       ///< each ends with `no_id`
  std::vector<Reach> reaches{};  ///< per host
  std::vector<Sweep> sweeps{};   ///< empty, or one for each call
};

/// Whether calls of that many messages, and pairs of ranks, are swept if their exchange allows it.
bool is_worth_sweeping(double messages, double pairs, bool sends_empty);

Script script_for(std::span<const ScriptedCall> calls, const exchange::Listing& exchange,
                  const Library& library, const Wiring& wiring);

}  // namespace a2av::model
