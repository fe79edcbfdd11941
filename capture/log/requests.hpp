#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <unordered_map>

#include "capture/log/prober.hpp"
#include "capture/log/summary.hpp"

namespace a2av::capture {

/// A nonblocking or persistent call. It is to be recorded in full, or else only counted and timed.
struct OpenCall {
  rank_log::CallRecord record{};
  bool in_full = false;
  std::int64_t returned_ns = 0;  ///< when its start returned
  std::int64_t awaited_ns = 0;   ///< when a Wait or Test first had it
  std::shared_ptr<Probed> probed{};
  std::shared_ptr<const Footprints> footprints{};  ///< of a persistent request
  RestClass rest_class = RestClass::collectives;   ///< that its Wait counts as, unless it is in full
  bool is_logged = true;                           ///< only the all-to-all family is
};

/// A persistent request of the rest.
struct SummedRequest {
  RestClass rest_class{};
  std::vector<Counted> traffic;  ///< of each start
};

/// The nonblocking calls in flight and the persistent requests, by the bits of their handles. Not
/// thread-safe.
///
/// A Wait or Test claims its calls before MPI frees their handles, because another thread may be given the
/// same handle straight afterwards. One handle can also stand for several calls at once: Open MPI returns a
/// shared one for calls that have nothing to move.
class Requests {
 public:
  struct Started {
    OpenCall call;
    const void* variable;  ///< where the application had the handle stored
    bool claimed = false;
  };
  using Claim = std::multimap<std::uint64_t, Started>::iterator;

  void start(std::uint64_t handle, const void* variable, const OpenCall& call);
  /// The unclaimed call that was started into `variable`, or else the oldest with that handle.
  std::optional<Claim> claim(std::uint64_t handle, const void* variable);
  static void release(Claim claim) { claim->second.claimed = false; }
  OpenCall complete(Claim claim);

  void add_persistent(std::uint64_t handle, const OpenCall& call) { persistent_[handle] = call; }
  /// What the next start of that request will be, or null.
  OpenCall* persistent(std::uint64_t handle);
  void add_summed(std::uint64_t handle, SummedRequest request) { summed_[handle] = std::move(request); }
  [[nodiscard]] const SummedRequest* summed(std::uint64_t handle) const;
  /// Of either sort.
  void remove_persistent(std::uint64_t handle);

  [[nodiscard]] bool any_started() const { return !started_.empty(); }
  /// Forgets the calls in flight, and returns whether one was to be recorded in full.
  bool abandon_started();
  [[nodiscard]] bool any_persistent() const { return !persistent_.empty(); }
  [[nodiscard]] bool any_summed() const { return !summed_.empty(); }

 private:
  std::multimap<std::uint64_t, Started> started_;
  std::unordered_map<std::uint64_t, OpenCall> persistent_;
  std::unordered_map<std::uint64_t, SummedRequest> summed_;
};

}  // namespace a2av::capture
