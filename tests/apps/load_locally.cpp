// load_locally MODULE ARGUMENTS...: runs a module's main, with its MPI out of the global scope, as under
// Python.

#include <dlfcn.h>

#include <cstdio>

int main(int argc, char** argv) {
  void* module = argc < 2 ? nullptr : dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
  if (module == nullptr) {
    std::fprintf(stderr, "%s\n", argc < 2 ? "name a module" : dlerror());
    return 2;
  }
  return reinterpret_cast<int (*)(int, char**)>(dlsym(module, "main"))(argc - 1, argv + 1);
}
