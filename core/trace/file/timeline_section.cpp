#include "core/base/bytes.hpp"
#include "core/base/machine.hpp"
#include "core/trace/file/sections.hpp"
#include "core/trace/validate.hpp"

namespace a2av {

std::string encode_timeline(const Trace& trace) {
  if (!trace.timings.timeline) return {};
  const Timeline& timeline = *trace.timings.timeline;
  ByteWriter writer;
  const auto put = [&](auto... numbers) { (writer.varint(static_cast<std::uint64_t>(numbers)), ...); };
  put(timeline.run_ns, timeline.calls, timeline.communicators.size());
  for (const Group& group : timeline.communicators) {
    put(group.size());
    for (const Rank rank : group) put(rank);
  }
  put(timeline.excerpts.size());
  for (const Excerpt& excerpt : timeline.excerpts) {
    put(excerpt.begin_ns, excerpt.end_ns);
    for (const std::string& steps : excerpt.steps) writer.text(steps);
  }
  return writer.take();
}

void decode_timeline(std::string_view bytes, Trace& trace) {
  ByteReader reader(bytes);
  const auto time = [&] {
    return static_cast<std::int64_t>(std::min<std::uint64_t>(reader.varint(), max_time_ns));
  };
  Timeline& timeline = trace.timings.timeline.emplace();
  timeline.run_ns = time();
  timeline.calls = reader.varint();
  require_memory(static_cast<double>(bytes.size()), "the trace");
  for (std::uint32_t left = reader.length(); left > 0; --left) {
    for (Rank& rank : timeline.communicators.emplace_back(reader.length())) rank = reader.below(max_ranks);
  }
  for (std::uint32_t left = reader.length(); left > 0; --left) {
    Excerpt& excerpt = timeline.excerpts.emplace_back();
    excerpt.begin_ns = time();
    excerpt.end_ns = time();
    for (Rank rank = 0; rank < trace.ranks; ++rank) excerpt.steps.emplace_back(reader.text());
  }
}

}  // namespace a2av
