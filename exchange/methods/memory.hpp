#pragma once

#include <cstddef>
#include <memory>

#include "core/base/ids.hpp"

namespace a2av::exchange {

struct Block {
  std::shared_ptr<std::byte> data{};
  Bytes size = 0;
};

/// Where buffers lie. Those on a GPU can be reached only through `copy`, and by MPI.
class Memory {
 public:
  Memory() = default;
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;
  virtual ~Memory() = default;

  /// All its bytes have been written once. Throws an Error if it does not fit.
  [[nodiscard]] virtual Block allocate(Bytes size) = 0;
  /// Either end may be the host's. Copies are made in order, and may go on until `finish_copies`.
  virtual void copy(std::byte* to, const std::byte* from, Bytes bytes) = 0;
  virtual void finish_copies() {}
  /// Any other thread than the first must call this before it gives MPI such a buffer.
  virtual void enter_thread() {}

  /// What the block held is lost.
  void grow(Block& block, Bytes size) {
    if (size <= block.size) return;
    block = {};
    block = allocate(size);
  }

  // Exchanges that need these never run at the same time.
  Block scratch;
  Block packed;  ///< the messages of derived datatypes, for exchanges that cannot take those
};

}  // namespace a2av::exchange
