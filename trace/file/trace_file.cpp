#include "trace/file/trace_file.hpp"

#include <algorithm>
#include <array>

#include <utility>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "trace/file/container.hpp"
#include "trace/file/sections.hpp"
#include "trace/validate.hpp"

namespace a2av {
namespace {

constexpr std::uint32_t threads_flag = 1;

struct SectionKind {
  std::string_view tag;
  bool required;  ///< a reader that does not know it must refuse the file
  bool timings;
  std::string (*encode)(const Trace&);  ///< an empty section is left out
  void (*decode)(std::string_view, Trace&);
};

constexpr auto section_kinds = std::to_array<SectionKind>({
    {"META", true, false, encode_metadata, decode_metadata},
    {"PATT", true, false, encode_patterns, decode_patterns},
    {"CALL", true, false, encode_calls, decode_calls},
    {"ORDR", true, false, encode_orders, decode_orders},
    {"TIME", false, true, encode_timings, decode_timings},
    {"FALT", false, true, encode_page_faults, decode_page_faults},
});

}  // namespace

std::string encode_trace(const Trace& trace) {
  validate(trace);
  Container container{has_overlapping_blocking_calls(trace) ? threads_flag : 0, {}};
  for (const SectionKind& kind : section_kinds) {
    const std::string raw = kind.encode(trace);
    if (!raw.empty()) container.sections.push_back(compress_section(kind.tag, kind.required, raw));
  }
  return pack(container);
}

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

void write_trace(const Trace& trace, const std::string& path) { write_file(path, encode_trace(trace)); }

Trace read_trace(const std::string& path, Load load) {
  if (is_folder(path)) fail("{} is a folder, not a trace; `a2av import` joins a folder of logs", path);
  // A large file of another kind is refused before more of it is read.
  bool first = true;
  const auto inspect = [&](std::string_view block) {
    if (std::exchange(first, false)) unpack_preamble(block, path);
  };
  return decode_trace(read_file(path, SIZE_MAX, inspect), path, load);
}

bool trace_needs_threads(const std::string& path) {
  return is_regular_file(path) &&
         (unpack_preamble(read_file(path, trace_preamble_bytes), path) & threads_flag) != 0;
}

}  // namespace a2av
