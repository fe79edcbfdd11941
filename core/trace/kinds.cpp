#include "core/trace/kinds.hpp"

#include <algorithm>

#include "core/trace/facts.hpp"

namespace a2av {

std::vector<CallKind> kinds_of(const Trace& trace) {
  const bool of_phases = trace.provenance.contains(std::string(phases_fact));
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
      kinds.push_back({call.pattern, call.form, first_side, {}, of_phases});
    }
    kinds[*kind].form.on_device |= call.form.on_device;
    kinds[*kind].calls.push_back(id);
  }
  return kinds;
}

std::string kind_name(const CallKind& kind) {
  if (kind.is_phase) return "point-to-point";
  return form_name(kind.form) + (kind.first_side == 0 ? "" : " inter");
}

}  // namespace a2av
