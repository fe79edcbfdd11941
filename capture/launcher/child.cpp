#include "capture/launcher/child.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmath>
#include <csignal>
#include <memory>
#include <optional>
#include <set>
#include <utility>

#include "base/clock.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "capture/launcher/process_tree.hpp"

namespace a2av::capture {
namespace {

/// A shell runs its trap only when the command in the foreground has ended. So a script gets this long to
/// pass SIGTERM on by itself, and then its launcher gets it from us.
constexpr double script_grace_s = 3;
/// How long what a script has left behind is waited for, once it has been told to end.
constexpr double orphan_grace_s = 30;

double now_s() { return static_cast<double>(monotonic_ns()) / 1e9; }

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

pid_t spawn(const Launch& launch, const sigset_t& mask, std::optional<int> output) {
  std::vector<std::string> command = launch.command;
  std::vector<std::string> variables;
  for (const auto& [name, value] : launch.environment) variables.push_back(fmt::format("{}={}", name, value));
  posix_spawnattr_t attributes{};
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &mask);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  posix_spawn_file_actions_t files{};
  posix_spawn_file_actions_init(&files);
  if (output) {
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&files, *output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, *output, STDERR_FILENO);
  }
  pid_t child = 0;
  const int code = posix_spawnp(&child, command[0].c_str(), &files, &attributes, pointers_to(command).data(),
                                pointers_to(variables).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  errno = code;
  if (code != 0) fail_errno("cannot run " + excerpt(command[0]));
  return child;
}

sigset_t watched_signals() {
  sigset_t watched{};
  sigemptyset(&watched);
  for (const int signal : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU})
    sigaddset(&watched, signal);
  return watched;
}

/// A command that runs. The watched signals are blocked meanwhile, and taken one by one.
class Child {
 public:
  Child(const Launch& launch, std::optional<int> output) {
    std::signal(SIGCHLD, SIG_DFL);     // if it is ignored, the child's status is thrown away
    prctl(PR_SET_CHILD_SUBREAPER, 1);  // what a script leaves running becomes our own child
    sigprocmask(SIG_BLOCK, &watched_, &mask_before_);
    id_ = spawn(launch, mask_before_, output);
  }

  Outcome wait(double limit_s) {
    Outcome outcome;
    const double deadline_s = now_s() + limit_s;
    while (reap(), !status_) {
      if (now_s() > deadline_s && !std::exchange(outcome.timed_out, true)) pass_on(SIGTERM, false);
      if (now_s() > deadline_s + orphan_grace_s) kill(id_, SIGKILL);
      if (ending_ == SIGTERM && now_s() > ending_since_s_ + script_grace_s) {
        for (const pid_t launcher : launchers_under(id_, running_processes())) tell_once(launcher);
      }
      take_signal(ending_ != 0 || std::isfinite(limit_s));
    }
    // If a script died of the signal, its launcher is still running, and the ranks are still logging.
    for (const double since_s = now_s(); ending_ != 0 && now_s() < since_s + orphan_grace_s && tell_orphans();
         reap())
      take_signal(true);
    outcome.status = *status_;
    return outcome;
  }

  [[nodiscard]] bool was_signalled() const { return ending_ != 0; }
  void restore_signals() const { sigprocmask(SIG_SETMASK, &mask_before_, nullptr); }

 private:
  void reap() {
    int status = 0;
    for (pid_t ended = 0; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
      if (ended == id_) status_ = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    }
  }

  void take_signal(bool briefly) {
    siginfo_t info{};
    const timespec moment{0, 100'000'000};
    const int signal = sigtimedwait(&watched_, &info, briefly ? &moment : nullptr);
    if (signal > 0 && signal != SIGCHLD)
      pass_on(signal, info.si_code == SI_KERNEL && (signal == SIGINT || signal == SIGQUIT));
  }

  /// The terminal sends its Ctrl-C to the others too, and mpirun takes a second one as an order to skip its
  /// clean-up.
  void pass_on(int signal, bool from_keyboard) {
    if (!from_keyboard && !status_) kill(id_, signal);
    const bool ends = signal == SIGTERM || signal == SIGINT || signal == SIGHUP || signal == SIGQUIT;
    if (!ends || ending_ == SIGTERM) return;
    told_.insert(id_);
    from_keyboard_ = from_keyboard;
    ending_ = signal;
    ending_since_s_ = now_s();
  }

  /// SIGTERM, whatever we were sent: a script's background jobs ignore SIGINT.
  void tell_once(pid_t process) {
    if (told_.insert(process).second && !from_keyboard_) kill(process, SIGTERM);
  }

  /// Returns whether there are any. A daemon, which has left our session, is none of ours.
  bool tell_orphans() {
    bool any = false;
    for (const RunningProcess& process : running_processes()) {
      if (process.parent != getpid()) continue;
      if (process.session != getsid(0) && launchers_under(process.id, {process}).empty()) continue;
      tell_once(process.id);
      any = true;
    }
    return any;
  }

  sigset_t watched_ = watched_signals();
  sigset_t mask_before_{};
  pid_t id_ = 0;
  std::optional<int> status_;
  int ending_ = 0;  ///< the signal that asked for an end
  bool from_keyboard_ = false;
  double ending_since_s_ = 0;
  std::set<pid_t> told_;
};

}  // namespace

Environment own_environment() {
  Environment environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (const std::size_t equals = text.find('='); equals != std::string_view::npos)
      environment.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return environment;
}

int run_child(const Launch& launch) {
  const int status = Child(launch, std::nullopt).wait(INFINITY).status;
  const auto handler = std::signal(SIGINT, SIG_IGN);  // which drops one that is pending
  std::signal(SIGINT, handler);
  sigset_t blocked = watched_signals();
  sigdelset(&blocked, SIGINT);
  sigprocmask(SIG_SETMASK, &blocked, nullptr);
  return status;
}

Outcome run_for_output(const Launch& launch, double limit_s) {
  const auto close_file = [](std::FILE* file) { std::fclose(file); };
  const std::unique_ptr<std::FILE, decltype(close_file)> output(std::tmpfile());
  if (!output) fail_errno("cannot make a temporary file");
  Child child(launch, fileno(output.get()));
  Outcome outcome = child.wait(limit_s);
  child.restore_signals();
  if (child.was_signalled() && !outcome.timed_out) fail("interrupted");
  outcome.output = read_file(fmt::format("/proc/self/fd/{}", fileno(output.get())));
  return outcome;
}

}  // namespace a2av::capture
