#include "core/trace/file/container.hpp"

#include <xxhash.h>
#include <zstd.h>

#include "core/base/bytes.hpp"
#include "core/base/machine.hpp"
#include "core/base/units.hpp"

namespace a2av {
namespace {

constexpr std::size_t entry_bytes = 32;
constexpr std::uint64_t max_sections = 1024;
constexpr std::uint64_t max_section_bytes = std::uint64_t{32} << 30;

std::uint64_t checksum(std::string_view bytes) { return XXH64(bytes.data(), bytes.size(), 0); }

void check_section_size(std::uint64_t size) {
  if (size > max_section_bytes) {
    fail("a section of {} is past the limit of {}", format_bytes(static_cast<double>(size)),
         format_bytes(max_section_bytes));
  }
}

[[noreturn]] void fail_cut_off(std::string_view name, std::size_t size) {
  fail("{} is cut off after {}; copy it again", name, count_of(size, "byte"));
}

[[noreturn]] void fail_damaged(std::string_view name, std::string_view cause) {
  fail("{} is damaged: {}; copy it again", name, cause);
}

}  // namespace

SectionWriter::~SectionWriter() { ZSTD_freeCCtx(context_); }

void SectionWriter::begin(std::uint64_t raw_size) {
  check_section_size(raw_size);
  section_.raw_size = raw_size;
  section_.compressed.reserve(ZSTD_compressBound(raw_size));  // pages that are never written cost nothing
  context_ = ZSTD_createCCtx();
  if (context_ == nullptr) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(context_, ZSTD_c_compressionLevel, raw_size < (8U << 20) ? 9 : 3);
  ZSTD_CCtx_setPledgedSrcSize(context_, raw_size);
}

void SectionWriter::write(std::string_view bytes) {
  written_ += bytes.size();
  const bool last = written_ == section_.raw_size;
  std::string block(ZSTD_CStreamOutSize(), '\0');
  ZSTD_inBuffer input{bytes.data(), bytes.size(), 0};
  for (bool more = true; more;) {
    ZSTD_outBuffer output{block.data(), block.size(), 0};
    const std::size_t left =
        ZSTD_compressStream2(context_, &output, &input, last ? ZSTD_e_end : ZSTD_e_continue);
    if (ZSTD_isError(left) != 0) fail("cannot compress the trace: {}", ZSTD_getErrorName(left));
    section_.compressed.append(block.data(), output.pos);
    more = last ? left > 0 : input.pos < input.size;
  }
}

StoredSection compress_section(std::string_view tag, bool required, std::string_view raw) {
  SectionWriter writer(tag, required);
  writer.begin(raw.size());
  writer.write(raw);
  return writer.take();
}

std::string decompress_section(const StoredSection& section) {
  const std::string& stored = section.compressed;
  check_section_size(section.raw_size);
  // A zstd block takes at least 4 bytes and gives at most 128 KiB.
  if (section.raw_size / (ZSTD_BLOCKSIZE_MAX / 4) > stored.size()) fail("a section's size is impossible");
  require_memory(2 * static_cast<double>(section.raw_size), "the trace");
  std::string raw(section.raw_size, '\0');
  if (ZSTD_decompress(raw.data(), raw.size(), stored.data(), stored.size()) != raw.size()) {
    fail("a section does not decompress");
  }
  return raw;
}

std::string pack_head(const Container& container) {
  ByteWriter file;
  file.raw(trace_magic);
  file.fixed(trace_format_version, 4);
  file.fixed(container.flags, 4);
  file.fixed(container.sections.size(), 4);
  for (const StoredSection& section : container.sections) {
    file.raw(section.tag);
    file.fixed(section.required ? 1 : 0, 4);
    file.fixed(section.compressed.size(), 8);
    file.fixed(section.raw_size, 8);
    file.fixed(checksum(section.compressed), 8);
  }
  file.fixed(checksum(file.bytes()), 8);
  return file.take();
}

std::string pack(const Container& container) {
  std::string file = pack_head(container);
  for (const StoredSection& section : container.sections) file += section.compressed;
  return file;
}

std::uint32_t unpack_preamble(std::string_view file, std::string_view name) {
  if (file.empty()) fail("{} is empty, not an a2av trace", name);
  if (!trace_magic.starts_with(file.substr(0, trace_magic.size()))) {
    fail("{} is not an a2av trace; `a2av import` makes one from tables and logs", name);
  }
  if (file.size() < trace_preamble_bytes) fail_cut_off(name, file.size());
  ByteReader reader(file.substr(trace_magic.size()));
  const std::uint64_t version = reader.fixed(4);
  if (version == 0) fail_damaged(name, "its format version is 0");
  if (version > trace_format_version) {
    fail("{} has format version {}, newer than the {} that this a2av reads; use a newer a2av", name, version,
         trace_format_version);
  }
  return static_cast<std::uint32_t>(reader.fixed(4));
}

Container unpack(std::string_view file, std::string_view name) {
  Container container{unpack_preamble(file, name), {}};
  ByteReader body(file.substr(trace_preamble_bytes));
  const auto take = [&](std::uint64_t size) {
    if (size > body.rest().size()) fail_cut_off(name, file.size());
    return body.raw(size);
  };
  const std::uint64_t count = ByteReader(take(4)).fixed(4);
  if (count > max_sections) fail_damaged(name, "its directory is too long");
  ByteReader directory(take(count * entry_bytes));
  const std::string_view head = file.substr(0, file.size() - body.rest().size());
  if (ByteReader(take(8)).fixed(8) != checksum(head)) fail_damaged(name, "its directory fails its checksum");

  while (!directory.done()) {
    StoredSection& section = container.sections.emplace_back();
    section.tag = directory.raw(4);
    section.required = (directory.fixed(4) & 1) != 0;
    section.compressed = take(directory.fixed(8));
    section.raw_size = directory.fixed(8);
    if (directory.fixed(8) != checksum(section.compressed))
      fail_damaged(name, "a section fails its checksum");
  }
  if (!body.done()) fail_damaged(name, "there are bytes after its last section");
  return container;
}

}  // namespace a2av
