#include "tools/launch/linked_mpi.hpp"

#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/preload/abi.hpp"
#include "tools/launch/child.hpp"
#include "tools/launch/command_line.hpp"

namespace a2av::launch {
namespace {

using preload::MpiIdentity;

constexpr unsigned patience_s = 10;

/// The library is loaded in a process of its own, since it may start threads, print, or crash.
std::optional<LinkedMpi> ask_library(const std::string& path) {
  void* shared =
      mmap(nullptr, sizeof(MpiIdentity), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) return std::nullopt;
  auto& identity = *new (shared) MpiIdentity;
  const pid_t child = fork();
  if (child == 0) {
    close(STDOUT_FILENO);
    close(STDERR_FILENO);
    alarm(patience_s);
    void* library = dlopen(path.c_str(), RTLD_LAZY | RTLD_GLOBAL);
    if (library != nullptr)
      preload::identify_mpi([](const char* symbol) { return dlsym(RTLD_DEFAULT, symbol); }, identity);
    _exit(0);
  }
  int status = 1;
  std::optional<LinkedMpi> mpi;
  if (child > 0 && waitpid(child, &status, 0) == child && status == 0 && identity.version[0] != '\0')
    mpi = {path, true, short_version(identity.version.data()), identity.abi == nullptr ? "" : identity.abi};
  munmap(shared, sizeof(MpiIdentity));
  return mpi;
}

}  // namespace

std::string short_version(std::string_view library) {
  return std::string(split(first_line(library), ',')[0]);
}

std::optional<LinkedMpi> linked_mpi(const std::string& program) {
  const std::string path = find_program(program);
  if (path.empty() || find_program("ldd").empty()) return std::nullopt;
  Launch listing{{"ldd", path}, own_environment()};
  listing.environment["LC_ALL"] = "C";
  const std::string libraries = run_for_output(listing, patience_s).output;
  // "libmpi.so.40 => /usr/lib/libmpi.so.40 (0x7f...)", or "... => not found"
  for (Lines lines(libraries); lines.next();) {
    const std::string_view line = trim(lines.line());
    const std::size_t arrow = line.find(" => ");
    if (arrow == std::string_view::npos || line.find("mpi") > arrow) continue;
    if (line.ends_with("not found")) return LinkedMpi{std::string(line.substr(0, arrow))};
    if (auto mpi = ask_library(std::string(line.substr(arrow + 4, line.rfind(" (") - arrow - 4)))) return mpi;
  }
  return std::nullopt;
}

}  // namespace a2av::launch
