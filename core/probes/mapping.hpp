#pragma once

#include <cstddef>
#include <utility>

#include "core/base/ids.hpp"
#include "core/trace/state.hpp"

namespace a2av::probes {

/// Anonymous pages, which the kernel provides when they are first touched. Unlike a large `malloc` and
/// `free`, they do not move the allocator's thresholds under an application.
class Mapping {
 public:
  Mapping() = default;
  /// Unknown `pages` are the system's choice. Throws std::bad_alloc.
  explicit Mapping(Bytes size, Pages pages = Pages::undetermined);
  Mapping(Mapping&& other) noexcept { *this = std::move(other); }
  Mapping& operator=(Mapping&& other) noexcept;
  ~Mapping();

  [[nodiscard]] std::byte* data() const { return data_; }
  [[nodiscard]] Bytes size() const { return size_; }
  /// Has all its pages provided.
  void touch() const;

 private:
  void* start_ = nullptr;
  Bytes mapped_ = 0;
  std::byte* data_ = nullptr;
  Bytes size_ = 0;
};

Bytes page_bytes();
/// All that one page of the page table maps: 2 MiB, or 512 MiB where pages have 64 KiB.
inline Bytes huge_page_bytes() { return page_bytes() * page_bytes() / sizeof(void*); }
/// Larger ones would take far more memory than the buffers in them. Small pages then stand in.
inline bool has_huge_pages() { return huge_page_bytes() <= 32 << 20; }
/// The size that such pages have here.
inline Bytes bytes_of_page(Pages pages) {
  return pages == Pages::huge && has_huge_pages() ? huge_page_bytes() : page_bytes();
}

/// Puts new, untouched pages in the place of these. Not by `madvise`, which MVAPICH2 does not see: it would
/// go on using the old ones. Throws std::bad_alloc.
void replace_pages(std::byte* first, Bytes bytes, Pages pages);

}  // namespace a2av::probes
