#include "core/trace/device.hpp"

#include "core/trace/facts.hpp"

namespace a2av {

std::string device_of(const Trace& trace) {
  const auto found = trace.provenance.find(device_fact);
  return found == trace.provenance.end() ? "" : found->second;
}

MemoryKind memory_of(const Trace& trace) {
  return device_of(trace) == cuda_device ? MemoryKind::cuda : MemoryKind::host;
}

bool has_device_traffic(const Trace& trace) {
  return std::ranges::any_of(trace.calls, [](const Call& call) { return call.form.on_device; }) ||
         (trace.rest && (std::ranges::any_of(trace.rest->messages, &RestMessages::on_device) ||
                         std::ranges::any_of(trace.rest->collectives, &RestCollective::on_device)));
}

void move_buffers(Trace& trace, MemoryKind memory) {
  const bool on_device = memory == MemoryKind::cuda;
  const bool had_device = trace.provenance.erase(device_fact) > 0;
  if (on_device) trace.provenance[device_fact] = cuda_device;
  if (on_device && has_device_traffic(trace)) return;
  for (Call& call : trace.calls) call.form.on_device = on_device;
  if (auto& timeline = trace.timings.timeline; timeline && on_device) {
    change_steps(*timeline, [](Step& step) { step.kind.on_device = step.is_message(); });
  } else if (timeline && had_device) {
    change_steps(*timeline, [](Step& step) { step.kind.on_device = false; });
  }
  if (!trace.rest) return;
  for (RestMessages& messages : trace.rest->messages) messages.on_device = on_device;
  for (RestCollective& collective : trace.rest->collectives) collective.on_device = false;
}

}  // namespace a2av
