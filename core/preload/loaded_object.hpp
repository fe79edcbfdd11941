#pragma once

#include <link.h>

#include <cstdint>
#include <span>

namespace a2av::preload {

/// As in a GNU hash table.
std::uint32_t symbol_hash(const char* name);

/// The dynamic symbols and relocations of a program or library in this process. It takes no part of the
/// loader but dl_iterate_phdr, so it may be used while the loader is relocating.
class LoadedObject {
 public:
  LoadedObject() = default;
  explicit LoadedObject(const dl_phdr_info& info);

  [[nodiscard]] bool contains(const void* address) const;
  /// Its own definition of a symbol, or null.
  [[nodiscard]] const Elf64_Sym* definition(const char* name) const {
    return definition(name, symbol_hash(name));
  }
  [[nodiscard]] const Elf64_Sym* definition(const char* name, std::uint32_t hash) const;
  /// Those that take an address; calls through the PLT are not among them.
  [[nodiscard]] std::span<const Elf64_Rela> relocations() const { return relocations_; }
  [[nodiscard]] const Elf64_Sym& symbol_of(const Elf64_Rela& relocation) const {
    return symbols_[ELF64_R_SYM(relocation.r_info)];
  }
  [[nodiscard]] const char* name_of(const Elf64_Sym& symbol) const { return names_ + symbol.st_name; }
  /// Empty if it has none.
  [[nodiscard]] const char* soname() const { return names_ == nullptr ? "" : names_ + soname_; }
  [[nodiscard]] std::uintptr_t base() const { return base_; }

  /// Runs `change()` with those bytes of the object writable. Does nothing if the system forbids it.
  template <class Change>
  void rewrite(const void* first, const void* end, Change change) const {
    if (!protect(first, end, true)) return;
    change();
    protect(first, end, false);
  }

 private:
  bool protect(const void* first, const void* end, bool writable) const;
  [[nodiscard]] bool defines(std::uint32_t index, const char* name) const;

  std::uintptr_t base_ = 0;
  std::span<const Elf64_Phdr> segments_;
  std::span<const Elf64_Rela> relocations_;
  const Elf64_Sym* symbols_ = nullptr;
  const char* names_ = nullptr;
  std::uint64_t soname_ = 0;  ///< in `names_`, which begin with an empty one
  const std::uint32_t* gnu_hash_ = nullptr;
  const std::uint32_t* sysv_hash_ = nullptr;
};

/// Whether `holds(object)` for some loaded object. Stops at the first.
template <class Predicate>
bool any_loaded_object(Predicate holds) {
  const auto visit = [](dl_phdr_info* info, std::size_t /*size*/, void* data) {
    return (*static_cast<Predicate*>(data))(LoadedObject(*info)) ? 1 : 0;
  };
  return dl_iterate_phdr(visit, &holds) != 0;
}

}  // namespace a2av::preload
