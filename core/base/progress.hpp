#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <thread>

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

/// Says what is being done, and for how long, once that has taken a moment.
class Activity {
 public:
  explicit Activity(std::string status);

 private:
  std::jthread ticker_;
};

}  // namespace a2av
