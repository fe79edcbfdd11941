#include "core/trace/file/trace_file.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/trace/file/section_coder.hpp"
#include "core/trace/file/sections.hpp"
#include "core/trace/file/shipped.hpp"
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

template <void (*Code)(SectionCoder&, Trace&)>
std::string encode_with(const Trace& trace) {
  SectionCoder coder;
  Code(coder, const_cast<Trace&>(trace));
  return coder.writer().take();
}

template <void (*Code)(SectionCoder&, Trace&)>
void decode_with(std::string_view bytes, Trace& trace) {
  SectionCoder coder(bytes);
  Code(coder, trace);
}

struct SectionKind {
  std::string_view tag;
  bool required;  ///< a reader that does not know it must refuse the file
  bool timings;
  void (*encode)(const Trace&, SectionWriter&);  ///< an empty section is left out
  void (*decode)(std::string_view, Trace&);
};

template <void (*Code)(SectionCoder&, Trace&)>
constexpr SectionKind coded(std::string_view tag, bool required, bool timings) {
  return {tag, required, timings, at_once<encode_with<Code>>, decode_with<Code>};
}

constexpr auto section_kinds = std::to_array<SectionKind>({
    {"META", true, false, at_once<encode_metadata>, decode_metadata},
    coded<code_patterns>("PATT", true, false),
    coded<code_calls>("CALL", true, false),
    coded<code_orders>("ORDR", true, false),
    {"TIME", false, true, stream_timings, decode_timings},
    coded<code_page_faults>("FALT", false, true),
    {"FCNT", false, true, at_once<encode_faults_counted>, decode_faults_counted},
    coded<code_states>("STAT", false, true),
    coded<code_flights>("FLIT", false, true),
    coded<code_layouts>("LAYT", false, false),
    coded<code_rest>("REST", false, false),
    coded<code_timeline>("LINE", false, true),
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
  if (is_shipped(path)) return read_stored_trace(trace_file_for(path), load);
  if (!path_exists(path) && path.find_first_of("./") == std::string::npos && path != "-")
    fail("there is no file {}, and no shipped trace of that name. The applications are {}", path,
         shipped_applications());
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
