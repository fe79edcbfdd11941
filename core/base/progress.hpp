#pragma once

#include <cstdint>
#include <string_view>

namespace a2av {

/// A status line on standard error: redrawn on a terminal, and a line every few seconds in a log.
class Progress {
 public:
  Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void show(std::string_view status);

 private:
  bool terminal_;
  std::int64_t due_ns_ = 0;
};

}  // namespace a2av
