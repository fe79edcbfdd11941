#pragma once

#include "replay/job/collectives.hpp"
#include "replay/job/mailbox.hpp"
#include "replay/job/passages.hpp"
#include "replay/job/work.hpp"
#include "replay/run/runner.hpp"

namespace a2av::replay {

/// Plays one rank's timeline under one placement. Its all-to-all calls are the runner's.
class Player {
 public:
  /// Collective. Builds the communicators, and allocates the buffers.
  Player(JobPlan plan, Id splits, std::vector<ProcessId> process_of_rank, Runner& runner,
         const Machine& machine, const Memories& memories);

  Player(const Player&) = delete;
  Player& operator=(const Player&) = delete;
  ~Player();

  /// Collective. See `JobHooks::play`.
  Played play(const Condition& condition, const Passage& passage, double compute_ratio, bool timed);

 private:
  /// What a rank finds between the two marks of a passage.
  struct Sums {
    double seconds = 0;
    double recorded_s = 0;
    double bytes = 0;
    std::array<double, played_parts> in_mpi{};
  };
  struct Pass {
    const Condition& condition;
    const Passage& passage;
    const AnchoredSteps& own;
    bool checked;
    std::vector<Id> open{};  ///< the steps that have started; some may have ended
  };

  [[nodiscard]] std::size_t index_of(Id communicator) const;
  [[nodiscard]] Bytes bytes_received(const Step& step) const;
  Sums run(Pass& pass, const Script& script);
  /// Returns what the step sends to other ranks.
  double get_ready(const Pass& pass, Id index);
  void begin(Pass& pass, Id index);
  void end(const Pass& pass, Id index);
  void poll(const Step& step, Bytes times);
  void check(const Pass& pass, Id index);

  JobPlan plan_;
  std::vector<ProcessId> process_of_rank_;
  Runner& runner_;
  OwnedComm messages_;
  int tags_ = 0;
  MPI_Request unanswered_ = MPI_REQUEST_NULL;  ///< what a Test finds unfinished
  std::vector<OwnedComm> comms_;               ///< as the plan's
  Collectives collectives_;
  std::array<Mailbox, 2> mailboxes_;  ///< on the host, and on a GPU
  Work work_;
  struct InFlight {
    MPI_Request request = MPI_REQUEST_NULL;
    OwnCall* call = nullptr;
    bool open = false;
  };
  std::vector<InFlight> in_flight_;  ///< per step
  Failure failure_;
};

}  // namespace a2av::replay
