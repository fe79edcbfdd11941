#include "capture/log/prober.hpp"

#include <sys/prctl.h>

#include <cerrno>

#include "core/preload/process.hpp"

namespace a2av::capture {
namespace {

constexpr std::int64_t budget_parts = 500;
/// So that a run of a second has enough probes to pool.
constexpr std::int64_t first_probes_ns = 1'000'000;

/// The probes' system calls fail by design.
class KeptErrno {
 public:
  KeptErrno() = default;
  KeptErrno(const KeptErrno&) = delete;
  KeptErrno& operator=(const KeptErrno&) = delete;
  ~KeptErrno() { errno = value_; }

 private:
  int value_ = errno;
};

/// The buffer probe makes unusual system calls, on which a seccomp filter may kill. That goes for `prctl`
/// too.
bool may_have_filter() {
  return preload::contents_of("/proc/thread-self/status").find("\nSeccomp:\t0\n") == std::string::npos;
}

/// Quicker, for a filter that the application installs later.
bool has_new_filter() { return prctl(PR_GET_SECCOMP) != 0; }

}  // namespace

State Probed::finish() {
  const KeptErrno kept;
  if (send.found.parts + receive.found.parts > 0 && has_new_filter()) return {{}, {}, coldness};
  send.finish();
  receive.finish();
  return {send.found, receive.found, coldness};
}

Prober::Prober(bool wanted)
    : budget_(monotonic_ns(), budget_parts, first_probes_ns),
      receives_budget_(monotonic_ns(), 2 * budget_parts) {
  if (!wanted) return;
  const KeptErrno kept;
  try {
    probes::CacheSweeper sweeper(0);
    sweeper.allocate();
    canary_.emplace(sweeper);
    if (!may_have_filter()) buffers_.emplace(sweeper);
  } catch (const std::bad_alloc&) {
    canary_.reset();
  }
}

bool Prober::finds_unmapped(const void* buffer, Bytes bytes) {
  constexpr Bytes least_bytes = 64 << 10;
  constexpr Bytes past_header = 8 << 10;  // the allocator writes to the first page
  if (bytes < least_bytes || !buffers_) return false;
  std::atomic<bool>& last = unmapped_[std::bit_width(bytes)];
  if (const std::int64_t now_ns = monotonic_ns(); receives_budget_.allows(now_ns)) {
    const KeptErrno kept;
    const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(buffer) + past_header;
    const auto* byte = reinterpret_cast<const std::byte*>(address);  // NOLINT(*-int-to-ptr): MPI_BOTTOM is 0
    last.store(!has_new_filter() && probes::is_resident(byte) == false, std::memory_order_relaxed);
    receives_budget_.charge(now_ns, monotonic_ns() - now_ns);
  }
  return last.load(std::memory_order_relaxed);
}

void Prober::arm() {
  const std::int64_t now_ns = monotonic_ns();
  canary_->warm_all();
  resting_ = 0;
  armed_ = true;
  const std::int64_t armed_ns = monotonic_ns();
  armed_ns_.store(armed_ns, std::memory_order_relaxed);
  warmed_ns_.store(armed_ns, std::memory_order_relaxed);
  budget_.charge(now_ns, armed_ns - now_ns);
}

void Prober::keep_warm(std::int64_t now_ns, bool large) {
  // Little cools down in less, and calls that follow each other so closely would feel it.
  constexpr std::int64_t least_interval_ns = 5'000;
  if (now_ns - (large ? all_warmed_ns_ : warmed_ns_).load(std::memory_order_relaxed) < least_interval_ns)
    return;
  warmed_ns_.store(now_ns, std::memory_order_relaxed);
  if (large) all_warmed_ns_.store(now_ns, std::memory_order_relaxed);
  large ? canary_->warm_all() : canary_->warm();
  budget_.charge(now_ns, monotonic_ns() - now_ns);
  if (!budget_.allows(now_ns)) armed_ = false;
}

/// A probe warms what it looks at, so most calls of a kind are left as they are, and ever more of them. The
/// steps are irregular, so as not to keep time with the application's loops.
bool Prober::is_due(std::uint64_t hash) {
  Kind& kind = kinds_[hash % kinds_.size()];
  if (kind.hash != hash) kind = {hash};
  if (kind.met++ != kind.next) return false;
  const std::uint32_t irregular = kind.met * 0x9E3779B9 >> 30;
  kind.next += 3 + irregular + kind.met / 16;
  return true;
}

std::optional<Probed> Prober::probe(std::int64_t now_ns, std::uint64_t kind,
                                    const std::function<void(Footprints&)>& describe) {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock || !armed_.exchange(false)) return std::nullopt;
  if (!is_due(kind)) {
    resting_ = ++not_due_ / 2;
    return std::nullopt;
  }
  not_due_ = 0;
  const Coldness coldness{.caches = canary_->coldness(), .own_paths = canary_->own_paths()};
  const KeptErrno kept;
  if (buffers_ && has_new_filter()) buffers_.reset();
  if (!buffers_) return Probed{{}, {}, coldness};
  footprints_.send.clear();
  footprints_.receive.clear();
  describe(footprints_);
  // No core writes more than a line in a nanosecond.
  const auto writing_ns = static_cast<std::int64_t>(footprints_.send.bytes() / probes::line_bytes);
  return Probed{buffers_->look(footprints_.send), buffers_->look(footprints_.receive), coldness,
                now_ns - armed_ns_.load(std::memory_order_relaxed) < writing_ns};
}

/// A program's first calls are not like the rest, so what has been saved is spread over many.
void Prober::charge(std::int64_t now_ns, std::int64_t spent_ns) {
  constexpr std::int64_t calls_to_last = 256;
  const std::int64_t left_ns = std::max({budget_.left_ns(now_ns), 4 * spent_ns, std::int64_t{1}});
  budget_.charge(now_ns, spent_ns);
  rested_ns_ = std::max(now_ns, rested_ns_.load()) +
               std::min(spent_ns, Budget::advance_ns) * budget_parts * (1 + 4 * std::int64_t{not_due_});
  resting_ += static_cast<std::uint32_t>(calls_to_last * spent_ns / left_ns);
}

}  // namespace a2av::capture
