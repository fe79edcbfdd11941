// Preloaded, it spoils one of a program's file operations.
//   FAULT_PROGRAM  the program's name
//   FAULT_PATH     only operations on paths that contain this are counted
//   FAULT_AT       the operation's number, from 1. The program says "fault injected" when it gets there.
//   FAULT_LOG      instead, each operation on a name right in the folder FAULT_PATH is noted in this file.
//                  It takes 10 ms, in turn with all others
//   FAULT          kill; fail; lie, which does it and reports a failure; outage, which fails all from then
//   on;
//                  or stall, which takes longer than a roll call waits

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <string>

namespace {

std::string_view setting(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::string path_of(int file) {
  std::array<char, 4096> path{};
  const std::string link = file == AT_FDCWD ? "/proc/self/cwd" : "/proc/self/fd/" + std::to_string(file);
  return readlink(link.c_str(), path.data(), path.size() - 1) > 0 ? path.data() : "";
}

std::string path_of(std::FILE* file) { return file == nullptr ? "" : path_of(fileno(file)); }
std::string path_of(const char* name, int folder = AT_FDCWD) {
  return name[0] == '/' ? name : path_of(folder) + "/" + name;
}

std::atomic<int> operations = 0;

void take_turn(const char* function, const std::string& path) {
  const int log = openat(AT_FDCWD, setting("FAULT_LOG").data(), O_WRONLY | O_CREAT | O_APPEND, 0666);
  flock(log, LOCK_EX);
  dprintf(log, "%s %s\n", function, path.c_str());
  usleep(10'000);
  syscall(SYS_close, log);
}

template <class Result, class... Args>
Result operate(const char* function, const std::string& path, Result failure, Args... args) {
  const auto real = reinterpret_cast<Result (*)(Args...)>(dlsym(RTLD_NEXT, function));
  if (setting("FAULT_PROGRAM") != program_invocation_short_name ||
      path.find(setting("FAULT_PATH")) == std::string::npos)
    return real(args...);
  if (!setting("FAULT_LOG").empty()) {
    if (path.find('/', setting("FAULT_PATH").size() + 1) == std::string::npos &&
        function != std::string_view("close"))
      take_turn(function, path);
    return real(args...);
  }
  const std::string_view fault = setting("FAULT");
  const int after = ++operations - std::atoi(setting("FAULT_AT").data());
  if (after < 0 || (after > 0 && fault != "outage")) return real(args...);
  if (after == 0) dprintf(STDERR_FILENO, "fault injected: %s %s\n", function, path.c_str());
  if (fault == "kill") raise(SIGKILL);
  if (fault == "stall") {
    sleep(4);
    return real(args...);
  }
  if (fault == "lie") real(args...);
  errno = fault == "fail" ? EIO : ESTALE;
  return failure;
}

}  // namespace

// NOLINTBEGIN(*-parameter-name)
extern "C" {
int open(const char* name, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  const int mode = va_arg(rest, int);  // NOLINT(*-valist.Uninitialized)
  va_end(rest);
  return operate(__func__, path_of(name), -1, name, flags, mode);
}
std::FILE* fopen(const char* name, const char* mode) {
  return operate<std::FILE*>(__func__, mode[0] == 'r' ? "" : path_of(name), nullptr, name, mode);
}
int close(int file) { return operate(__func__, path_of(file), -1, file); }
int fflush(std::FILE* file) { return operate(__func__, path_of(file), EOF, file); }
int fsync(int file) { return operate(__func__, path_of(file), -1, file); }
int faccessat(int folder, const char* name, int mode, int flags) noexcept {
  return operate(__func__, path_of(name, folder), -1, folder, name, mode, flags);
}
int access(const char* name, int mode) noexcept { return operate(__func__, path_of(name), -1, name, mode); }
int mkdir(const char* name, mode_t mode) noexcept { return operate(__func__, path_of(name), -1, name, mode); }
char* mkdtemp(char* name) noexcept { return operate<char*>(__func__, path_of(name), nullptr, name); }
int rename(const char* from, const char* to) noexcept { return operate(__func__, path_of(to), -1, from, to); }
int link(const char* from, const char* to) noexcept { return operate(__func__, path_of(to), -1, from, to); }
int unlink(const char* name) noexcept { return operate(__func__, path_of(name), -1, name); }
int unlinkat(int folder, const char* name, int flags) noexcept {
  return operate(__func__, path_of(name, folder), -1, folder, name, flags);
}
int rmdir(const char* name) noexcept { return operate(__func__, path_of(name), -1, name); }
int remove(const char* name) noexcept { return operate(__func__, path_of(name), -1, name); }
}
// NOLINTEND(*-parameter-name)
