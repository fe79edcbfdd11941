#pragma once

#include <array>
#include <functional>
#include <mutex>
#include <optional>

#include "capture/log/budget.hpp"
#include "core/probes/buffer_probe.hpp"
#include "core/probes/canary.hpp"

namespace a2av::capture {

/// What the probes saw before a call. It has no destructor, so that it may live across the call.
struct Probed {
  probes::ProbedBuffer send;
  probes::ProbedBuffer receive;
  Coldness coldness;
  bool too_soon_to_write = false;  ///< the send buffer, since the last call

  /// Call it once the call is over.
  State finish();
};

struct Footprints {
  Footprint send;
  Footprint receive;
};

/// Chooses which of a rank's calls are probed, and probes them. It knows no MPI. A thread that finds another
/// at work here goes on without.
///
/// A call can be probed only if the one before it *armed* the prober, which then keeps the canary warm.
class Prober {
 public:
  /// Calibrates, in a few milliseconds. Unless it is `wanted`, and there is memory for it, it is never armed.
  explicit Prober(bool wanted = true);

  [[nodiscard]] bool armed() const { return armed_.load(std::memory_order_relaxed); }
  /// Call it once after each call.
  bool wants_arming(std::int64_t now_ns) {
    if (!canary_) return false;
    const std::uint32_t resting = resting_.load(std::memory_order_relaxed);
    if (resting == 0 || now_ns >= rested_ns_.load(std::memory_order_relaxed)) return budget_.allows(now_ns);
    resting_.store(resting - 1, std::memory_order_relaxed);
    return false;
  }
  void arm();
  /// Call it if `armed`, whenever the library has run. A `large` message takes a recorded call's paths.
  void keep_warm(std::int64_t now_ns, bool large);

  /// Call it before a call, if `armed`. `kind` stands for the call's site and counts, and `describe` gives
  /// its footprints, if it can. Returns nothing if that kind has been probed enough for now.
  std::optional<Probed> probe(std::int64_t now_ns, std::uint64_t kind,
                              const std::function<void(Footprints&)>& describe);
  void charge(std::int64_t now_ns, std::int64_t spent_ns);

  /// Whether the kernel has yet to provide the pages of a large receive buffer. While there is no time to
  /// ask, the answer is the last for that size class.
  bool finds_unmapped(const void* buffer, Bytes bytes);

  /// Notes a call's send buffer, or null for one in place. Returns whether the last call had it.
  bool note_sent(const void* buffer) {
    const void* last = last_sent_.load(std::memory_order_relaxed);
    last_sent_.store(buffer, std::memory_order_relaxed);
    return buffer != nullptr && buffer == last;
  }
  /// Notes a call's buffer. Returns whether no recent call had it.
  bool note_buffer(const void* buffer) {
    const auto address = reinterpret_cast<std::uintptr_t>(buffer);
    std::atomic<std::uintptr_t>& slot = addresses_[address * 0x9E3779B97F4A7C15 >> 56];
    if (slot.load(std::memory_order_relaxed) == address) return false;
    slot.store(address, std::memory_order_relaxed);
    return true;
  }

 private:
  struct Kind {
    std::uint64_t hash = 0;
    std::uint32_t met = 0;
    std::uint32_t next = 0;  ///< the meeting that is probed next
  };

  bool is_due(std::uint64_t hash);

  std::atomic<bool> armed_ = false;
  std::atomic<std::uint32_t> resting_ = 0;   ///< calls to let pass
  std::atomic<std::int64_t> rested_ns_ = 0;  ///< or until the last probe is paid for
  Budget budget_;
  Budget receives_budget_;
  std::array<std::atomic<bool>, 65> unmapped_{};
  std::mutex mutex_;
  std::optional<probes::BufferProbe> buffers_;
  std::optional<probes::Canary> canary_;
  std::atomic<std::int64_t> armed_ns_ = 0;
  std::atomic<std::int64_t> warmed_ns_ = 0;
  std::atomic<std::int64_t> all_warmed_ns_ = 0;
  std::atomic<const void*> last_sent_ = nullptr;
  std::atomic<std::uint32_t> not_due_ = 0;  ///< calls that it was armed for in vain, since the last probe
  Footprints footprints_;                   ///< kept, so that probing leaves the application's heap alone
  std::array<std::atomic<std::uintptr_t>, 256> addresses_{};
  std::array<Kind, 1024> kinds_{};
};

}  // namespace a2av::capture
