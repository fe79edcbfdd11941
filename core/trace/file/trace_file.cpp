#include "core/trace/file/trace_file.hpp"

#include <algorithm>
#include <array>

#include <utility>

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/trace/file/container.hpp"
#include "core/trace/file/sections.hpp"
#include "core/trace/rest_patterns.hpp"
#include "core/trace/validate.hpp"

namespace a2av {
namespace {

constexpr std::uint32_t threads_flag = 1;

template <std::string (*Encode)(const Trace&)>
void at_once(const Trace& trace, SectionWriter& section) {
  const std::string raw = Encode(trace);
  if (raw.empty()) return;
  section.begin(raw.size());
  section.write(raw);
}

struct SectionKind {
  std::string_view tag;
  bool required;  ///< a reader that does not know it must refuse the file
  bool timings;
  void (*encode)(const Trace&, SectionWriter&);  ///< an empty section is left out
  void (*decode)(std::string_view, Trace&);
};

constexpr auto section_kinds = std::to_array<SectionKind>({
    {"META", true, false, at_once<encode_metadata>, decode_metadata},
    {"PATT", true, false, at_once<encode_patterns>, decode_patterns},
    {"CALL", true, false, at_once<encode_calls>, decode_calls},
    {"ORDR", true, false, at_once<encode_orders>, decode_orders},
    {"TIME", false, true, stream_timings, decode_timings},
    {"FALT", false, true, at_once<encode_page_faults>, decode_page_faults},
    {"FCNT", false, true, at_once<encode_faults_counted>, decode_faults_counted},
    {"STAT", false, true, at_once<encode_states>, decode_states},
    {"FLIT", false, true, at_once<encode_flights>, decode_flights},
    {"LAYT", false, false, at_once<encode_layouts>, decode_layouts},
    {"REST", false, false, at_once<encode_rest>, decode_rest},
    {"LINE", false, true, at_once<encode_timeline>, decode_timeline},
});

Container container_of(const Trace& trace) {
  validate(trace);
  Container container{has_overlapping_blocking_calls(trace) ? threads_flag : 0, {}};
  for (const SectionKind& kind : section_kinds) {
    SectionWriter writer(kind.tag, kind.required);
    kind.encode(trace, writer);
    if (StoredSection section = writer.take(); section.raw_size > 0)
      container.sections.push_back(std::move(section));
  }
  return container;
}

}  // namespace

std::string encode_trace(const Trace& trace) { return pack(container_of(trace)); }

Trace decode_trace(std::string_view file, std::string_view name, Load load) {
  const Container container = unpack(file, name);
  for (const StoredSection& section : container.sections) {
    if (section.required &&
        std::ranges::find(section_kinds, section.tag, &SectionKind::tag) == section_kinds.end()) {
      fail("{} has a section {} that this a2av does not know; use a newer a2av", name, excerpt(section.tag));
    }
  }
  Trace trace;
  try {
    for (const SectionKind& kind : section_kinds) {
      const auto section = std::ranges::find(container.sections, kind.tag, &StoredSection::tag);
      if (section == container.sections.end() || (kind.timings && load == Load::without_timings)) continue;
      kind.decode(decompress_section(*section), trace);
    }
    validate(trace);
  } catch (const Error& error) {
    fail("cannot load {}: {}", name, error.what());
  }
  return trace;
}

void write_trace(const Trace& trace, const std::string& path) {
  const Container container = container_of(trace);
  write_file(path, [&](Output& output) {
    output.write(pack_head(container));
    for (const StoredSection& section : container.sections) output.write(section.compressed);
  });
}

Trace read_stored_trace(const std::string& path, Load load) {
  if (is_folder(path)) fail("{} is a folder, not a trace; `a2av import` joins a folder of logs", path);
  // A large file of another kind is refused before more of it is read.
  bool first = true;
  const auto inspect = [&](std::string_view block) {
    if (std::exchange(first, false)) unpack_preamble(block, path);
  };
  return decode_trace(read_file(path, SIZE_MAX, inspect), path, load);
}

Trace read_trace(const std::string& path, Load load) {
  Trace trace = read_stored_trace(path, load);
  if (trace.calls.empty()) trace = stand_in_for(trace);
  return trace;
}

bool trace_needs_threads(const std::string& path) {
  return is_regular_file(path) &&
         (unpack_preamble(read_file(path, trace_preamble_bytes), path) & threads_flag) != 0;
}

}  // namespace a2av
