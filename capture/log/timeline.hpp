#pragma once

#include <atomic>

#include "capture/log/call_stack.hpp"
#include "capture/log/open_parts.hpp"
#include "capture/log/step_store.hpp"
#include "capture/log/summary.hpp"

namespace a2av::capture {

/// What a status says of a request.
struct Envelope {
  int source = -1;
  int tag = 0;
  bool cancelled = false;
};

/// Gives a receive its sender and tag, if it lacks them. False if it received nothing.
bool resolve(Part& part, const Envelope& envelope);

/// A rank's steps in order, with the computing between them. It is not thread-safe, and uses no floating
/// point. Each call must `enter` before its parts are added.
class Timeline {
 public:
  explicit Timeline(int ranks);

  /// Times then count from a moment that all ranks share, so that their windows overlap.
  void begin_at(std::int64_t origin_ns);

  /// A thread that only `listens` holds nothing up. What it receives is not waited for.
  void enter(const Stay& stay, std::uint32_t thread = 0, bool listens = false);
  /// The parts of a blocking call.
  void add(std::span<const Part> parts);
  void start(std::span<const Part> parts, std::uint64_t request);
  /// A request that is `freed` goes on by itself.
  void complete(std::uint64_t request, const Envelope& envelope, bool freed);
  void cancel(std::uint64_t request);
  /// A Test or a probe found nothing.
  void miss();
  /// Keeps a matched probe's message until its receive takes it.
  void hold(std::uint64_t message, const Part& part);
  std::optional<Part> take(std::uint64_t message);
  /// The last call returns to the application `now`. Some such moments tell what capture's own work takes.
  void returns(std::int64_t now) { own_work_ += std::min(now - left_, microsecond_) > own_work_ ? 1 : -1; }
  /// The computing up to now is the run's last.
  void end();
  /// The order is no longer known, as after a Wait that failed.
  void give_up() { sound_ = false; }

  // These two need no lock.
  [[nodiscard]] bool any_open() const { return any_open_.load(std::memory_order_relaxed); }
  [[nodiscard]] bool needs_statuses() const { return needing_status_.load(std::memory_order_relaxed) > 0; }

  [[nodiscard]] bool sound() const { return sound_; }
  /// Whether no one order holds its threads' calls.
  [[nodiscard]] bool tangled() const { return overlapped_ || 4 * listened_ > calls_; }
  StepStore& store() { return store_; }
  [[nodiscard]] const StackCache& sites() const { return sites_; }

 private:
  template <class Write>
  void put(StepKind kind, Write fields);
  void put_unstepped();
  void put_poll();
  void end_polling();
  void count_as_work();
  void put_part(const Part& part, bool starts);
  void put_wait(const Part& part, std::uint64_t start, bool freed);
  /// Adds the message to those of its direction and partner, and returns their sum.
  std::uint32_t tally(const Part& part);
  void turn_block();
  void need_statuses(int more);

  StepStore store_;
  StackCache sites_;
  OpenParts open_;
  probes::Mapping sums_;  ///< for each world rank, of what was sent to it, and received from it
  std::atomic<bool> any_open_ = false;
  std::atomic<int> needing_status_ = 0;
  bool sound_ = true;
  bool missed_ = false;   ///< the last call
  bool listens_ = false;  ///< likewise
  bool overlapped_ = false;
  std::uint32_t thread_ = 0;  ///< of the last call that was no listener's
  std::uint64_t calls_ = 0;
  std::uint64_t listened_ = 0;  ///< the parts that listeners received
  std::uint64_t starts_ = 0;
  std::uint64_t blocks_ = 0;
  StepBlock* block_ = nullptr;  ///< null outside the windows

  // In ticks.
  std::int64_t first_ = quick_ticks();
  std::int64_t left_ = first_;     ///< the last call
  std::int64_t stepped_ = first_;  ///< the end of the last step
  std::int64_t computing_ = 0;     ///< since then
  std::int64_t wake_ = 0;          ///< when to look again whether a window has begun
  std::int64_t microsecond_ = 0;
  std::int64_t own_work_ = 0;  ///< after a call has ended, and no computing; it drifts to the median

  std::uint32_t site_ = 0;  ///< of the last call; 0 if it is not known
  bool has_step_ = false;   ///< that call
  /// The call before it, if that made no step, as a probe does.
  struct {
    std::uint32_t site = 0;
    std::int64_t left = 0;
    std::int64_t computing = 0;
  } unstepped_;

  /// Polls in a row that have found nothing. Their callers are hashed to 64 numbers.
  struct {
    std::uint64_t callers = 0;  ///< a bit for each
    std::int64_t ticks = 0;
    std::int64_t between = 0;  ///< of those, outside the polls and not yet counted as computing
    std::uint32_t polls = 0;   ///< likewise
  } polling_;
  std::uint32_t working_polls_ = 0;  ///< that no step stands for yet
  unsigned caller_ = 0;              ///< of the last call
  std::int64_t loop_gap_ = 0;        ///< before that call, if it was taken for waiting
  std::int64_t inside_ = 0;          ///< that call
  /// Above 0 for a caller whose loops work: they often end before they have found anything.
  std::array<std::int64_t, 64> works_{};

  std::int64_t first_ns_ = monotonic_ns();
  std::int64_t origin_ns_ = first_ns_;
};

}  // namespace a2av::capture
