// A program may ask whether its MPI has a function, through a weak reference or dlsym, as mpi4py does. It
// must get the answer that it would get without this library, which exports every function that it may wrap.
// So the library corrects its own symbol table when it is loaded:
//
// - If MPI is loaded, the names that it lacks are withdrawn.
// - If not, as under Python, each name becomes an indirect function. The loader then asks here whenever it
//   binds one, and gets null if no library defines it. They cannot be indirect in the file: the loader
//   complains of every library that it relocates before this one.
// - Weak references that were bound before this code could run are set back to null.

#include <array>
#include <atomic>
#include <cstring>
#include <utility>

#include "capture/abi.hpp"
#include "capture/preload/functions.hpp"
#include "capture/preload/loaded_object.hpp"

namespace a2av::capture {
namespace {

#define NAMES(function, arguments, nesting) #function, "P" #function,
constexpr std::array export_names{A2AV_WRAPPED_FUNCTIONS(NAMES)};

struct Export {
  Elf64_Sym* symbol;
  std::uintptr_t wrapper;
};

constinit std::array<Export, export_names.size()> exports{};
constinit LoadedObject this_library;

bool defined_elsewhere(const char* name) {
  return any_loaded_object([&](const LoadedObject& object) {
    return object.base() != this_library.base() && object.definition(name) != nullptr;
  });
}

template <class Change>
void rewrite_exports(Change change) {
  const Elf64_Sym* first = exports[0].symbol;
  const Elf64_Sym* last = first;
  for (const Export& each : exports) {
    if (each.symbol < first) first = each.symbol;
    if (each.symbol > last) last = each.symbol;
  }
  this_library.rewrite(first, last + 1, [&] {
    for (std::size_t i = 0; i < exports.size(); ++i) change(i, *exports[i].symbol);
  });
}

/// Returns whether MPI is loaded. The loader passes over a local symbol, and the change is one byte, so other
/// threads may be looking symbols up meanwhile.
bool withdraw_what_mpi_lacks() {
  static constinit std::atomic<bool> done = false;
  if (!done && !defined_elsewhere(version_function)) return false;
  if (done.exchange(true)) return true;
  rewrite_exports([](std::size_t i, Elf64_Sym& symbol) {
    if (!defined_elsewhere(export_names[i]))
      symbol.st_info = ELF64_ST_INFO(STB_LOCAL, ELF64_ST_TYPE(symbol.st_info));
  });
  return true;
}

[[gnu::noinline]] std::uintptr_t bind_export(std::size_t i) {
  withdraw_what_mpi_lacks();
  return defined_elsewhere(export_names[i]) ? exports[i].wrapper : 0;
}

template <std::size_t... I>
void make_exports_indirect(std::index_sequence<I...> /*indices*/) {
  static constexpr std::array<std::uintptr_t (*)(), sizeof...(I)> resolvers{[] { return bind_export(I); }...};
  rewrite_exports([](std::size_t i, Elf64_Sym& symbol) {
    symbol.st_value = reinterpret_cast<std::uintptr_t>(resolvers[i]) - this_library.base();
    symbol.st_info = ELF64_ST_INFO(STB_GLOBAL, STT_GNU_IFUNC);
  });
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

/// The linker's `initfirst` runs this before other libraries' constructors, which may look for MPI too.
[[gnu::constructor]] void correct_exports() {
  any_loaded_object([](const LoadedObject& object) {
    this_library = object;
    return object.contains(&exports);
  });
  for (std::size_t i = 0; i < exports.size(); ++i) {
    auto* symbol = const_cast<Elf64_Sym*>(this_library.definition(export_names[i]));
    exports[i] = {symbol, this_library.base() + symbol->st_value};
  }
  any_loaded_object([](const LoadedObject& object) {
    unbind_weak_references(object);
    return false;
  });
  if (!withdraw_what_mpi_lacks()) make_exports_indirect(std::make_index_sequence<exports.size()>());
}

}  // namespace
}  // namespace a2av::capture
