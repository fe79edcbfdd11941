#include "core/preload/loaded_object.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

// NOLINTBEGIN(performance-no-int-to-ptr): ELF gives addresses as numbers

namespace a2av::preload {

LoadedObject::LoadedObject(const dl_phdr_info& info)
    : base_(info.dlpi_addr), segments_(info.dlpi_phdr, info.dlpi_phnum) {
  const Elf64_Dyn* entry = nullptr;
  for (const Elf64_Phdr& segment : segments_) {
    if (segment.p_type == PT_DYNAMIC) entry = reinterpret_cast<const Elf64_Dyn*>(base_ + segment.p_vaddr);
  }
  const Elf64_Rela* relocations = nullptr;
  std::size_t count = 0;
  std::size_t relative = 0;  // these come first, name no symbol, and can be millions
  for (; entry != nullptr && entry->d_tag != DT_NULL; ++entry) {
    // The loader adds the base to these entries, unless they are read-only, as the vDSO's are.
    const std::uintptr_t address = entry->d_un.d_ptr + (entry->d_un.d_ptr < base_ ? base_ : 0);
    switch (entry->d_tag) {
      case DT_SYMTAB: symbols_ = reinterpret_cast<const Elf64_Sym*>(address); break;
      case DT_STRTAB: names_ = reinterpret_cast<const char*>(address); break;
      case DT_SONAME: soname_ = entry->d_un.d_val; break;
      case DT_GNU_HASH: gnu_hash_ = reinterpret_cast<const std::uint32_t*>(address); break;
      case DT_HASH: sysv_hash_ = reinterpret_cast<const std::uint32_t*>(address); break;
      case DT_RELA: relocations = reinterpret_cast<const Elf64_Rela*>(address); break;
      case DT_RELASZ: count = entry->d_un.d_val / sizeof(Elf64_Rela); break;
      case DT_RELACOUNT: relative = entry->d_un.d_val; break;
      default: break;
    }
  }
  if (relative < count) relocations_ = {relocations + relative, count - relative};
}

bool LoadedObject::contains(const void* address) const {
  for (const Elf64_Phdr& segment : segments_) {
    const std::uintptr_t offset = reinterpret_cast<std::uintptr_t>(address) - base_ - segment.p_vaddr;
    if (segment.p_type == PT_LOAD && offset < segment.p_memsz) return true;
  }
  return false;
}

bool LoadedObject::defines(std::uint32_t index, const char* name) const {
  return symbols_[index].st_shndx != SHN_UNDEF && std::strcmp(name_of(symbols_[index]), name) == 0;
}

std::uint32_t symbol_hash(const char* name) {
  std::uint32_t hash = 5381;
  for (const char* letter = name; *letter != '\0'; ++letter)
    hash = 33 * hash + static_cast<unsigned char>(*letter);
  return hash;
}

const Elf64_Sym* LoadedObject::definition(const char* name, std::uint32_t hash) const {
  if (gnu_hash_ == nullptr) {
    for (std::uint32_t index = 0; sysv_hash_ != nullptr && index < sysv_hash_[1]; ++index) {
      if (defines(index, name)) return &symbols_[index];
    }
    return nullptr;
  }
  // Four words of header, a Bloom filter, the buckets, and a hash per symbol whose low bit ends its chain.
  const std::uint32_t bucket_count = gnu_hash_[0];
  const std::uint32_t first_hashed = gnu_hash_[1];
  const std::uint32_t* buckets = gnu_hash_ + 4 + 2 * std::size_t{gnu_hash_[2]};
  for (std::uint32_t index = bucket_count == 0 ? 0 : buckets[hash % bucket_count]; index != 0; ++index) {
    const std::uint32_t stored = buckets[bucket_count + index - first_hashed];
    if ((stored | 1) == (hash | 1) && defines(index, name)) return &symbols_[index];
    if ((stored & 1) != 0) break;
  }
  return nullptr;
}

bool LoadedObject::protect(const void* first, const void* end, bool writable) const {
  const auto page = static_cast<std::uintptr_t>(getpagesize());
  const auto address = reinterpret_cast<std::uintptr_t>(first);
  Elf64_Word flags = 0;
  bool sealed = false;  // the loader makes the whole pages of this segment read-only, once they are relocated
  for (const Elf64_Phdr& segment : segments_) {
    const std::uintptr_t start = base_ + segment.p_vaddr;
    if (segment.p_type == PT_LOAD && address - start < segment.p_memsz) flags = segment.p_flags;
    if (segment.p_type == PT_GNU_RELRO)
      sealed = address / page >= start / page && address / page < (start + segment.p_memsz) / page;
  }
  if ((flags & PF_W) != 0 && !sealed) return true;
  const std::uintptr_t start = address - address % page;
  return mprotect(reinterpret_cast<void*>(start), reinterpret_cast<std::uintptr_t>(end) - start,
                  PROT_READ | ((flags & PF_X) != 0 ? PROT_EXEC : 0) | (writable ? PROT_WRITE : 0)) == 0;
}

}  // namespace a2av::preload

// NOLINTEND(performance-no-int-to-ptr)
