#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// The outer layer of a .a2av file: a header, a directory and checksummed zstd sections (docs/formats.md).

struct ZSTD_CCtx_s;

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

/// Compresses a section as it is made, so that it never lies in memory whole.
class SectionWriter {
 public:
  SectionWriter(std::string_view tag, bool required) : section_{std::string(tag), required, 0, {}} {}
  SectionWriter(const SectionWriter&) = delete;
  SectionWriter& operator=(const SectionWriter&) = delete;
  ~SectionWriter();

  /// Exactly that many bytes must follow.
  void begin(std::uint64_t raw_size);
  void write(std::string_view bytes);
  StoredSection take() { return std::move(section_); }

 private:
  StoredSection section_;
  std::uint64_t written_ = 0;
  ZSTD_CCtx_s* context_ = nullptr;
};

StoredSection compress_section(std::string_view tag, bool required, std::string_view raw);
std::string decompress_section(const StoredSection& section);

/// All of the file that comes before the sections.
std::string pack_head(const Container& container);
std::string pack(const Container& container);
/// Checks the magic number and the version, and returns the flags. `name` is for messages.
std::uint32_t unpack_preamble(std::string_view file, std::string_view name);
/// Checks every byte against its checksum.
Container unpack(std::string_view file, std::string_view name);

}  // namespace a2av
