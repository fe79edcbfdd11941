// Preloaded, it makes rank logs behave as on another file system. With FILE_SYSTEM=nfs they are on NFS, and
// to map one is a fault; with FILE_SYSTEM=unmappable they are local, and refuse to be mapped.
// With FILE_SYSTEM=no_memory_for_capture, the recorder can map no memory either.
// With COUNT_WRITES, each write to a log says so.

#include <dlfcn.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/statfs.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <string>

namespace {

bool is_log(int file) {
  if (file < 0) return false;
  std::array<char, 4096> path{};
  const std::string link = "/proc/self/fd/" + std::to_string(file);
  return readlink(link.c_str(), path.data(), path.size() - 1) > 0 &&
         std::string_view(path.data()).ends_with(".a2avlog");
}

bool is_denied(const void* caller) {
  const char* file_system = std::getenv("FILE_SYSTEM");
  Dl_info found{};
  return file_system != nullptr && std::string_view(file_system) == "no_memory_for_capture" &&
         dladdr(caller, &found) != 0 &&
         std::string_view(found.dli_fname).find("a2av_recorder") != std::string::npos;
}

bool on_nfs() { return std::getenv("FILE_SYSTEM") == std::string("nfs"); }

}  // namespace

// NOLINTBEGIN(*-parameter-name)
extern "C" int fstatfs(int file, struct statfs* disk) noexcept {
  const int code = reinterpret_cast<decltype(&fstatfs)>(dlsym(RTLD_NEXT, "fstatfs"))(file, disk);
  if (is_log(file) && on_nfs()) disk->f_type = NFS_SUPER_MAGIC;
  return code;
}

extern "C" ssize_t pwrite(int file, const void* bytes, size_t size, off_t offset) {
  if (is_log(file) && std::getenv("COUNT_WRITES") != nullptr) dprintf(STDERR_FILENO, "wrote\n");
  return reinterpret_cast<decltype(&pwrite)>(dlsym(RTLD_NEXT, "pwrite"))(file, bytes, size, offset);
}

extern "C" void* mmap(void* at, size_t size, int protection, int flags, int file, off_t offset) noexcept {
  if (!is_log(file) && !is_denied(__builtin_return_address(0)))
    return reinterpret_cast<decltype(&mmap)>(dlsym(RTLD_NEXT, "mmap"))(at, size, protection, flags, file,
                                                                       offset);
  if (on_nfs()) std::abort();
  errno = ENODEV;
  return MAP_FAILED;
}
// NOLINTEND(*-parameter-name)
