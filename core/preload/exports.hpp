#pragma once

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
#include <cstdint>
#include <span>
#include <utility>

#include "core/preload/loaded_object.hpp"

namespace a2av::preload {

struct Export {
  const char* name = nullptr;
  std::uintptr_t (*resolver)() = nullptr;
  Elf64_Sym* symbol = nullptr;
  std::uintptr_t wrapper = 0;
  std::uint32_t hash = 0;
  bool in_mpi = false;
};

/// Keeps `exports`. Call it from a constructor, which the linker's `initfirst` runs before those of other
/// libraries, since they may look for MPI too.
void correct_exports(std::span<Export> exports);
/// The address that the loader is to bind the export with that index to.
std::uintptr_t bind_export(std::size_t index);

template <std::size_t N>
constexpr std::array<Export, N> exports_named(const std::array<const char*, N>& names) {
  return [&]<std::size_t... I>(std::index_sequence<I...> /*indices*/) {
    return std::array<Export, N>{Export{names[I], [] { return bind_export(I); }}...};
  }
  (std::make_index_sequence<N>());
}

}  // namespace a2av::preload
