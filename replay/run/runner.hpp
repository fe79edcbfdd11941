#pragma once

#include <map>
#include <vector>

#include "replay/rounds/task.hpp"
#include "replay/run/own_call.hpp"
#include "replay/run/rebuilt.hpp"
#include "replay/run/synchroniser.hpp"
#include "replay/state/buffers.hpp"

namespace a2av::replay {

/// What a process has once, whatever plans it follows.
struct Equipment {
  Buffers& buffers;
  StateSetter& state_setter;
  Synchroniser& synchroniser;
};

/// Makes one rank's calls: fills the buffers, lines up, times the exchange, and checks what came.
class Runner {
 public:
  /// Collective over all processes: rebuilds the communicators and the persistent requests. The buffers must
  /// be allocated.
  Runner(const Plan& plan, const LaidOutCalls& laid_out, std::span<const Condition> conditions,
         Equipment equipment, std::uint64_t seed);

  /// Collective over the ranks of the task's calls.
  std::vector<OwnTiming> run(const Task& task);

  // For the whole job, where the player makes the call. `call` is its id in the trace.

  /// It sets the buffers' state as far as `spare_ns` allow.
  OwnCall& prepare_in_job(Condition condition, Id call, bool checked, std::int64_t spare_ns);
  void check_in_job(const Condition& condition, Id call);
  /// After a blocking call.
  void end_in_job(Id call) { end(planned(call)); }
  [[nodiscard]] Bytes bytes_to_others(Id call) const;
  [[nodiscard]] Rank rank() const { return plan_.rank; }

  /// The first wrong byte that this rank received.
  [[nodiscard]] const Failure& failure() const { return failure_; }

 private:
  using Exchange = exchange::Exchange;

  struct Step {
    const Condition& condition;
    const PlannedCall& call;
    Sync sync;
    Id index;
    std::uint64_t salt;
    bool checked;
    bool timed;  ///< as a sample
  };

  [[nodiscard]] const PlannedCall& planned(Id call) const;
  std::vector<OwnTiming> repeat_kind(const Task& task);
  std::vector<OwnTiming> run_calls(const Task& task);
  [[nodiscard]] Step step_of(const Task& task, Event event) const;
  Exchange& exchange_for(const Step& step, OwnCall& own);
  OwnCall& prepare(const Step& step);
  std::int64_t line_up(const Step& first, std::span<const MPI_Comm> comms, StagedCalls in_state);
  OwnTiming run_alone(const Step& step);
  void check(const Step& step);
  void end(const PlannedCall& call);
  [[nodiscard]] std::int64_t delay_ns(const Step& step) const;

  // In window.cpp.
  void run_window(const Task& task, std::span<const Event> events, std::vector<OwnTiming>& timings);
  std::int64_t open_window(const Task& task, std::span<const Event> events);

  const Plan& plan_;
  const LaidOutCalls& laid_out_;
  std::span<const Condition> conditions_;
  Equipment equipment_;
  std::uint64_t seed_;
  RebuiltCommunicators communicators_;
  std::vector<std::unique_ptr<Exchange>> requests_;
  /// Per communicator, by exchange, kind and layout. All members fill and empty theirs in step.
  std::vector<std::map<std::array<Id, 3>, std::unique_ptr<Exchange>>> exchanges_;
  std::vector<std::vector<Id>> calls_of_kind_;
  std::vector<OwnCall> slots_;
  Failure failure_;
};

}  // namespace a2av::replay
