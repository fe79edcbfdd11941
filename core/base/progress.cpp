#include "core/base/progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <condition_variable>
#include <system_error>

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

Activity::Activity(std::string status) {
  const auto tick = [status = std::move(status), began_ns = monotonic_ns()](const std::stop_token& stop) {
    Progress progress;
    std::mutex mutex;
    std::unique_lock lock(mutex);
    for (auto pause = std::chrono::seconds(2);; pause = std::chrono::seconds(1)) {
      if (std::condition_variable_any().wait_for(lock, stop, pause, [&] { return stop.stop_requested(); }))
        return;
      progress.show(fmt::format("{}, {} s", status, (monotonic_ns() - began_ns) / 1'000'000'000));
    }
  };
  try {
    ticker_ = std::jthread(tick);
  } catch (const std::system_error&) {
    return;  // where no thread may be started, the work goes on in silence
  }
}

}  // namespace a2av
