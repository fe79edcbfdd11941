#include "replay/runtime/buffers.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "base/units.hpp"

namespace a2av::replay {

Mapping touched_mapping(Bytes size) {
  Mapping mapping(size);
  std::memset(mapping.data(), 1, mapping.size());
  return mapping;
}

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

Buffers::Buffers(std::span<const Plan> plans, std::span<const Condition> conditions) {
  for (const Plan& plan : plans) {
    for (const PlannedCall& call : plan.calls) {
      if (call.slot >= slots_.size()) slots_.resize(call.slot + 1);
      Slot& slot = slots_[call.slot];
      slot.send_bytes = std::max(slot.send_bytes, exchange::buffer_bytes(plan.kinds[call.kind].sends));
      slot.receive_bytes =
          std::max(slot.receive_bytes, exchange::buffer_bytes(plan.kinds[call.kind].receives));
    }
  }
  needs_fresh_ = std::ranges::count(conditions, BufferState::fresh, &Condition::buffers) > 0;
}

double Buffers::bytes_needed() const {
  double bytes = 0;
  for (const Slot& slot : slots_)
    bytes += static_cast<double>(slot.send_bytes) +
             static_cast<double>(slot.receive_bytes) * (needs_fresh_ ? 2 : 1);
  return bytes;
}

void Buffers::allocate() {
  for (Slot& slot : slots_) {
    slot.send = touched_mapping(slot.send_bytes);
    slot.receive = touched_mapping(slot.receive_bytes);
    if (needs_fresh_) slot.fresh = Mapping(slot.receive_bytes);
  }
}

Regions Buffers::regions_for(const PlannedCall& call, const PlannedKind& kind, BufferState state) {
  Regions regions = lasting(call.slot);
  if (state == BufferState::fresh && call.request == no_id) {
    Slot& slot = slots_[call.slot];
    slot.fresh = {};
    slot.fresh = Mapping(exchange::buffer_bytes(kind.receives));
    regions.receive = slot.fresh.data();
  }
  if (state == BufferState::recorded && call.surroundings.page_faults > 0) {
    // Gives back as many pages as the application's call had to be given.
    const Bytes bytes = Bytes{call.surroundings.page_faults} * static_cast<Bytes>(getpagesize());
    madvise(regions.receive, std::min(bytes, exchange::buffer_bytes(kind.receives)), MADV_DONTNEED);
  }
  return regions;
}

}  // namespace a2av::replay
