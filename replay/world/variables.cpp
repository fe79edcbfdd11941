#include "replay/world/variables.hpp"

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <mpi.h>

#include <array>
#include <cstdlib>
#include <cstring>

#include "base/files.hpp"
#include "base/text.hpp"

namespace a2av::replay {
namespace {

std::string control_variables() {
  int level = 0;
  int count = 0;
  MPI_Query_thread(&level);  // Open MPI takes the level asked for here as its own too
  if (MPI_T_init_thread(level, &level) != MPI_SUCCESS || MPI_T_cvar_get_num(&count) != MPI_SUCCESS) return {};
  std::string names;
  for (int index = 0; index < count; ++index) {
    std::array<char, 256> name{};
    int length = name.size();
    if (MPI_T_cvar_get_info(index, name.data(), &length, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr,
                            nullptr) == MPI_SUCCESS)
      names += name.data() + std::string("\n");
  }
  return names;
}

/// If MPI uses UCX, it has loaded it. UCX prints its configuration as NAME=VALUE.
std::string ucx_variables() {
  void* ucx = dlopen("libucp.so.0", RTLD_LAZY | RTLD_NOLOAD);
  void* configuration = nullptr;
  if (ucx == nullptr || reinterpret_cast<signed char (*)(const char*, const char*, void**)>(
                            dlsym(ucx, "ucp_config_read"))(nullptr, nullptr, &configuration) != 0)
    return {};
  char* text = nullptr;
  std::size_t size = 0;
  std::FILE* stream = open_memstream(&text, &size);
  if (stream == nullptr) return {};
  constexpr int print_values = 1;
  reinterpret_cast<void (*)(void*, std::FILE*, const char*, int)>(dlsym(ucx, "ucp_config_print"))(
      configuration, stream, "", print_values);
  std::fclose(stream);
  std::string names;
  for (const std::string_view line : words(text, "\n"))
    names += std::string(line.substr(0, line.find('='))) + "\n";
  std::free(text);
  return names;
}

/// glibc asks for huge pages since 2.35, and that matters only where the kernel gives them to those who ask.
std::string allocator_variables() {
  const std::string modes = "/sys/kernel/mm/transparent_hugepage/enabled";
  const bool huge = strverscmp(gnu_get_libc_version(), "2.35") >= 0 && path_exists(modes) &&
                    read_file(modes).find("[madvise]") != std::string::npos;
  return std::string("glibc.malloc.mmap_threshold\n") + (huge ? "glibc.malloc.hugetlb\n" : "");
}

}  // namespace

std::string known_variables() {
  // First, since Open MPI loads every component that it has in order to list their variables.
  const std::string of_ucx = ucx_variables();
  return control_variables() + of_ucx + allocator_variables();
}

}  // namespace a2av::replay
