#pragma once

#include "core/base/bytes.hpp"
#include "core/base/ids.hpp"
#include "core/base/machine.hpp"

namespace a2av {

/// A section that is being written or read. So one function lists its numbers for both. That function may
/// change the trace only while `reading`.
class SectionCoder {
 public:
  SectionCoder() = default;
  explicit SectionCoder(std::string_view bytes) : reading_(true), reader_(bytes) {}

  [[nodiscard]] bool reading() const { return reading_; }
  ByteReader& reader() { return reader_; }
  ByteWriter& writer() { return writer_; }

  /// Of 64 bits, with or without a sign.
  template <class T>
  void number(T& value) {
    if (!reading_) return writer_.varint(static_cast<std::uint64_t>(value));
    value = static_cast<T>(reader_.varint());
  }
  void text(std::string& value) {
    if (!reading_) return writer_.text(value);
    value = reader_.text();
  }
  /// It is stored as its distance from `base`, which reading checks against `limit`.
  void below(std::uint32_t& value, std::uint64_t limit, std::uint32_t base = 0) {
    if (!reading_) return writer_.varint(value - base);
    value = base + reader_.below(limit);
  }
  /// One of `count` things, or `no_id`. It is stored one higher, so that `no_id` is 0.
  void optional(Id& id, std::uint64_t count = no_id - 1) { below(id, count + 1, no_id); }

  /// Only the length. The caller goes through the entries.
  template <class T>
  std::vector<T>& list(std::vector<T>& entries) {
    if (reading_) {
      const std::uint32_t length = reader_.length();
      require_memory(static_cast<double>(length) * sizeof(T), "the trace");
      entries.resize(length);
    } else {
      writer_.varint(entries.size());
    }
    return entries;
  }

  void groups(std::vector<Group>& all) {
    for (Group& group : list(all)) {
      for (Rank& rank : list(group)) below(rank, max_ranks);
    }
  }

 private:
  bool reading_ = false;
  ByteReader reader_{std::string_view()};
  ByteWriter writer_;
};

}  // namespace a2av
