#include "probes/mapping.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <new>

namespace a2av::probes {

Bytes page_bytes() { return static_cast<Bytes>(getpagesize()); }

Mapping::Mapping(Bytes size, Pages pages) : size_(std::max<Bytes>(size, 1)) {
  // A huge page must be aligned, and lie wholly inside.
  const Bytes unit = pages == Pages::huge ? huge_page_bytes() : 0;
  mapped_ = size_ + 2 * unit;
  start_ = mmap(nullptr, mapped_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start_ == MAP_FAILED) throw std::bad_alloc();
  if (pages != Pages::undetermined)
    madvise(start_, mapped_, pages == Pages::huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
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
