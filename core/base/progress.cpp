#include "core/base/progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "core/base/clock.hpp"

namespace a2av {

Progress::Progress() : terminal_(isatty(STDERR_FILENO) == 1) {}

Progress::~Progress() {
  if (terminal_ && due_ns_ != 0) std::fputs("\r\x1b[K", stderr);
}

void Progress::show(std::string_view status) {
  const std::int64_t now = monotonic_ns();
  if (now < due_ns_) return;
  due_ns_ = now + (terminal_ ? 200'000'000 : 5'000'000'000);
  const std::string line =
      terminal_ ? fmt::format("\r\x1b[Ka2av: {}", status) : fmt::format("a2av: {}\n", status);
  std::fputs(line.c_str(), stderr);
}

}  // namespace a2av
