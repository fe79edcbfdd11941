#include "capture/log/requests.hpp"

namespace a2av::capture {

/// The lock is held, so a plain store will do.
void Requests::count(std::uint64_t handle, int change) {
  for (std::atomic<int>* counter : {&open_, &in_bucket_[bucket_of(handle)]})
    counter->store(counter->load(std::memory_order_relaxed) + change, std::memory_order_relaxed);
}

void Requests::start(std::uint64_t handle, const void* variable, const OpenCall& call) {
  const std::uint64_t number = starts();
  const auto address = reinterpret_cast<std::uintptr_t>(variable);
  started_.emplace(std::pair(handle, number), Started{call, address});
  by_variable_.insert({handle, address, number});
  count(handle, 1);
  starts_.store(number + 1, std::memory_order_release);
}

std::optional<Requests::Entry> Requests::find(std::uint64_t handle, const void* variable,
                                              std::uint64_t starts) {
  const auto address = reinterpret_cast<std::uintptr_t>(variable);
  if (const auto after = by_variable_.lower_bound({handle, address, starts}); after != by_variable_.begin()) {
    const auto [own_handle, own_address, number] = *std::prev(after);
    if (own_handle == handle && own_address == address) return started_.find({handle, number});
  }
  const auto oldest = started_.lower_bound({handle, 0});
  if (oldest == started_.end() || oldest->first >= std::pair(handle, starts)) return std::nullopt;
  return oldest;
}

OpenCall Requests::complete(Entry entry) {
  const auto [handle, number] = entry->first;
  by_variable_.erase({handle, entry->second.variable, number});
  count(handle, -1);
  return std::move(started_.extract(entry).mapped().call);
}

bool Requests::abandon_started() {
  bool in_full = false;
  while (!started_.empty()) {
    const OpenCall call = complete(started_.begin());
    in_full = in_full || (call.is_logged && call.in_full());
  }
  return in_full;
}

void Requests::add_persistent(std::uint64_t handle, std::shared_ptr<PersistentRequest> request) {
  persistent_[handle] = std::move(request);
}

std::shared_ptr<PersistentRequest> Requests::persistent(std::uint64_t handle) const {
  const auto found = persistent_.find(handle);
  return found == persistent_.end() ? nullptr : found->second;
}

void Requests::remove_persistent(std::uint64_t handle, const PersistentRequest* only) {
  const auto found = persistent_.find(handle);
  if (found != persistent_.end() && (only == nullptr || found->second.get() == only))
    persistent_.erase(found);
}

}  // namespace a2av::capture
