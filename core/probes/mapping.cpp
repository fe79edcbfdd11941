#include "core/probes/mapping.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <new>

namespace a2av::probes {
namespace {

void ask_for(Pages pages, void* start, Bytes bytes) {
  if (pages != Pages::undetermined)
    madvise(start, bytes, pages == Pages::huge && has_huge_pages() ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
}

}  // namespace

void replace_pages(std::byte* first, Bytes bytes, Pages pages) {
  munmap(first, bytes);
  // Another thread may have been given the gap meanwhile, and its memory must not be replaced.
  if (mmap(first, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) !=
      first)
    throw std::bad_alloc();
  ask_for(pages, first, bytes);
}

Bytes page_bytes() { return static_cast<Bytes>(getpagesize()); }

Mapping::Mapping(Bytes size, Pages pages) : size_(std::max<Bytes>(size, 1)) {
  // A huge page must be aligned, and lie wholly inside.
  const Bytes unit = pages == Pages::huge ? bytes_of_page(pages) : 0;
  mapped_ = size_ + 2 * unit;
  start_ = mmap(nullptr, mapped_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start_ == MAP_FAILED) throw std::bad_alloc();
  ask_for(pages, start_, mapped_);
  data_ = static_cast<std::byte*>(start_) +
          (unit == 0 ? 0 : unit - reinterpret_cast<std::uintptr_t>(start_) % unit);
}

Mapping& Mapping::operator=(Mapping&& other) noexcept {
  std::swap(start_, other.start_);
  std::swap(mapped_, other.mapped_);
  std::swap(data_, other.data_);
  std::swap(size_, other.size_);
  return *this;
}

Mapping::~Mapping() {
  if (start_ != nullptr) munmap(start_, mapped_);
}

void Mapping::touch() const { std::memset(data_, 1, size_); }

}  // namespace a2av::probes
