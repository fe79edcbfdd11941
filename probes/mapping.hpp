#pragma once

#include <cstddef>
#include <utility>

#include "base/ids.hpp"
#include "trace/model/state.hpp"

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
/// All that one page of the page table maps.
inline Bytes huge_page_bytes() { return page_bytes() * page_bytes() / sizeof(void*); }

}  // namespace a2av::probes
