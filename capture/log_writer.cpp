#include "capture/log_writer.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <system_error>

#include "base/varint.hpp"
#include "trace/rank_log_format.hpp"

namespace a2av::capture {
namespace {

constexpr std::size_t framing_bytes = max_varint_bytes + rank_log::checksum_bytes;
constexpr std::size_t kept_bytes = LogWriter::max_last_bytes + framing_bytes;
constexpr std::uint64_t window_bytes = 512 << 10;

[[noreturn]] void fail_with(int code) { throw std::runtime_error(std::generic_category().message(code)); }

class Descriptor {
 public:
  Descriptor(const std::string& path, int flags) : fd_(open(path.c_str(), flags | O_RDWR | O_CLOEXEC, 0666)) {
    if (fd_ < 0) fail_with(errno);
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { close(fd_); }
  [[nodiscard]] int get() const { return fd_; }

 private:
  int fd_;
};

/// Growing a file past `ulimit -f` raises SIGXFSZ, which would kill the application.
std::uint64_t file_size_limit() {
  rlimit limit{};
  return getrlimit(RLIMIT_FSIZE, &limit) == 0 ? limit.rlim_cur : UINT64_MAX;
}

/// The last of the disk is left to the application, and to file systems that copy on write.
std::uint64_t room_on_disk(int fd) {
  struct statvfs disk {};
  if (fstatvfs(fd, &disk) != 0 || disk.f_blocks == 0) return UINT64_MAX;
  const std::uint64_t free = disk.f_bavail * disk.f_frsize;
  return free - std::min({free, std::uint64_t{64} << 20, disk.f_blocks * disk.f_frsize / 20});
}

}  // namespace

LogWriter::LogWriter(std::string path, std::uint64_t max_bytes)
    : path_(std::move(path)), max_bytes_(max_bytes) {
  const Descriptor created(path_, O_CREAT | O_EXCL);
  try {
    grow(rank_log::magic.size() + 4 + kept_bytes);
  } catch (...) {
    unlink(path_.c_str());
    throw;
  }
  next_ = put_little_endian(std::ranges::copy(rank_log::magic, next_).out, rank_log::version, 4);
}

LogWriter::~LogWriter() { unmap(); }

void LogWriter::append(std::string_view payload) {
  const std::size_t needed = payload.size() + framing_bytes + kept_bytes;
  if (needed > static_cast<std::size_t>(end_ - next_)) [[unlikely]]
    grow(needed);
  put(payload);
}

void LogWriter::append_last(std::string_view payload) noexcept {
  put(payload.substr(0, max_last_bytes));
  const auto size = static_cast<off_t>(window_offset_) + (next_ - window_);
  unmap();
  // If this fails, the file ends in zeros, which readers take for its end.
  [[maybe_unused]] const int ignored = truncate(path_.c_str(), size);
}

void LogWriter::put(std::string_view payload) noexcept {
  const std::uint64_t offset = window_offset_ + static_cast<std::uint64_t>(next_ - window_);
  char* at = put_varint(next_, payload.size());
  std::memcpy(at, payload.data(), payload.size());
  next_ = put_little_endian(at + payload.size(), XXH3_64bits_withSeed(payload.data(), payload.size(), offset),
                            rank_log::checksum_bytes);
}

[[gnu::noinline]] void LogWriter::grow(std::size_t needed) {
  const std::uint64_t used = window_offset_ + static_cast<std::uint64_t>(next_ - window_);
  const std::uint64_t start = used - used % static_cast<std::uint64_t>(getpagesize());
  const std::uint64_t limit = std::min(max_bytes_, file_size_limit());
  if (used + needed > limit) throw std::runtime_error("the log reached its size limit");
  const Descriptor file(path_, 0);
  const std::uint64_t room = room_on_disk(file.get());
  if (room < needed) fail_with(ENOSPC);
  // Other ranks need the same room, so only a little of it is taken ahead.
  const std::uint64_t end = std::min(limit, used + needed + std::min(window_bytes, room / 64));

  // The blocks are reserved first: a store into a hole on a full disk raises SIGBUS.
  int code = EINTR;
  while (code == EINTR)
    code = posix_fallocate(file.get(), static_cast<off_t>(used), static_cast<off_t>(end - used));
  if (code != 0) fail_with(code);
  void* mapped =
      mmap(nullptr, end - start, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), static_cast<off_t>(start));
  if (mapped == MAP_FAILED) fail_with(errno);

#ifdef MADV_POPULATE_WRITE
  madvise(mapped, end - start,
          MADV_POPULATE_WRITE);  // cheaper than a fault per page, where the kernel has it
#endif

  unmap();
  window_offset_ = start;
  window_ = static_cast<char*>(mapped);
  next_ = window_ + (used - start);
  end_ = window_ + (end - start);
}

void LogWriter::unmap() noexcept {
  if (window_ != nullptr) munmap(window_, static_cast<std::size_t>(end_ - window_));
  window_ = next_ = end_ = nullptr;
}

}  // namespace a2av::capture
