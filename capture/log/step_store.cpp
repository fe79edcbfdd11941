#include "capture/log/step_store.hpp"

#include <algorithm>
#include <new>

namespace a2av::capture {
namespace {

constexpr Bytes bytes_of_all_ranks = 256 << 20;
constexpr Bytes least_bytes = 64 << 10;
constexpr Bytes most_bytes = 4 << 20;
constexpr std::int64_t most_windows = 32;

}  // namespace

StepStore::StepStore(int ranks)
    : memory_(
          std::clamp(bytes_of_all_ranks / static_cast<Bytes>(std::max(ranks, 1)), least_bytes, most_bytes),
          Pages::small),
      capacity_(memory_.size() / sizeof(StepBlock)) {
  kept_.reserve(capacity_);
  free_.reserve(capacity_);
}

bool StepStore::keeps(std::int64_t begin_ns, std::int64_t end_ns) {
  while (end_ns / windows_.period_ns >= most_windows) windows_.period_ns *= 2;
  return windows_.next_from(begin_ns) <= end_ns;
}

StepBlock& StepStore::add(std::int64_t begin_ns) {
  if (kept_.size() == capacity_) make_room();
  void* room =
      free_.empty() ? memory_.data() + kept_.size() * sizeof(StepBlock) : static_cast<void*>(free_.back());
  if (!free_.empty()) free_.pop_back();
  return *kept_.emplace_back(new (room) StepBlock{begin_ns, begin_ns});
}

void StepStore::make_room() {
  if (windows_.width_ns == 0) {
    windows_.start_up_ns = kept_[capacity_ / 4]->begin_ns;
    windows_.width_ns = windows_.period_ns;
  }
  // With the narrowest windows, only the start-up and a block or two of each are left.
  for (;; windows_.width_ns = std::max<std::int64_t>(1, windows_.width_ns * 3 / 4)) {
    std::erase_if(kept_, [&](StepBlock* block) {
      if (windows_.next_from(block->begin_ns) <= block->end_ns) return false;
      free_.push_back(block);
      return true;
    });
    if (kept_.size() <= capacity_ - capacity_ / 8) return;
    if (windows_.width_ns == 1) return clear();
  }
}

void StepStore::clear() {
  kept_.clear();
  free_.clear();
}

}  // namespace a2av::capture
