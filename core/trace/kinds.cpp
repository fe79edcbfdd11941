#include "core/trace/kinds.hpp"

#include <algorithm>

#include "core/trace/rest_patterns.hpp"

namespace a2av {

std::vector<CallKind> kinds_of(const Trace& trace) {
  std::vector<CallKind> kinds;
  std::vector<std::vector<Id>> of_pattern(trace.patterns.size());
  for (Id id = 0; id < trace.calls.size(); ++id) {
    const Call& call = trace.calls[id];
    const Rank first_side = trace.communicators[call.communicator].first_side;
    std::vector<Id>& known = of_pattern[call.pattern];
    auto kind = std::ranges::find_if(known, [&](Id k) {
      return on_host(kinds[k].form) == on_host(call.form) && kinds[k].first_side == first_side;
    });
    if (kind == known.end()) {
      kind = known.insert(kind, static_cast<Id>(kinds.size()));
      kinds.push_back({call.pattern, call.form, first_side, {}, traffic_name(trace, call)});
    }
    kinds[*kind].form.on_device |= call.form.on_device;
    kinds[*kind].calls.push_back(id);
  }
  return kinds;
}

std::string kind_name(const CallKind& kind) {
  if (!kind.traffic.empty()) return kind.traffic;
  return form_name(kind.form) + (kind.first_side == 0 ? "" : " inter");
}

}  // namespace a2av
