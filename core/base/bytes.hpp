#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "core/base/error.hpp"
#include "core/base/varint.hpp"

namespace a2av {

class ByteWriter {
 public:
  void varint(std::uint64_t value) {
    std::array<char, max_varint_bytes> buffer{};
    bytes_.append(buffer.data(), static_cast<std::size_t>(put_varint(buffer.data(), value) - buffer.data()));
  }
  void fixed(std::uint64_t value, int width) {
    std::array<char, 8> buffer{};
    put_little_endian(buffer.data(), value, width);
    bytes_.append(buffer.data(), static_cast<std::size_t>(width));
  }
  void raw(std::string_view bytes) { bytes_ += bytes; }
  void text(std::string_view bytes) {
    varint(bytes.size());
    raw(bytes);
  }

  [[nodiscard]] const std::string& bytes() const { return bytes_; }
  std::string take() { return std::move(bytes_); }

 private:
  std::string bytes_;
};

/// Reads what a ByteWriter wrote, and throws an Error instead of reading past the end.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  std::uint64_t varint() {
    std::uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const auto byte = static_cast<unsigned char>(raw(1)[0]);
      value |= std::uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) return value;
    }
    fail("a number is too long");
  }
  std::uint32_t below(std::uint64_t limit) {
    const std::uint64_t value = varint();
    if (value >= limit || value > UINT32_MAX) fail("a number is out of range");
    return static_cast<std::uint32_t>(value);
  }
  /// The length of a list whose entries take at least a byte each, so it is safe to allocate.
  std::uint32_t length() { return below(rest_.size()); }
  std::uint64_t fixed(int width) {
    std::uint64_t value = 0;
    int shift = 0;
    for (const char byte : raw(static_cast<std::size_t>(width))) {
      value |= std::uint64_t{static_cast<unsigned char>(byte)} << shift;
      shift += 8;
    }
    return value;
  }
  std::string_view raw(std::size_t size) {
    if (size > rest_.size()) fail("the data ends early");
    const std::string_view bytes(rest_.data(), size);
    rest_.remove_prefix(size);
    return bytes;
  }
  std::string_view text() { return raw(varint()); }

  [[nodiscard]] std::string_view rest() const { return rest_; }
  [[nodiscard]] bool done() const { return rest_.empty(); }

 private:
  std::string_view rest_;
};

}  // namespace a2av
