#include "core/trace/stand_ins.hpp"

namespace a2av {
namespace {

struct Alike {
  std::vector<Id> timed;
  std::vector<Id> untimed;
};

/// First calls are always kept, and are often slow. So only those that were drawn later stand in, each as
/// often as the others.
void share_out(const Alike& calls, std::vector<Id>& stand_ins) {
  if (calls.timed.empty() || calls.untimed.empty()) return;
  const std::span drawn(
      std::min(std::ranges::lower_bound(calls.timed, calls.untimed[0]), calls.timed.end() - 1),
      calls.timed.end());
  for (std::size_t nth = 0; const Id call : calls.untimed)
    stand_ins[call] = drawn[nth++ * drawn.size() / calls.untimed.size()];
}

}  // namespace

StandIns::StandIns(const Trace& trace) {
  const std::vector<CallTiming>& timings = trace.timings.calls;
  if (!trace.timings.timestamps || std::ranges::all_of(timings, &CallTiming::any)) return;
  of_call_ = whole_group(static_cast<Id>(timings.size()));
  std::map<std::pair<Id, Id>, Alike> by_pattern;
  std::vector<Alike> by_group(trace.groups.size());
  for (Id id = 0; const Call& call : trace.calls) {
    for (Alike* alike :
         {&by_pattern[{call.pattern, call.site}], &by_group[trace.patterns[call.pattern].group]})
      (timings[id].any() ? alike->timed : alike->untimed).push_back(id);
    ++id;
  }
  for (const Alike& alike : by_group) share_out(alike, of_call_);
  for (const auto& [key, alike] : by_pattern) share_out(alike, of_call_);
}

}  // namespace a2av
