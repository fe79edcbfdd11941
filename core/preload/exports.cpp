#include "core/preload/exports.hpp"

#include <atomic>
#include <cstring>

#include "core/preload/abi.hpp"

namespace a2av::preload {
namespace {

constinit std::span<Export> all_exports;
constinit LoadedObject this_library;

/// Our other preload, too, exports what MPI may lack.
bool is_ours(const LoadedObject& object) { return std::strncmp(object.soname(), "liba2av_", 8) == 0; }

bool defined_elsewhere(const char* name) {
  return any_loaded_object(
      [&](const LoadedObject& object) { return object.definition(name) != nullptr && !is_ours(object); });
}

template <class Change>
void rewrite_exports(Change change) {
  const Elf64_Sym* first = all_exports[0].symbol;
  const Elf64_Sym* last = first;
  for (const Export& each : all_exports) {
    if (each.symbol < first) first = each.symbol;
    if (each.symbol > last) last = each.symbol;
  }
  this_library.rewrite(first, last + 1, [&] {
    for (std::size_t i = 0; i < all_exports.size(); ++i) change(i, *all_exports[i].symbol);
  });
}

/// Returns whether MPI is loaded. The loader passes over a local symbol, and the change is one byte, so other
/// threads may be looking symbols up meanwhile.
bool withdraw_what_mpi_lacks() {
  static constinit std::atomic<bool> done = false;
  if (!done && !defined_elsewhere(version_function)) return false;
  if (done.exchange(true)) return true;
  any_loaded_object([](const LoadedObject& object) {
    for (Export& each : is_ours(object) ? std::span<Export>() : all_exports)
      each.in_mpi = each.in_mpi || object.definition(each.name, each.hash) != nullptr;
    return false;
  });
  rewrite_exports([](std::size_t i, Elf64_Sym& symbol) {
    if (!all_exports[i].in_mpi) symbol.st_info = ELF64_ST_INFO(STB_LOCAL, ELF64_ST_TYPE(symbol.st_info));
  });
  return true;
}

void unbind_weak_references(const LoadedObject& object) {
  for (const Elf64_Rela& relocation : object.relocations()) {
    const Elf64_Sym& symbol = object.symbol_of(relocation);
    if (ELF64_ST_BIND(symbol.st_info) != STB_WEAK || symbol.st_shndx != SHN_UNDEF) continue;
    const char* name = object.name_of(symbol);
    const Elf64_Sym* own = this_library.definition(name);
    if (own == nullptr || defined_elsewhere(name)) continue;
    char* slot = reinterpret_cast<char*>(object.base() + relocation.r_offset);  // NOLINT(*-int-to-ptr)
    std::uintptr_t bound = 0;
    std::memcpy(&bound, slot, sizeof bound);
    if (bound != this_library.base() + own->st_value) continue;
    object.rewrite(slot, slot + sizeof bound, [&] { std::memset(slot, 0, sizeof bound); });
  }
}

}  // namespace

std::uintptr_t bind_export(std::size_t index) {
  withdraw_what_mpi_lacks();
  return defined_elsewhere(all_exports[index].name) ? all_exports[index].wrapper : 0;
}

void correct_exports(std::span<Export> exports) {
  all_exports = exports;
  any_loaded_object([](const LoadedObject& object) {
    this_library = object;
    return object.contains(&all_exports);
  });
  for (Export& each : exports) {
    each.hash = symbol_hash(each.name);
    each.symbol = const_cast<Elf64_Sym*>(this_library.definition(each.name));
    each.wrapper = this_library.base() + each.symbol->st_value;
  }
  any_loaded_object([](const LoadedObject& object) {
    unbind_weak_references(object);
    return false;
  });
  if (withdraw_what_mpi_lacks()) return;
  rewrite_exports([](std::size_t i, Elf64_Sym& symbol) {
    symbol.st_value = reinterpret_cast<std::uintptr_t>(all_exports[i].resolver) - this_library.base();
    symbol.st_info = ELF64_ST_INFO(STB_GLOBAL, STT_GNU_IFUNC);
  });
}

}  // namespace a2av::preload
