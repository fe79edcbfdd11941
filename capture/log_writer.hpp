#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace a2av::capture {

/// Appends checksummed chunks to a file through a shared mapping, so that what was appended survives SIGKILL
/// with no system call per chunk. Only a window of the file is mapped, and no descriptor is held.
class LogWriter {
 public:
  /// Creates the file. Throws std::runtime_error, as `append` does when the file cannot grow.
  LogWriter(std::string path, std::uint64_t max_bytes);
  LogWriter(const LogWriter&) = delete;
  LogWriter& operator=(const LogWriter&) = delete;
  ~LogWriter();

  void append(std::string_view payload);
  /// Appends into the room that is always kept for it, and trims the file. Nothing may follow.
  void append_last(std::string_view payload) noexcept;

  static constexpr std::size_t max_last_bytes = 240;

 private:
  void grow(std::size_t needed);
  void put(std::string_view payload) noexcept;
  void unmap() noexcept;

  std::string path_;
  std::uint64_t max_bytes_;
  std::uint64_t window_offset_ = 0;
  char* window_ = nullptr;
  char* next_ = nullptr;
  char* end_ = nullptr;
};

}  // namespace a2av::capture
