#pragma once

#include <functional>
#include <optional>
#include <span>

#include "core/probes/buffer_probe.hpp"
#include "replay/state/library_sweeper.hpp"
#include "replay/state/state_check.hpp"

namespace a2av::replay {

/// One call's buffers, and the state that it is to find.
struct BuffersInState {
  /// Marks as many parts of the receive buffer as unmapped as it takes to hold these bytes.
  void set_unmapped(Bytes bytes);

  Footprint send;
  Footprint receive;
  State state;
  Bytes unmapped_bytes = 0;  ///< of the receive buffer
  std::int64_t gap_ns = 0;   ///< since the last call, in the application
  bool swept = false;        ///< the core's caches are to be swept whatever the state
};

using StagedCalls = std::span<const BuffersInState* const>;

/// Puts buffers and caches into a recorded state. It works in two steps, because the ranks agree on their
/// start in between, and that runs MPI's code and so warms it.
class StateSetter {
 public:
  /// Allocates nothing yet.
  explicit StateSetter(Bytes shared_cache_bytes) : sweeper_(shared_cache_bytes) {}

  [[nodiscard]] Bytes bytes_needed() const { return sweeper_.bytes_needed(); }
  /// Allocates, and finds how deep a sweep makes the library as cold as it will be wanted.
  void calibrate(std::int32_t coldest);

  /// The slow step: what stays as it is put.
  void stage_buffers(StagedCalls calls) const;
  /// The quick step, which ends just before `deadline_ns`: the library is made as cold as in the first call,
  /// and the lines of the core's cache are brought in. `wait_until` passes the time before, since other
  /// programs wear a state down.
  void stage_core(StagedCalls calls, std::int64_t deadline_ns,
                  const std::function<void(std::int64_t)>& wait_until);
  /// How long to allow for that.
  [[nodiscard]] std::int64_t core_time_ns(StagedCalls calls) const;

  /// Both at once, for a call among its neighbours. If that would take longer than `spare_ns`, it only gives
  /// the buffers their pages, and writes what is to be sent.
  void stage_within(const BuffersInState& call, std::int64_t spare_ns);

  void sweep_shared_cache() const { sweeper_.sweep_data(sweeper_.deepest()); }

  /// Looks at the buffers as capture did, which disturbs them.
  void probe(const BuffersInState& call);
  [[nodiscard]] const StateSums& check() const { return check_; }

 private:
  /// How long to allow for some work. It rises quickly and sinks slowly, and one interruption does not throw
  /// it far.
  struct Pace {
    [[nodiscard]] std::int64_t allow_ns(double work) const {
      return static_cast<std::int64_t>(ns_per_work * work);
    }
    template <class Work>
    void time(double work, Work run);

    double ns_per_work = 0;
  };

  [[nodiscard]] double data_depth(StagedCalls calls) const;
  [[nodiscard]] double own_depth(StagedCalls calls) const;
  void move_to_shared(StagedCalls calls) const;
  /// In sweeps of the core.
  [[nodiscard]] double sweeping_work(StagedCalls calls) const;
  [[nodiscard]] double touching_work(StagedCalls calls) const;

  probes::CacheSweeper sweeper_;
  std::optional<probes::BufferProbe> buffers_;
  std::optional<LibrarySweeper> library_sweeper_;
  Pace sweeping_;
  Pace touching_;
  Pace staging_;
  Pace reading_{5'000};
  StateSums check_;
};

}  // namespace a2av::replay
