#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <unordered_map>

#include "capture/log/open_parts.hpp"
#include "capture/log/prober.hpp"
#include "capture/log/summary.hpp"

namespace a2av::capture {

/// A nonblocking or persistent call. It is to be recorded in full, or else only counted and timed.
struct OpenCall {
  rank_log::CallRecord record{};
  rank_log::Account account = rank_log::Account::collectives;  ///< of its Waits and Tests
  bool is_logged = true;                                       ///< only the all-to-all family is
  std::int64_t returned_ns = 0;                                ///< when its start returned
  std::int64_t waited_ns = 0;                                  ///< inside the Waits and Tests that had it
  std::shared_ptr<Probed> probed{};

  [[nodiscard]] bool in_full() const { return account == rank_log::Account::all_to_all; }
};

struct PersistentRequest {
  OpenCall next;                   ///< what its next start will be
  std::vector<Counted> traffic{};  ///< of each start, for the summary
  std::vector<Part> parts{};       ///< likewise, for the timeline
  Footprints footprints{};
};

/// The nonblocking calls in flight and the persistent requests, by the bits of their handles. Only the
/// functions that say so may be called without the rank's lock.
///
/// One handle can stand for several calls at once: Open MPI returns a shared one for calls that have nothing
/// to move. And as soon as a Wait has freed a handle, another thread may be given it. So calls are numbered
/// as they start, and a Wait looks only at those that had started before it.
class Requests {
 public:
  struct Started {
    OpenCall call;
    std::uintptr_t variable;  ///< where the application had the handle stored
  };
  /// By handle and number.
  using Entry = std::map<std::pair<std::uint64_t, std::uint64_t>, Started>::iterator;

  void start(std::uint64_t handle, const void* variable, const OpenCall& call);
  /// Among the first `starts` calls: the last that was started into `variable`, or else the oldest with that
  /// handle.
  std::optional<Entry> find(std::uint64_t handle, const void* variable, std::uint64_t starts);
  OpenCall complete(Entry entry);
  /// Forgets the calls in flight, and returns whether one was to be recorded in full.
  bool abandon_started();

  // These three need no lock.
  [[nodiscard]] bool any_started() const { return open_.load(std::memory_order_relaxed) > 0; }
  [[nodiscard]] std::uint64_t starts() const { return starts_.load(std::memory_order_acquire); }
  /// False for nearly every handle that `find` would not find.
  [[nodiscard]] bool may_be_started(std::uint64_t handle) const {
    return in_bucket_[bucket_of(handle)].load(std::memory_order_relaxed) > 0;
  }

  void add_persistent(std::uint64_t handle, std::shared_ptr<PersistentRequest> request);
  [[nodiscard]] std::shared_ptr<PersistentRequest> persistent(std::uint64_t handle) const;
  /// With `only`, it stays if the handle has gone to another request meanwhile.
  void remove_persistent(std::uint64_t handle, const PersistentRequest* only = nullptr);

 private:
  static constexpr int bucket_bits = 12;
  static std::size_t bucket_of(std::uint64_t handle) {
    return handle * 0x9E3779B97F4A7C15 >> (64 - bucket_bits);
  }
  void count(std::uint64_t handle, int change);

  std::map<std::pair<std::uint64_t, std::uint64_t>, Started> started_;
  std::set<std::array<std::uint64_t, 3>> by_variable_;  ///< handle, variable and number
  std::atomic<std::uint64_t> starts_ = 0;
  std::atomic<int> open_ = 0;
  std::array<std::atomic<int>, 1 << bucket_bits> in_bucket_{};
  std::unordered_map<std::uint64_t, std::shared_ptr<PersistentRequest>> persistent_;
};

}  // namespace a2av::capture
