#include "core/trace/file/section_coder.hpp"
#include "core/trace/file/sections.hpp"

namespace a2av {
namespace {

/// Messages or a collective: a function, two ranks or ids, a count and the bytes.
template <class T>
void code_traffic(SectionCoder& coder, T& traffic, std::uint64_t first_limit) {
  constexpr std::uint32_t device_bit = 64;
  auto& [function, first, second, count, bytes, on_device] = traffic;
  std::uint32_t code = static_cast<std::uint32_t>(function) + (on_device ? device_bit : 0);
  coder.below(code, 2 * device_bit);
  if (coder.reading()) {
    if (code % device_bit >= rest_functions) fail("the rest has the unknown function {}", code);
    function = static_cast<RestFunction>(code % device_bit);
    on_device = code >= device_bit;
  }
  coder.below(first, first_limit);
  coder.below(second, max_ranks);
  coder.number(count);
  coder.number(bytes);
}

}  // namespace

void code_rest(SectionCoder& coder, Trace& trace) {
  if (!coder.reading() && !trace.rest) return;
  Rest& rest = coder.reading() ? trace.rest.emplace() : *trace.rest;
  std::uint64_t flags = (rest.whole ? 1 : 0) + (rest.stands_in ? 2 : 0);
  coder.number(flags);
  if (coder.reading()) {
    rest.whole = (flags & 1) != 0;
    rest.stands_in = (flags & 2) != 0;
  }
  for (RestMessages& each : coder.list(rest.messages)) code_traffic(coder, each, max_ranks);
  coder.groups(rest.groups);
  for (RestCollective& each : coder.list(rest.collectives)) code_traffic(coder, each, no_id);
  for (RestTimes& times : coder.list(rest.times)) {
    for (RestTime& time : times.classes) {
      coder.number(time.calls);
      coder.number(time.time_ns);
    }
  }
  const auto has_more = [](const RestTimes& times) { return times.all_to_all_ns.has_value(); };
  if (coder.reading() ? coder.reader().done() : std::ranges::none_of(rest.times, has_more)) return;
  for (RestTimes& times : rest.times) {
    auto code = static_cast<std::uint64_t>(times.all_to_all_ns.value_or(-1) + 1);
    coder.number(code);
    if (coder.reading() && code > 0) times.all_to_all_ns = static_cast<std::int64_t>(code - 1);
    coder.number(times.one_sided_bytes);
    coder.number(times.management_calls);
  }
  if (coder.reading() ? coder.reader().done() : rest.functions.empty()) return;
  for (std::string& name : coder.list(rest.functions)) coder.text(name);
  for (RestTimes& times : rest.times) {
    if (coder.list(times.functions).size() != rest.functions.size()) fail("a rank has other functions");
    for (RestTime& time : times.functions) {
      coder.number(time.calls);
      coder.number(time.time_ns);
    }
  }
  for (OneSidedPair& pair : coder.list(rest.one_sided)) {
    coder.below(pair.origin, trace.ranks);
    coder.below(pair.target, trace.ranks);
    coder.number(pair.calls);
    coder.number(pair.bytes);
  }
}

}  // namespace a2av
