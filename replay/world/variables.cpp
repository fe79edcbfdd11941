#include "replay/world/variables.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <gnu/libc-version.h>
#include <mpi.h>

#include <array>
#include <cstdlib>
#include <cstring>
#include <functional>

#include "core/base/files.hpp"
#include "core/base/secrets.hpp"
#include "core/base/text.hpp"
#include "core/probes/mapping.hpp"
#include "exchange/methods/components.hpp"

namespace a2av::replay {
namespace {

template <class T>
std::string number_at(const std::vector<char>& bytes) {
  T value{};
  std::memcpy(&value, bytes.data(), sizeof value);
  return std::to_string(value);
}

/// Empty if it cannot be read.
std::string control_value(const std::string& name, int index, MPI_Datatype type) {
  MPI_T_cvar_handle handle{};
  int count = 0;
  if (MPI_T_cvar_handle_alloc(index, nullptr, &handle, &count) != MPI_SUCCESS) return {};
  // Open MPI copies a text whole, however long it is.
  static std::vector<char> bytes(256 << 10);
  std::fill_n(bytes.begin(), sizeof(long), 0);
  const bool read = count < 4096 && MPI_T_cvar_read(handle, bytes.data()) == MPI_SUCCESS;
  MPI_T_cvar_handle_free(&handle);
  if (!read) return {};
  return type == MPI_CHAR
             ? printable(shown_value(name.starts_with("MPIR_") ? name : "OMPI_MCA_" + name, bytes.data()))
         : type == MPI_INT    ? number_at<int>(bytes)
         : type == MPI_DOUBLE ? number_at<double>(bytes)
                              : number_at<unsigned long>(bytes);
}

std::string control_variables() {
  int level = 0;
  int count = 0;
  MPI_Query_thread(&level);  // Open MPI takes the level asked for here as its own too
  if (MPI_T_init_thread(level, &level) != MPI_SUCCESS || MPI_T_cvar_get_num(&count) != MPI_SUCCESS) return {};
  std::string lines;
  for (int index = 0; index < count; ++index) {
    std::array<char, 256> name{};
    int length = name.size();
    int binding = 0;
    MPI_Datatype type = MPI_DATATYPE_NULL;
    if (MPI_T_cvar_get_info(index, name.data(), &length, nullptr, &type, nullptr, nullptr, nullptr, &binding,
                            nullptr) == MPI_SUCCESS)
      lines += name.data() +
               ("=" + (binding == MPI_T_BIND_NO_OBJECT ? control_value(name.data(), index, type) : "")) +
               "\n";
  }
  return lines;
}

constexpr int print_values = 1;

/// Lines of NAME=VALUE.
std::string printed_by(const std::function<void(std::FILE*)>& print) {
  char* text = nullptr;
  std::size_t size = 0;
  std::FILE* stream = open_memstream(&text, &size);
  if (stream == nullptr) return {};
  print(stream);
  std::fclose(stream);
  std::string lines;
  for (const std::string_view line : words(text, "\n")) {
    const std::string_view name = line.substr(0, line.find('='));
    if (name != line) lines += fmt::format("{}={}\n", name, shown_value(name, line.substr(name.size() + 1)));
  }
  std::free(text);
  return lines;
}

/// If MPI uses UCX, it has loaded it. UCX prints its configuration as NAME=VALUE.
std::string ucx_variables() {
  void* ucx = dlopen("libucp.so.0", RTLD_LAZY | RTLD_NOLOAD);
  void* configuration = nullptr;
  if (ucx == nullptr || reinterpret_cast<signed char (*)(const char*, const char*, void**)>(
                            dlsym(ucx, "ucp_config_read"))(nullptr, nullptr, &configuration) != 0)
    return {};
  return printed_by([&](std::FILE* stream) {
    reinterpret_cast<void (*)(void*, std::FILE*, const char*, int)>(dlsym(ucx, "ucp_config_print"))(
        configuration, stream, "", print_values);
  });
}

/// UCC has the tables of its parts once it is at work, and prints them with UCX's function.
std::string ucc_variables() {
  void* ucc =
      exchange::alltoallv_component() == "ucc" ? dlopen("libucc.so.1", RTLD_LAZY | RTLD_NOLOAD) : nullptr;
  void* tables = ucc == nullptr ? nullptr : dlsym(ucc, "ucc_config_global_list");
  void* print = ucc == nullptr ? nullptr : dlsym(ucc, "ucs_config_parser_print_all_opts");
  if (tables == nullptr || print == nullptr) return {};
  // Later releases take a filter last.
  return printed_by([&](std::FILE* stream) {
    reinterpret_cast<void (*)(std::FILE*, const char*, int, void*, const char*)>(print)(
        stream, "UCC_", print_values, tables, nullptr);
  });
}

/// glibc asks for huge pages since 2.35, and that matters only where the kernel gives them to those who ask.
std::string allocator_variables() {
  const std::string modes = "/sys/kernel/mm/transparent_hugepage/enabled";
  const bool huge = probes::has_huge_pages() && strverscmp(gnu_get_libc_version(), "2.35") >= 0 &&
                    path_exists(modes) && read_file(modes).find("[madvise]") != std::string::npos;
  return std::string("glibc.malloc.mmap_threshold\n") + (huge ? "glibc.malloc.hugetlb\n" : "");
}

}  // namespace

std::string variable_values() {
  // First, since Open MPI loads every component that it has in order to list their variables.
  const std::string of_ucx = ucx_variables() + ucc_variables();
  return control_variables() + of_ucx + allocator_variables();
}

std::string known_variables() {
  const std::string values = variable_values();
  std::string names;
  for (const std::string_view line : words(values, "\n"))
    names += std::string(line.substr(0, line.find('='))) + "\n";
  return names;
}

}  // namespace a2av::replay
