// This library is loaded into every process of a job, shells and launchers included. So it uses the C
// library alone, and loads a module only when an MPI function is called.

#include "core/preload/resolve.hpp"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <cstdio>
#include <cstring>

#include "core/base/launched_as.hpp"
#include "core/preload/abi.hpp"

namespace a2av::preload {
namespace {

using Path = std::array<char, PATH_MAX>;

/// Copies the name of the loaded object at `index`. The loader is locked during the walk, so dlopen waits.
bool loaded_object(int index, Path& name) {
  struct Walk {
    int skip;
    Path& name;
  } walk{index, name};
  const auto visit = [](dl_phdr_info* info, std::size_t /*size*/, void* data) {
    auto& state = *static_cast<Walk*>(data);
    if (state.skip-- > 0) return 0;
    std::snprintf(state.name.data(), state.name.size(), "%s", info->dlpi_name);
    return 1;
  };
  return dl_iterate_phdr(visit, &walk) != 0;
}

/// A symbol of a library that was loaded with RTLD_LOCAL, as Python loads MPI. Only those that came after
/// this one are searched, so that a wrapper never finds itself.
void* find_in_local_libraries(const char* symbol) {
  Dl_info own{};
  dladdr(reinterpret_cast<void*>(&loaded_object), &own);
  Path name{};
  int index = 1;
  while (loaded_object(index++, name) && std::strcmp(name.data(), own.dli_fname) != 0) continue;
  for (; loaded_object(index, name); ++index) {
    void* library = dlopen(name.data(), RTLD_LAZY | RTLD_NOLOAD);
    if (library == nullptr) continue;
    void* found = dlsym(library, symbol);
    dlclose(library);
    if (found != nullptr) return found;
  }
  return nullptr;
}

/// The module links no MPI, since one ABI goes by many library names. It takes MPI from the global scope,
/// so a library that was loaded locally is moved there.
void make_mpi_global() {
  if (dlsym(RTLD_DEFAULT, version_function) != nullptr) return;
  void* function = find_in_local_libraries(version_function);
  Dl_info info{};
  if (function != nullptr && dladdr(function, &info) != 0)
    dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL);
}

/// MPI cannot be asked for the rank, but the launcher's variables keep the warning to one per job.
void warn_from_first_rank(const char* problem, const char* detail) {
  if (is_later_process()) return;
  std::fprintf(stderr, "a2av: warning: %s (%.*s); the application runs on, and %s\n", problem,
               static_cast<int>(std::strcspn(detail, "\n")), detail, purpose.without);
}

/// By its whole path: this library's run path would not count in a program that intercepts dlopen, as the
/// sanitizers do. The modules are in a2av/ beside this library, or beside the link to it in there.
void* open_module(const char* abi) {
  Dl_info info{};
  void* own = nullptr;
  Path folder{};
  dladdr1(reinterpret_cast<void*>(&loaded_object), &info, &own, RTLD_DL_LINKMAP);
  dlinfo(own, RTLD_DI_ORIGIN, folder.data());
  std::array<char, sizeof folder + 64> path{};
  std::snprintf(path.data(), path.size(), "%s/liba2av_%s_%s.so", folder.data(), purpose.module, abi);
  if (access(path.data(), F_OK) != 0)
    std::snprintf(path.data(), path.size(), "%s/a2av/liba2av_%s_%s.so", folder.data(), purpose.module, abi);
  return dlopen(path.data(), RTLD_NOW | RTLD_LOCAL);
}

using FindHook = void* (*)(const char* function);
FindHook hooks = nullptr;
pthread_once_t module_loaded = PTHREAD_ONCE_INIT;

void load_module() {
  static constinit MpiIdentity mpi;
  make_mpi_global();
  identify_mpi([](const char* symbol) { return dlsym(RTLD_DEFAULT, symbol); }, mpi);
  if (mpi.abi == nullptr)
    return warn_from_first_rank("a2av does not know this MPI library's ABI",
                                mpi.version[0] == '\0' ? "it gives no version" : mpi.version.data());

  void* library = open_module(mpi.abi);
  if (library == nullptr) return warn_from_first_rank("a2av was not built for this MPI library", dlerror());
  hooks = reinterpret_cast<FindHook>(dlsym(library, "a2av_find_hook"));
}

}  // namespace

void* find_hook(const char* function) noexcept {
  pthread_once(&module_loaded, load_module);
  return hooks == nullptr ? nullptr : hooks(function);
}

void* find_next(const char* symbol) noexcept {
  pthread_once(&module_loaded, load_module);  // which also brings MPI into reach of RTLD_NEXT
  void* next = dlsym(RTLD_NEXT, symbol);
  if (next == nullptr) next = find_in_local_libraries(symbol);  // a serial library's stand-ins for MPI
  dlerror();  // a failed search must not show up in the application's next dlerror
  if (next != nullptr) return next;
  // Without this library the loader would have ended the program, in the same way.
  std::fprintf(stderr, "symbol lookup error: undefined symbol: %s\n", symbol);
  _exit(127);
}

}  // namespace a2av::preload
