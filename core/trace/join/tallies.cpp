#include "core/trace/join/tallies.hpp"

namespace a2av {
namespace {

std::string alltoall_name() { return function_name({Collective::alltoall}); }

}  // namespace

void Tallies::add(const RankLog& log, std::span<const Id> channels) {
  std::vector<TalliedCall> calls = log.tallied;
  for (TalliedCall& call : calls) {
    call.channel = channels[call.channel];
    if (call.channel >= shortest_ns_.size()) shortest_ns_.resize(call.channel + 1);
    std::int64_t& shortest = shortest_ns_[call.channel].try_emplace(call.sequence, INT64_MAX).first->second;
    shortest = std::min(shortest, call.duration_ns);
  }
  for (const auto& [function, tally] : log.tallies) {
    if (tally.time_ns < longest_[function].time_ns) continue;
    longest_[function] = {function, tally.calls, tally.time_ns};
    if (function == alltoall_name()) calls_of_longest_.swap(calls);
  }
}

std::vector<Tally> Tallies::longest() const {
  std::vector<Tally> tallies;
  for (const auto& [function, tally] : longest_) {
    tallies.push_back(tally);
    if (function != alltoall_name() || calls_of_longest_.empty()) continue;
    std::int64_t wait_ns = 0;
    for (const TalliedCall& call : calls_of_longest_)
      wait_ns =
          std::min(tally.time_ns, wait_ns + call.duration_ns - shortest_ns_[call.channel].at(call.sequence));
    tallies.back().wait_ns = wait_ns;
  }
  return tallies;
}

}  // namespace a2av
