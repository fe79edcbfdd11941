#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace a2av::capture {

/// Appends checksummed chunks to a file. What the kernel has of them survives SIGKILL.
///
/// On a local file system a window of the file is mapped, so it has each chunk at once, with no system call.
/// Elsewhere chunks are written: a server's fault would reach a mapping as SIGBUS, and some refuse to be
/// mapped at all. Rare chunks are written at once, and frequent ones ten times a second.
/// The file stays open, because NFS sends what it has cached when the file is closed, by a kill too.
class LogWriter {
 public:
  /// Creates the file. Throws std::runtime_error, as `append` does when the file cannot grow.
  LogWriter(std::string path, std::uint64_t max_bytes);
  LogWriter(const LogWriter&) = delete;
  LogWriter& operator=(const LogWriter&) = delete;
  ~LogWriter();

  void append(std::string_view payload);
  /// Appends into the room that is always kept for it, trims the file and closes it. A later `append` opens
  /// it again.
  void append_last(std::string_view payload) noexcept;

  /// Appends a *live* chunk of counters, and returns that many zero bytes of it, aligned to 8, which the
  /// caller may change for as long as the writer lives. Where the file is mapped, they are the file's own.
  void* append_live(std::size_t bytes);
  /// Gives the live chunks their checksums, and writes those that are not mapped.
  void refresh_live();

  static constexpr std::size_t max_last_bytes = 240;

 private:
  struct LiveChunk {
    std::uint64_t offset = 0;  ///< of the chunk, in the file
    std::uint64_t payload_offset = 0;
    std::span<char> payload;  ///< its checksum follows
    std::span<char> mapping{};
    std::vector<std::uint64_t> copy{};  ///< that holds it, unless it is mapped
  };

  void open_file(int flags);
  void close_file() noexcept;
  void grow(std::size_t needed);
  void map_window(std::uint64_t end);
  void unmap_window() noexcept;
  void put(std::string_view payload);
  void flush();
  void write_at(std::uint64_t offset, std::string_view bytes) const;

  std::string path_;
  std::uint64_t max_bytes_;
  int file_ = -1;
  bool mappable_ = false;
  std::uint64_t size_ = 0;      ///< of what has been appended
  std::uint64_t room_end_ = 0;  ///< up to here, the limits and the disk have been checked
  std::uint64_t window_offset_ = 0;
  char* window_ = nullptr;  ///< the file from `window_offset_` to `room_end_`, if it is mapped
  std::string unwritten_;   ///< the end of what has been appended
  std::int64_t paid_until_ns_ = INT64_MIN;  ///< each write moves it on
  std::vector<LiveChunk> live_;
};

}  // namespace a2av::capture
