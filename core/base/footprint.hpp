#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "core/base/datatype.hpp"

namespace a2av {

/// The bytes that a call names in one of its buffers. They are numbered through its messages in turn.
class Footprint {
 public:
  /// `type` is null for contiguous bytes. Addresses are numbers, since a datatype may start from any, even 0.
  void add(std::uintptr_t address, Bytes bytes, std::shared_ptr<const Datatype> type = nullptr) {
    bytes_ += bytes;
    if (bytes == 0) return;
    if (!type && !pieces_.empty() && !pieces_.back().type &&
        pieces_.back().address + pieces_.back().bytes == address) {
      pieces_.back().bytes += bytes;
    } else {
      pieces_.push_back({address, bytes, std::move(type)});
    }
  }

  void clear() {
    pieces_.clear();
    bytes_ = 0;
  }

  [[nodiscard]] Bytes bytes() const { return bytes_; }

  /// Calls `visit(first byte, count)` for each contiguous run of the bytes `from` up to `to`.
  template <class Visit>
  void for_each_run(Bytes from, Bytes to, Visit visit) const {
    Bytes at = 0;
    for (auto piece = pieces_.begin(); piece != pieces_.end() && at < to; at += piece++->bytes) {
      if (at + piece->bytes <= from) continue;
      const Bytes first = std::max(from, at) - at;
      const Bytes end = std::min(to - at, piece->bytes);
      const auto run = [&](std::int64_t offset, Bytes bytes) {
        visit(reinterpret_cast<std::byte*>(piece->address + offset), bytes);  // NOLINT(*-int-to-ptr)
      };
      if (piece->type) {
        piece->type->for_each_run(first, end, run);
      } else {
        run(static_cast<std::int64_t>(first), end - first);
      }
    }
  }

  /// Null if there is none.
  [[nodiscard]] std::byte* first_byte() const {
    std::byte* first = nullptr;
    for_each_run(0, 1, [&](std::byte* run, Bytes /*bytes*/) { first = run; });
    return first;
  }

 private:
  struct Piece {
    std::uintptr_t address = 0;
    Bytes bytes = 0;
    std::shared_ptr<const Datatype> type;
  };

  std::vector<Piece> pieces_;
  Bytes bytes_ = 0;
};

}  // namespace a2av
