#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "core/base/ids.hpp"

// Header-only and free of dependencies, because the capture library uses it too.

namespace a2av {

/// Offsets from `begin` up to, but without, `end`.
struct Reach {
  std::int64_t begin = 0;
  std::int64_t end = 0;

  [[nodiscard]] Bytes bytes() const { return static_cast<Bytes>(end - begin); }
  /// Of `count` copies, each `stride` bytes after the last.
  [[nodiscard]] Reach repeated(std::uint64_t count, std::int64_t stride) const {
    const std::int64_t last = static_cast<std::int64_t>(count - 1) * stride;
    return {begin + std::min<std::int64_t>(last, 0), end + std::max<std::int64_t>(last, 0)};
  }
  [[nodiscard]] Reach with(Reach other) const {
    return {std::min(begin, other.begin), std::max(end, other.end)};
  }
  bool operator==(const Reach&) const = default;
};

/// Where the bytes of a derived MPI datatype lie, in the order in which they are sent: some blocks, repeated
/// by nested loops. What the bytes stand for is left out.
struct Datatype {
  struct Block {
    std::int64_t offset = 0;
    Bytes bytes = 0;

    bool operator==(const Block&) const = default;
  };
  struct Loop {
    std::uint64_t count = 0;
    std::int64_t stride = 0;

    bool operator==(const Loop&) const = default;
  };

  static constexpr std::size_t max_blocks = 1 << 16;
  static constexpr std::size_t max_loops = 32;
  /// Of its size and its offsets. It is past any address, and leaves room to add them.
  static constexpr std::int64_t max_bytes = std::int64_t{1} << 58;

  std::vector<Block> blocks{};
  std::vector<Loop> loops{};  ///< innermost first
  std::int64_t extent = 0;    ///< from one element to the next

  bool operator==(const Datatype&) const = default;

  /// The other members may be used only if this holds.
  [[nodiscard]] bool within_limits() const {
    const auto magnitude = [](std::int64_t value) { return std::abs(static_cast<double>(value)); };
    double size = 0;
    double far = magnitude(extent);
    for (const Block& block : blocks) {
      if (block.bytes == 0) return false;
      size += static_cast<double>(block.bytes);
      far = std::max(far, magnitude(block.offset) + static_cast<double>(block.bytes));
    }
    for (const Loop& loop : loops) {
      size *= static_cast<double>(loop.count);
      far += static_cast<double>(loop.count) * magnitude(loop.stride);
    }
    return blocks.size() <= max_blocks && loops.size() <= max_loops && size > 0 &&
           std::max(size, far) < static_cast<double>(max_bytes);
  }

  [[nodiscard]] Bytes size() const {
    Bytes bytes = block_bytes();
    for (const Loop& loop : loops) bytes *= loop.count;
    return bytes;
  }

  /// Of one element.
  [[nodiscard]] Reach reach() const {
    Reach all{blocks[0].offset, blocks[0].offset};
    for (const auto [offset, bytes] : blocks)
      all = all.with({offset, offset + static_cast<std::int64_t>(bytes)});
    for (const Loop& loop : loops) all = all.repeated(loop.count, loop.stride);
    return all;
  }

  /// Calls `visit(offset, bytes)` for each contiguous run of a message's bytes `from` up to `to`.
  template <class Visit>
  void for_each_run(Bytes from, Bytes to, Visit visit) const {
    const Bytes per_pass = block_bytes();
    for (std::uint64_t pass = from / per_pass; pass * per_pass < to; ++pass) {
      std::int64_t origin = 0;
      std::uint64_t left = pass;
      for (const Loop& loop : loops) {
        origin += static_cast<std::int64_t>(left % loop.count) * loop.stride;
        left /= loop.count;
      }
      origin += static_cast<std::int64_t>(left) * extent;
      Bytes at = pass * per_pass;
      for (const auto [offset, bytes] : blocks) {
        const Bytes first = std::max(at, from);
        const Bytes end = std::min(at + bytes, to);
        if (first < end) visit(origin + offset + static_cast<std::int64_t>(first - at), end - first);
        at += bytes;
      }
    }
  }

 private:
  [[nodiscard]] Bytes block_bytes() const {
    Bytes bytes = 0;
    for (const Block& block : blocks) bytes += block.bytes;
    return bytes;
  }
};

}  // namespace a2av
