#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// The outer layer of a .a2av file: a header, a directory and checksummed zstd sections (docs/formats.md).

namespace a2av {

inline constexpr std::string_view trace_magic =
    "\x89"
    "A2AV\r\n\x1a";
inline constexpr std::uint32_t trace_format_version = 1;
/// The magic number, the version and the flags.
inline constexpr std::size_t trace_preamble_bytes = 16;

struct StoredSection {
  std::string tag;  ///< four characters
  bool required = false;
  std::uint64_t raw_size = 0;
  std::string compressed;
};

struct Container {
  std::uint32_t flags = 0;
  std::vector<StoredSection> sections;
};

StoredSection compress_section(std::string_view tag, bool required, std::string_view raw);
std::string decompress_section(const StoredSection& section);

std::string pack(const Container& container);
/// Checks the magic number and the version, and returns the flags. `name` is for messages.
std::uint32_t unpack_preamble(std::string_view file, std::string_view name);
/// Checks every byte against its checksum.
Container unpack(std::string_view file, std::string_view name);

}  // namespace a2av
