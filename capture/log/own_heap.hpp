#pragma once

#include <array>
#include <cstddef>
#include <mutex>

namespace a2av::capture {

/// Memory that is not the application's. One lasting block above an application's buffers keeps `malloc` from
/// returning their pages, and made LAMMPS run nearly three times as fast as it does alone.
/// The standard library's pools would do, but they use floating point.
class OwnHeap {
 public:
  /// Throws std::bad_alloc.
  void* allocate(std::size_t size);
  void release(void* data) noexcept;

  /// For `fork`.
  std::mutex& mutex() { return mutex_; }

 private:
  static constexpr std::size_t room_bytes = 4 << 20;
  struct alignas(std::max_align_t) Block {
    std::size_t bytes;  ///< with this header
    Block* next_free;
  };

  void* cut(std::size_t bytes);

  std::mutex mutex_;
  std::array<Block*, 64> free_{};  ///< by size class
  std::byte* room_ = nullptr;      ///< null for `first_room_`
  std::size_t used_ = 0;           ///< of that
  /// It needs no system call, so a rank that can map nothing more is still logged.
  alignas(Block) std::array<std::byte, room_bytes> first_room_{};
};

}  // namespace a2av::capture
