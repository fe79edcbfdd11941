#include "capture/log/log_writer.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/statfs.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <stdexcept>
#include <system_error>

#include "core/base/clock.hpp"
#include "core/base/varint.hpp"
#include "core/trace/file/rank_log_format.hpp"

namespace a2av::capture {
namespace {

constexpr std::size_t framing_bytes = max_varint_bytes + rank_log::checksum_bytes;
constexpr std::size_t kept_bytes = LogWriter::max_last_bytes + framing_bytes;
constexpr std::uint64_t window_bytes = 512 << 10;
constexpr std::size_t most_unwritten_bytes = 64 << 10;
constexpr std::int64_t between_writes_ns = 100'000'000;
/// That a rank may have saved up.
constexpr std::int64_t most_quick_writes = 64;
constexpr const char* at_size_limit = "the log reached its size limit";

[[noreturn]] void fail_with(int code) { throw std::runtime_error(std::generic_category().message(code)); }

bool is_local(int file) {
  constexpr std::uint32_t xfs = 0x58465342;  // older kernel headers lack it
  constexpr std::array<std::uint32_t, 6> local{EXT4_SUPER_MAGIC, xfs,         BTRFS_SUPER_MAGIC,
                                               F2FS_SUPER_MAGIC, TMPFS_MAGIC, OVERLAYFS_SUPER_MAGIC};
  struct statfs disk {};
  return fstatfs(file, &disk) == 0 && std::ranges::count(local, static_cast<std::uint32_t>(disk.f_type)) > 0;
}

char* put_checksum(char* at, std::string_view payload, std::uint64_t offset) {
  return put_little_endian(at, XXH3_64bits_withSeed(payload.data(), payload.size(), offset),
                           rank_log::checksum_bytes);
}

/// Returns the end of the chunk, which is to lie at `offset` in the file.
char* put_chunk(char* at, std::string_view payload, std::uint64_t offset) {
  at = put_varint(at, payload.size());
  std::memcpy(at, payload.data(), payload.size());
  return put_checksum(at + payload.size(), payload, offset);
}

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
  open_file(O_CREAT | O_EXCL);
  mappable_ = is_local(file_);
  try {
    std::array<char, rank_log::magic.size() + 4> preamble{};
    put_little_endian(std::ranges::copy(rank_log::magic, preamble.data()).out, rank_log::version, 4);
    grow(preamble.size() + kept_bytes);
    write_at(0, {preamble.data(), preamble.size()});
    size_ = preamble.size();
    unwritten_.reserve(kept_bytes);
  } catch (...) {
    close_file();
    unlink(path_.c_str());
    throw;
  }
}

LogWriter::~LogWriter() {
  close_file();
  for (const LiveChunk& live : live_) {
    if (!live.mapping.empty()) munmap(live.mapping.data(), live.mapping.size());
  }
}

void LogWriter::open_file(int flags) {
  file_ = open(path_.c_str(), flags | O_RDWR | O_CLOEXEC, 0666);
  if (file_ < 0) fail_with(errno);
  // Out of the way: the application's own files get the numbers that they would without us, and one that
  // closes ours does not get its number next.
  constexpr int high_descriptor = 700;
  if (const int moved = fcntl(file_, F_DUPFD_CLOEXEC, high_descriptor); moved >= 0) {
    close(file_);
    file_ = moved;
  }
}

void LogWriter::close_file() noexcept {
  unmap_window();
  if (file_ >= 0) close(file_);
  file_ = -1;
  room_end_ = size_;
}

void LogWriter::append(std::string_view payload) {
  const std::size_t needed = payload.size() + framing_bytes + kept_bytes;
  if (needed > room_end_ - size_) [[unlikely]]
    grow(needed);
  put(payload);
}

void* LogWriter::append_live(std::size_t bytes) {
  // The type, the number of bytes to skip, and room for aligning.
  std::string payload(2 + 7 + bytes, '\0');
  std::array<char, max_varint_bytes> length{};
  const std::uint64_t offset = size_;
  const std::uint64_t first =
      offset + static_cast<std::uint64_t>(put_varint(length.data(), payload.size()) - length.data());
  const std::size_t skipped = (8 - (first + 2) % 8) % 8;
  payload[0] = static_cast<char>(rank_log::Record::counters);
  payload[1] = static_cast<char>(skipped);
  append(payload);

  LiveChunk live{offset, first, {}};
  const std::uint64_t page = first - first % static_cast<std::uint64_t>(getpagesize());
  void* mapped = !mappable_ ? MAP_FAILED
                            : mmap(nullptr, size_ - page, PROT_READ | PROT_WRITE, MAP_SHARED, file_,
                                   static_cast<off_t>(page));
  if (mapped != MAP_FAILED) {
    live.mapping = {static_cast<char*>(mapped), size_ - page};
    live.payload = live.mapping.subspan(first - page, payload.size());
  } else {
    live.copy.resize((size_ - first) / 8 + 2);
    live.payload = {reinterpret_cast<char*>(live.copy.data()) + first % 8, payload.size()};
    std::ranges::copy(payload, live.payload.begin());
  }
  return live_.emplace_back(std::move(live)).payload.data() + 2 + skipped;
}

void LogWriter::refresh_live() {
  flush();
  for (const LiveChunk& live : live_) {
    char* const first = live.payload.data();
    const char* end = put_checksum(first + live.payload.size(), {first, live.payload.size()}, live.offset);
    if (live.mapping.empty()) write_at(live.payload_offset, {first, end});
  }
}

void LogWriter::append_last(std::string_view payload) noexcept {
  try {
    refresh_live();
    put(payload.substr(0, max_last_bytes));
    flush();
  } catch (const std::exception&) {
    size_ -= unwritten_.size();  // the log then reads as cut off
    unwritten_.clear();
  }
  unmap_window();
  // If this fails, the file ends in zeros, which readers take for its end.
  [[maybe_unused]] const int ignored = ftruncate(file_, static_cast<off_t>(size_));
  close_file();
}

void LogWriter::put(std::string_view payload) {
  if (window_ != nullptr) [[likely]] {
    char* at = window_ + (size_ - window_offset_);
    size_ += static_cast<std::uint64_t>(put_chunk(at, payload, size_) - at);
    return;
  }
  const std::size_t before = unwritten_.size();
  unwritten_.resize(before + payload.size() + framing_bytes);
  unwritten_.resize(
      static_cast<std::size_t>(put_chunk(unwritten_.data() + before, payload, size_) - unwritten_.data()));
  size_ += unwritten_.size() - before;
  const std::int64_t now_ns = monotonic_ns();
  const bool is_due = now_ns >= paid_until_ns_;
  if (is_due)
    paid_until_ns_ =
        std::max(paid_until_ns_, now_ns - most_quick_writes * between_writes_ns) + between_writes_ns;
  if (is_due || unwritten_.size() >= most_unwritten_bytes) flush();
}

[[gnu::noinline]] void LogWriter::flush() {
  if (unwritten_.empty()) return;
  write_at(size_ - unwritten_.size(), unwritten_);
  unwritten_.clear();
}

void LogWriter::write_at(std::uint64_t offset, std::string_view bytes) const {
  // The application may lower its limit at any time.
  if (offset + bytes.size() > file_size_limit()) throw std::runtime_error(at_size_limit);
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t written =
        pwrite(file_, bytes.data() + done, bytes.size() - done, static_cast<off_t>(offset + done));
    if (written < 0 && errno == EINTR) continue;
    if (written <= 0) fail_with(written < 0 ? errno : ENOSPC);
    done += static_cast<std::size_t>(written);
  }
}

[[gnu::noinline]] void LogWriter::grow(std::size_t needed) {
  const std::uint64_t limit = std::min(max_bytes_, file_size_limit());
  if (size_ + needed > limit) throw std::runtime_error(at_size_limit);
  if (file_ < 0) open_file(0);
  const std::uint64_t room = room_on_disk(file_);
  if (room < needed) fail_with(ENOSPC);
  // Other ranks need the same room, so only a little of it is taken ahead.
  const std::uint64_t end = std::min(limit, size_ + needed + std::min(window_bytes, room / 64));
  if (mappable_) map_window(end);
  room_end_ = end;
}

void LogWriter::map_window(std::uint64_t end) {
  // The blocks are reserved first: a store into a hole on a full disk raises SIGBUS.
  int code = EINTR;
  while (code == EINTR)
    code = posix_fallocate(file_, static_cast<off_t>(size_), static_cast<off_t>(end - size_));
  if (code != 0) fail_with(code);

  unmap_window();
  window_offset_ = size_ - size_ % static_cast<std::uint64_t>(getpagesize());
  void* mapped = mmap(nullptr, end - window_offset_, PROT_READ | PROT_WRITE, MAP_SHARED, file_,
                      static_cast<off_t>(window_offset_));
  mappable_ = mapped != MAP_FAILED;
  if (!mappable_) return;
  window_ = static_cast<char*>(mapped);
#ifdef MADV_POPULATE_WRITE
  madvise(mapped, end - window_offset_, MADV_POPULATE_WRITE);  // cheaper than a fault per page
#endif
}

void LogWriter::unmap_window() noexcept {
  if (window_ != nullptr) munmap(window_, room_end_ - window_offset_);
  window_ = nullptr;
}

}  // namespace a2av::capture
