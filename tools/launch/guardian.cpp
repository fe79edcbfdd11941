#include "tools/launch/guardian.hpp"

#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "core/base/work_folder.hpp"
#include "tools/launch/child.hpp"
#include "tools/launch/process_tree.hpp"

namespace a2av::launch {
namespace {

/// A launcher takes its ranks with it only if it is asked politely.
void end_command(pid_t command) {
  std::vector<pid_t> left = launchers_under(command, running_processes());
  if (std::ranges::count(left, command) == 0) left.push_back(command);
  for (const pid_t process : left) kill(process, SIGTERM);
  for (int tenths = 0; tenths < 10 * usual_grace_s && !left.empty(); ++tenths) {
    usleep(100'000);
    const std::vector<RunningProcess> running = running_processes();
    std::erase_if(left, [&](pid_t id) { return std::ranges::count(running, id, &RunningProcess::id) == 0; });
  }
  for (const pid_t process : left) kill(process, SIGKILL);
}

[[noreturn]] void guard(pid_t command, int pipe) noexcept {
  // A signal for a2av's process group or name does not reach it, and it holds nobody's output open.
  setsid();
  prctl(PR_SET_NAME, "launch-guardian");
  for (const int file : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) close(file);
  if (char dismissal = 0; read(pipe, &dismissal, 1) == 0) {
    end_command(command);
    for (const std::string& folder : WorkFolder::all()) remove_folder(folder);
  }
  _exit(0);
}

}  // namespace

Guardian::Guardian(pid_t command) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return;
  id_ = fork();
  if (id_ == 0) {
    close(ends[1]);
    guard(command, ends[0]);
  }
  close(ends[0]);
  pipe_ = ends[1];
}

Guardian::~Guardian() {
  send(pipe_, "", 1, MSG_NOSIGNAL);
  close(pipe_);
  if (id_ > 0) waitpid(id_, nullptr, 0);
}

}  // namespace a2av::launch
