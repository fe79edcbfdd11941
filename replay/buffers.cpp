#include "replay/buffers.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "base/units.hpp"

namespace a2av::replay {
namespace {

constexpr Bytes line_bytes = 64;

/// Twice a rank's share of the caches.
Bytes eviction_bytes(Rank ranks_on_machine) {
  const auto cache = [](int name, long fallback) {
    return static_cast<Bytes>(std::max(sysconf(name), fallback));
  };
  return 2 *
         (cache(_SC_LEVEL2_CACHE_SIZE, 1 << 20) + cache(_SC_LEVEL3_CACHE_SIZE, 16 << 20) / ranks_on_machine);
}

Mapping touched(Bytes size) {
  Mapping mapping(size);
  std::memset(mapping.data(), 1, mapping.size());
  return mapping;
}

}  // namespace

Mapping::Mapping(Bytes size) : size_(std::max<Bytes>(size, 1)) {
  void* pages = mmap(nullptr, size_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) {
    fail("a buffer of {} does not fit in a rank's memory; raise `ulimit -v`, or use --scale-bytes",
         format_bytes(static_cast<double>(size)));
  }
  data_ = static_cast<std::byte*>(pages);
}

Mapping& Mapping::operator=(Mapping&& other) noexcept {
  std::swap(data_, other.data_);
  std::swap(size_, other.size_);
  return *this;
}

Mapping::~Mapping() {
  if (data_ != nullptr) munmap(data_, size_);
}

Buffers::Buffers(const Plan& plan, std::span<const Setting> settings, Rank ranks_on_machine) {
  for (const PlannedCall& call : plan.calls) {
    if (call.slot >= slots_.size()) slots_.resize(call.slot + 1);
    Slot& slot = slots_[call.slot];
    slot.send_bytes = std::max(slot.send_bytes, buffer_bytes(plan.kinds[call.kind].sends));
    slot.receive_bytes = std::max(slot.receive_bytes, buffer_bytes(plan.kinds[call.kind].receives));
  }
  const auto uses = [&](BufferState state) {
    return std::ranges::count(settings, state, &Setting::buffers) > 0;
  };
  needs_fresh_ = uses(BufferState::fresh) || uses(BufferState::recorded);
  if (uses(BufferState::cold) || uses(BufferState::recorded)) sweep_bytes_ = eviction_bytes(ranks_on_machine);
}

double Buffers::bytes_needed() const {
  auto bytes = static_cast<double>(sweep_bytes_);
  for (const Slot& slot : slots_)
    bytes += static_cast<double>(slot.send_bytes) +
             static_cast<double>(slot.receive_bytes) * (needs_fresh_ ? 2 : 1);
  return bytes;
}

void Buffers::allocate() {
  for (Slot& slot : slots_) {
    slot.send = touched(slot.send_bytes);
    slot.receive = touched(slot.receive_bytes);
    if (needs_fresh_) slot.fresh = Mapping(slot.receive_bytes);
  }
  sweep_ = touched(sweep_bytes_);
}

Regions Buffers::regions_for(const PlannedCall& call, const PlannedKind& kind, BufferState state) {
  Regions regions = lasting(call.slot);
  if (state == BufferState::fresh && call.request == no_id) {
    Slot& slot = slots_[call.slot];
    slot.fresh = {};
    slot.fresh = Mapping(buffer_bytes(kind.receives));
    regions.receive = slot.fresh.data();
  }
  return regions;
}

void Buffers::disturb_caches(const PlannedCall& call, BufferState state) const {
  Bytes bytes = 0;
  if (state == BufferState::cold) bytes = sweep_bytes_;
  if (state == BufferState::recorded)
    bytes = std::min(sweep_bytes_, static_cast<Bytes>(call.surroundings.gap_ns) * 4);
  volatile std::byte* lines = sweep_.data();
  for (Bytes at = 0; at < bytes; at += line_bytes) lines[at] = lines[at] ^ std::byte{1};
}

}  // namespace a2av::replay
