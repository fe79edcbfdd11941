#include "capture/log/requests.hpp"

namespace a2av::capture {

void Requests::start(std::uint64_t handle, const void* variable, const OpenCall& call) {
  started_.emplace(handle, Started{call, variable});
}

std::optional<Requests::Claim> Requests::claim(std::uint64_t handle, const void* variable) {
  std::optional<Claim> best;
  for (auto [entry, end] = started_.equal_range(handle); entry != end; ++entry) {
    if (entry->second.claimed) continue;
    if (!best || entry->second.variable == variable) best = entry;
    if (entry->second.variable == variable) break;
  }
  if (best) (*best)->second.claimed = true;
  return best;
}

OpenCall Requests::complete(Claim claim) { return started_.extract(claim).mapped().call; }

bool Requests::abandon_started() {
  bool in_full = false;
  for (const auto& [handle, started] : started_) in_full = in_full || started.call.in_full;
  started_.clear();
  return in_full;
}

OpenCall* Requests::persistent(std::uint64_t handle) {
  const auto found = persistent_.find(handle);
  return found == persistent_.end() ? nullptr : &found->second;
}

const SummedRequest* Requests::summed(std::uint64_t handle) const {
  const auto found = summed_.find(handle);
  return found == summed_.end() ? nullptr : &found->second;
}

void Requests::remove_persistent(std::uint64_t handle) {
  persistent_.erase(handle);
  summed_.erase(handle);
}

}  // namespace a2av::capture
