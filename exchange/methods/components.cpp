// Open MPI has no call that names a communicator's components, and its priorities do not tell which of them
// accepted one. So this reads its objects. It takes no offset on trust, and a wrong address is an empty
// answer.

#include "exchange/methods/components.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <mpi.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>

#include "core/base/text.hpp"

namespace a2av::exchange {
namespace {

class OwnMemory {
 public:
  OwnMemory() = default;
  OwnMemory(const OwnMemory&) = delete;
  OwnMemory& operator=(const OwnMemory&) = delete;
  ~OwnMemory() { close(file_); }

  [[nodiscard]] std::uintptr_t word(std::uintptr_t address, std::size_t index = 0) const {
    std::uintptr_t value = 0;
    return pread(file_, &value, sizeof value, static_cast<off_t>(address + index * sizeof value)) > 0 ? value
                                                                                                      : 0;
  }
  [[nodiscard]] std::string text(std::uintptr_t address) const {
    std::array<char, 65> letters{};
    return pread(file_, letters.data(), letters.size() - 1, static_cast<off_t>(address)) > 0 ? letters.data()
                                                                                             : "";
  }

  /// An object starts with its class, after one more word in a debug build. A class starts with its name.
  [[nodiscard]] std::string component_of_module(std::uintptr_t module) const {
    constexpr std::string_view start = "mca_coll_";
    constexpr std::string_view end = "_module_t";
    for (const std::size_t index : {0, 1}) {
      const std::string name = text(word(word(module, index)));
      if (name.starts_with(start) && name.ends_with(end) && name.size() > start.size() + end.size())
        return name.substr(start.size(), name.size() - start.size() - end.size());
    }
    return {};
  }

 private:
  int file_ = open("/proc/self/mem", O_RDONLY | O_CLOEXEC);
};

std::uintptr_t symbol_address(const char* name) {
  return reinterpret_cast<std::uintptr_t>(dlsym(RTLD_DEFAULT, name));
}

/// Of "MPICH Device: ch4:ucx ofi", the first is the default.
std::string mpich_network_module() {
  const std::string version = library_version();
  const std::string_view text = version;
  const std::size_t device = text.find("ch4:", text.find(" Device:"));
  if (device == std::string_view::npos) return {};
  const char* chosen = std::getenv("MPIR_CVAR_CH4_NETMOD");
  const auto modules =
      words(chosen != nullptr && *chosen != '\0' ? chosen : text.substr(device + 4), " ,\t\n");
  return modules.empty() ? "" : lowercase(modules[0]);
}

}  // namespace

std::string library_version() {
  std::string version(std::max(MPI_MAX_LIBRARY_VERSION_STRING, 1 << 14), '\0');
  int length = 0;
  MPI_Get_library_version(version.data(), &length);
  return version.substr(0, version.find('\0'));
}

/// A communicator points to a table of a function and a module for each collective, in alphabetical order.
std::string alltoallv_component() {
  constexpr std::size_t communicator_words = 64;
  constexpr std::size_t alltoallv = 4;
  const std::uintptr_t world = symbol_address("ompi_mpi_comm_world");
  const OwnMemory memory;
  for (std::size_t index = 0; world != 0 && index < communicator_words; ++index) {
    std::string component;
    for (std::size_t each = 0; each <= alltoallv && (each == 0 || !component.empty()); ++each)
      component = memory.component_of_module(memory.word(memory.word(world, index), 2 * each + 1));
    if (!component.empty()) return component;
  }
  return {};
}

/// A component has three names, each after a version of three ints: its project's, its framework's and its
/// own.
std::string transport_component() {
  constexpr std::uintptr_t framework_name = 12 + 16 + 12;
  constexpr std::uintptr_t own_name = framework_name + 32 + 12;
  const std::uintptr_t selected = symbol_address("mca_pml_base_selected_component");
  if (selected == 0) return mpich_network_module();
  const OwnMemory memory;
  return memory.text(selected + framework_name) == "pml" ? memory.text(selected + own_name) : "";
}

}  // namespace a2av::exchange
