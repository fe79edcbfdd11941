#include "core/base/bytes.hpp"
#include "core/base/machine.hpp"
#include "core/trace/file/sections.hpp"

namespace a2av {
namespace {

template <class T>
void size_from(ByteReader& reader, std::vector<T>& list) {
  const std::uint32_t length = reader.length();
  require_memory(static_cast<double>(length) * sizeof(T), "the trace");
  list.resize(length);
}

constexpr std::uint32_t device_bit = 64;

std::uint32_t function_code(RestFunction function, bool on_device) {
  return static_cast<std::uint32_t>(function) + (on_device ? device_bit : 0);
}

/// Messages or a collective: a function, two ranks or ids, a count and the bytes.
template <class T>
T read_traffic(ByteReader& reader, std::uint64_t first_limit) {
  const std::uint32_t code = reader.below(2 * device_bit);
  if (code % device_bit >= rest_functions) fail("the rest has the unknown function {}", code);
  return {static_cast<RestFunction>(code % device_bit),
          reader.below(first_limit),
          reader.below(max_ranks),
          reader.varint(),
          reader.varint(),
          code >= device_bit};
}

}  // namespace

std::string encode_rest(const Trace& trace) {
  if (!trace.rest) return {};
  const Rest& rest = *trace.rest;
  ByteWriter writer;
  const auto put = [&](auto... numbers) { (writer.varint(static_cast<std::uint64_t>(numbers)), ...); };
  put((rest.whole ? 1 : 0) + (rest.stands_in ? 2 : 0), rest.messages.size());
  for (const auto& [function, src, dst, messages, bytes, on_device] : rest.messages)
    put(function_code(function, on_device), src, dst, messages, bytes);
  put(rest.groups.size());
  for (const Group& group : rest.groups) {
    put(group.size());
    for (const Rank rank : group) put(rank);
  }
  put(rest.collectives.size());
  for (const auto& [function, group, root, calls, bytes, on_device] : rest.collectives)
    put(function_code(function, on_device), group, root, calls, bytes);
  put(rest.times.size());
  for (const RestTimes& times : rest.times) {
    for (const auto& [calls, time_ns] : times.classes) put(calls, time_ns);
  }
  if (std::ranges::any_of(rest.times,
                          [](const RestTimes& times) { return times.all_to_all_ns.has_value(); })) {
    for (const RestTimes& times : rest.times)
      put(times.all_to_all_ns.value_or(-1) + 1, times.one_sided_bytes, times.management_calls);
  }
  return writer.take();
}

void decode_rest(std::string_view bytes, Trace& trace) {
  ByteReader reader(bytes);
  Rest& rest = trace.rest.emplace();
  const std::uint64_t flags = reader.varint();
  rest.whole = (flags & 1) != 0;
  rest.stands_in = (flags & 2) != 0;
  size_from(reader, rest.messages);
  for (RestMessages& each : rest.messages) each = read_traffic<RestMessages>(reader, max_ranks);
  size_from(reader, rest.groups);
  for (Group& group : rest.groups) {
    size_from(reader, group);
    for (Rank& rank : group) rank = reader.below(max_ranks);
  }
  size_from(reader, rest.collectives);
  for (RestCollective& each : rest.collectives) each = read_traffic<RestCollective>(reader, no_id);
  size_from(reader, rest.times);
  for (RestTimes& times : rest.times) {
    for (RestTime& time : times.classes) time = {reader.varint(), static_cast<std::int64_t>(reader.varint())};
  }
  if (reader.done()) return;
  for (RestTimes& times : rest.times) {
    if (const std::uint64_t code = reader.varint(); code > 0)
      times.all_to_all_ns = static_cast<std::int64_t>(code - 1);
    times.one_sided_bytes = reader.varint();
    times.management_calls = reader.varint();
  }
}

}  // namespace a2av
