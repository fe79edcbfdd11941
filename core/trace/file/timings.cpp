// Each time is stored as its difference from a neighbour's. The differences are split into eight planes,
// one per byte, so that zstd sees the noisy low bytes apart from the nearly constant high ones.

#include <algorithm>
#include <numeric>

#include "core/base/bytes.hpp"
#include "core/trace/file/sections.hpp"

namespace a2av {
namespace {

constexpr std::size_t planes = 8;

/// Unsigned, so that a damaged file wraps around and is then refused by `validate`.
struct Ticks {
  std::uint64_t enter = 0;
  std::uint64_t exit = 0;
};

/// On one time line, ranks leave a call together. Without one, they take about as long.
std::uint64_t expected_exit(bool timestamps, bool first, Ticks last, std::uint64_t enter) {
  if (first) return enter;
  return timestamps ? last.exit : enter + (last.exit - last.enter);
}

std::uint64_t expected_enter(bool timestamps, bool first, Ticks last) {
  if (!first) return last.enter;
  return timestamps ? last.exit : 0;
}

/// Calls `visit` with the code of the first `count` spans' entries, or of their exits.
template <class Visit>
void for_each_code(const Trace& trace, std::int64_t tick_ns, bool exits, std::size_t count, Visit visit) {
  const bool timestamps = trace.timings.timestamps;
  const auto in_ticks = [&](std::int64_t ns) {
    return static_cast<std::uint64_t>(tick_ns > 1 ? ns / tick_ns : ns);
  };
  Ticks last;
  for (Id call = 0; count > 0; ++call) {
    bool first = true;
    for (const Span& span : trace.spans_of(call).first(std::min(count, trace.spans_of(call).size()))) {
      const Ticks ticks{in_ticks(span.enter_ns), in_ticks(span.exit_ns)};
      visit(zigzag(
          static_cast<std::int64_t>(exits ? ticks.exit - expected_exit(timestamps, first, last, ticks.enter)
                                          : ticks.enter - expected_enter(timestamps, first, last))));
      last = ticks;
      first = false;
      --count;
    }
  }
}

void stream_planes(const Trace& trace, std::int64_t tick_ns, bool exits, SectionWriter& section) {
  std::string plane(trace.timings.spans.size(), '\0');
  // From `end` on, the codes fit the planes so far.
  for (std::size_t byte = 0, end = plane.size(); byte < planes; ++byte) {
    std::fill(plane.begin() + static_cast<std::ptrdiff_t>(end), plane.end(), '\0');
    char* at = plane.data();
    char* last_wide = at;
    for_each_code(trace, tick_ns, exits, end, [&](std::uint64_t code) {
      *at++ = static_cast<char>(code >> 8 * byte);
      if (code >> 8 * byte > 0xFF) last_wide = at;
    });
    end = static_cast<std::size_t>(last_wide - plane.data());
    section.write(plane);
  }
}

}  // namespace

void stream_timings(const Trace& trace, SectionWriter& section) {
  if (!trace.timed()) return;
  const Timings& timings = trace.timings;
  std::int64_t tick_ns = 0;
  for (const Span& span : timings.spans) {
    tick_ns = std::gcd(tick_ns, std::gcd(span.enter_ns, span.exit_ns));
    if (tick_ns == 1) break;
  }
  tick_ns = std::max<std::int64_t>(tick_ns, 1);

  ByteWriter writer;
  writer.varint(timings.timestamps ? 1 : 0);
  writer.varint(static_cast<std::uint64_t>(tick_ns));
  for (const CallTiming& call : timings.calls)
    writer.varint((call.durations ? 1 : 0) | (call.arrivals ? 2 : 0));
  section.begin(writer.bytes().size() + 2 * planes * timings.spans.size());
  section.write(writer.bytes());
  if (timings.spans.empty()) return;
  for (const bool exits : {false, true}) stream_planes(trace, tick_ns, exits, section);
}

void decode_timings(std::string_view bytes, Trace& trace) {
  Timings& timings = trace.timings;
  ByteReader reader(bytes);
  timings.timestamps = reader.below(2) == 1;
  const std::uint64_t tick_ns = reader.varint();
  std::uint64_t count = 0;
  for (const Call& call : trace.calls) {
    const std::uint32_t known = reader.below(4);
    timings.calls.push_back({known == 0 ? 0 : count, (known & 1) != 0, (known & 2) != 0});
    if (known != 0) count += trace.group_of(call).size();
  }
  const std::string_view data = reader.raw(2 * planes * count);
  const auto get = [&](std::size_t start) {
    std::uint64_t code = 0;
    for (std::size_t plane = 0; plane < planes; ++plane) {
      code |= std::uint64_t{static_cast<unsigned char>(data[start + plane * count])} << (8 * plane);
    }
    return static_cast<std::uint64_t>(unzigzag(code));
  };

  timings.spans.reserve(count);
  Ticks last;
  for (Id call = 0; call < trace.calls.size(); ++call) {
    if (!timings.calls[call].any()) continue;
    for (std::size_t member = 0; member < trace.group_of(trace.calls[call]).size(); ++member) {
      const std::size_t at = timings.spans.size();
      const std::uint64_t enter = expected_enter(timings.timestamps, member == 0, last) + get(at);
      last = {enter, expected_exit(timings.timestamps, member == 0, last, enter) + get(at + planes * count)};
      timings.spans.push_back(
          {static_cast<std::int64_t>(last.enter * tick_ns), static_cast<std::int64_t>(last.exit * tick_ns)});
    }
  }
}

}  // namespace a2av
