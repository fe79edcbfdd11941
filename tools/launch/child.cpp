#include "tools/launch/child.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <memory>
#include <optional>
#include <set>
#include <utility>

#include "core/base/clock.hpp"
#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "tools/launch/guardian.hpp"
#include "tools/launch/process_tree.hpp"

namespace a2av::launch {
namespace {

/// A shell runs its trap only when the command in the foreground has ended. So a script gets this long to
/// pass SIGTERM on by itself, and then its launcher gets it from us.
constexpr double script_grace_s = 3;

double now_s() { return static_cast<double>(monotonic_ns()) / 1e9; }

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

struct Redirection {
  int output = 0;
  bool keeps_input = false;
};

pid_t spawn(const Launch& launch, const sigset_t& mask, std::optional<Redirection> redirection) {
  std::vector<std::string> command = launch.command;
  std::vector<std::string> variables;
  for (const auto& [name, value] : launch.environment) variables.push_back(fmt::format("{}={}", name, value));
  posix_spawnattr_t attributes{};
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &mask);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  posix_spawn_file_actions_t files{};
  posix_spawn_file_actions_init(&files);
  if (redirection) {
    if (!redirection->keeps_input)
      posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&files, redirection->output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, redirection->output, STDERR_FILENO);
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
  Child(const Launch& launch, std::optional<Redirection> redirection) {
    std::signal(SIGCHLD, SIG_DFL);     // if it is ignored, the child's status is thrown away
    prctl(PR_SET_CHILD_SUBREAPER, 1);  // what a script leaves running becomes our own child
    sigprocmask(SIG_BLOCK, &watched_, &mask_before_);
    id_ = spawn(launch, mask_before_, redirection);
    guardian_.emplace(id_);
  }

  Outcome wait(double limit_s, double grace_s = usual_grace_s) {
    Outcome outcome;
    const double began_s = now_s();
    const double deadline_s = began_s + limit_s;
    while (reap(), !status_) {
      if (now_s() > deadline_s && !std::exchange(outcome.timed_out, true)) pass_on(SIGTERM, false);
      if (now_s() > deadline_s + grace_s) kill(id_, SIGKILL);
      if (ending_ == SIGTERM && now_s() > ending_since_s_ + script_grace_s) {
        for (const pid_t launcher : launchers_under(id_, running_processes())) tell_once(launcher);
      }
      take_signal(ending_ != 0 || std::isfinite(limit_s));
    }
    outcome.seconds = now_s() - began_s;
    // If a script died of the signal, its launcher is still running, and the ranks are still logging.
    const double given_up_s = outcome.timed_out ? deadline_s + grace_s : now_s() + grace_s;
    for (; ending_ != 0 && now_s() < given_up_s && !orphans().empty(); reap()) {
      for (const pid_t orphan : orphans()) tell_once(orphan);
      take_signal(true);
    }
    // What hangs would go on spinning beside the next launch.
    for (; outcome.timed_out && now_s() < given_up_s + grace_s && !orphans().empty(); reap()) {
      for (const pid_t orphan : orphans()) kill(orphan, SIGKILL);
      take_signal(true);
    }
    outcome.status = *status_;
    return outcome;
  }

  /// For a command after which this process goes on.
  Outcome wait_and_restore(double limit_s, double grace_s) {
    Outcome outcome = wait(limit_s, grace_s);
    sigprocmask(SIG_SETMASK, &mask_before_, nullptr);
    if (ending_ != 0 && !outcome.timed_out) throw Interrupted("interrupted");
    return outcome;
  }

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

  /// A daemon, which has left our session, is none of ours.
  static std::vector<pid_t> orphans() {
    std::vector<pid_t> ours;
    for (const RunningProcess& process : running_processes()) {
      if (process.parent == getpid() &&
          (process.session == getsid(0) || !launchers_under(process.id, {process}).empty()))
        ours.push_back(process.id);
    }
    return ours;
  }

  sigset_t watched_ = watched_signals();
  sigset_t mask_before_{};
  pid_t id_ = 0;
  std::optional<Guardian> guardian_;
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

Outcome run_for_output(const Launch& launch, double limit_s, double grace_s) {
  const auto close_file = [](std::FILE* file) { std::fclose(file); };
  const std::unique_ptr<std::FILE, decltype(close_file)> output(std::tmpfile());
  if (!output) fail_errno("cannot make a temporary file");
  Outcome outcome = Child(launch, Redirection{fileno(output.get())}).wait_and_restore(limit_s, grace_s);
  outcome.output = read_file(fmt::format("/proc/self/fd/{}", fileno(output.get())));
  return outcome;
}

Outcome run_again(const Launch& launch) {
  const bool rewound = lseek(STDIN_FILENO, 0, SEEK_SET) == 0;
  return Child(launch, Redirection{STDERR_FILENO, rewound}).wait_and_restore(INFINITY, usual_grace_s);
}

std::string Outcome::ending() const {
  std::vector<std::string_view> lines = words(output, "\n");
  // Open MPI's rulers.
  std::erase_if(
      lines, [](std::string_view line) { return line.find_first_not_of("-=* ") == std::string_view::npos; });
  std::string text = timed_out ? "did not end, and was stopped after " + format_time(seconds)
                               : fmt::format("ended with status {}", status);
  for (const std::string_view line : std::span(lines).first(std::min<std::size_t>(lines.size(), 12)))
    text += "\n  | " + std::string(line);
  return text;
}

}  // namespace a2av::launch
