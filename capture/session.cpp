#include "capture/session.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

namespace a2av::capture {

Session::Session(Settings settings, const ProcessInfo& process, bool threads)
    : settings_(std::move(settings)),
      rank_(process.rank),
      threads_(threads),
      clock_(threads),
      token_(settings_.folder + "/.unwarned-" + std::to_string(std::hash<std::string>{}(process.job))),
      paused_(settings_.start_paused) {
  const std::string name = "rank-" + std::to_string(rank_) + "-" +
                           std::to_string(clock_ns(CLOCK_REALTIME) / 1000) + "-" + std::to_string(getpid()) +
                           std::string(rank_log::extension);
  try {
    create_folders(settings_.folder);
    recorder_.emplace(settings_.folder + "/" + name, settings_.max_log_bytes, process);
  } catch (const std::exception& error) {
    problem_ = "cannot write a log in " + settings_.folder + ": " + error.what();
    return;
  }
  logging_ = true;
  // A full disk stops every rank at its own moment. The one that removes this file warns for them all.
  const int token = open(token_.c_str(), O_CREAT | O_WRONLY | O_CLOEXEC, 0666);
  if (token < 0) token_.clear();
  if (token >= 0) close(token);
}

void Session::leave_out(bool& noted, const char* reason) {
  if (!noted) recorder_->left_out(reason);
  noted = true;
}

void Session::stop(const char* reason) noexcept {
  const std::lock_guard lock(mutex_);
  if (!logging_.exchange(false)) return;
  recorder_->stop(reason);
  const bool told = !token_.empty() && unlink(token_.c_str()) != 0 && errno == ENOENT;
  if (told && access(settings_.folder.c_str(), F_OK) == 0) return;
  std::fprintf(stderr, "a2av: warning: rank %d stops logging in %s: %s; the application runs on\n", rank_,
               settings_.folder.c_str(), reason);
}

void Session::finish() noexcept {
  const std::lock_guard lock(mutex_);
  if (!logging_.exchange(false)) return;
  recorder_->finish();
  unlink(token_.c_str());
}

}  // namespace a2av::capture
