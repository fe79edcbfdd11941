#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <thread>
#include <vector>

#include "replay/runtime/buffers.hpp"
#include "replay/runtime/synchroniser.hpp"
#include "replay/sampling/task.hpp"

namespace a2av::replay {

/// One rank's part in one call, on its own clock.
struct OwnTiming {
  Id index = 0;  ///< among the task's samples or calls
  Id kind = 0;   ///< in the plan
  Span span{};
  std::optional<std::int64_t> delay_ns{};  ///< after the common start; none if the ranks were not lined up
};

/// Makes one rank's calls: fills the buffers, lines up, times the exchange, and checks what came.
class Runner {
 public:
  /// Collective over all processes: rebuilds the communicators and the persistent requests. `buffers` must be
  /// allocated.
  Runner(const Plan& plan, std::span<const Condition> conditions, Buffers& buffers,
         Synchroniser& synchroniser, std::uint64_t seed);

  /// Collective over the ranks of the task's calls.
  std::vector<OwnTiming> run(const Task& task);

  /// The first wrong byte that this rank received.
  [[nodiscard]] const Failure& failure() const { return failure_; }

 private:
  using Exchange = exchange::Exchange;

  /// A call between its start and its check.
  struct Flight {
    Exchange* exchange = nullptr;
    std::unique_ptr<Exchange> own_exchange;
    Regions regions;
    OwnTiming timing;
    std::jthread thread;  ///< makes a blocking call that overlapped others in the application
  };
  struct Step {
    const Condition& condition;
    const PlannedCall& call;
    Sync sync;
    Id index;
    std::uint64_t salt;
    bool checked;
  };

  std::vector<OwnTiming> repeat_kind(const Task& task);
  std::vector<OwnTiming> run_calls(const Task& task);
  Exchange& exchange_for(const Step& step, Flight& flight);
  Flight& prepare(const Step& step);
  OwnTiming run_alone(const Step& step);
  void start_overlapping(const Step& step);
  OwnTiming complete_overlapping(const Step& step);
  void check(const Step& step, const Flight& flight);
  [[nodiscard]] std::int64_t delay_ns(const Step& step) const;

  const Plan& plan_;
  std::span<const Condition> conditions_;
  Buffers& buffers_;
  Synchroniser& synchroniser_;
  std::uint64_t seed_;
  std::deque<exchange::Communicator> communicators_;
  std::vector<std::unique_ptr<Exchange>> requests_;
  /// Per communicator, by exchange and kind. All members fill and empty theirs in step.
  std::vector<std::map<std::pair<Id, Id>, std::unique_ptr<Exchange>>> exchanges_;
  std::vector<std::vector<Id>> calls_of_kind_;
  std::vector<Flight> flights_;  ///< per slot
  Failure failure_;
};

}  // namespace a2av::replay
