#include "cli/child.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "base/error.hpp"
#include "base/text.hpp"

namespace a2av::cli {
namespace {

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

pid_t spawn(const Launch& launch, const sigset_t& mask) {
  std::vector<std::string> command = launch.command;
  std::vector<std::string> variables;
  for (const auto& [name, value] : launch.environment) variables.push_back(fmt::format("{}={}", name, value));
  posix_spawnattr_t attributes{};
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &mask);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  pid_t child = 0;
  const int code = posix_spawnp(&child, command[0].c_str(), nullptr, &attributes, pointers_to(command).data(),
                                pointers_to(variables).data());
  posix_spawnattr_destroy(&attributes);
  errno = code;
  if (code != 0) fail_errno("cannot run " + excerpt(command[0]));
  return child;
}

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
  sigset_t watched{};
  sigset_t before{};
  sigemptyset(&watched);
  for (const int signal : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU})
    sigaddset(&watched, signal);
  std::signal(SIGCHLD, SIG_DFL);  // if it is ignored, the child's status is thrown away
  sigprocmask(SIG_BLOCK, &watched, &before);
  const pid_t child = spawn(launch, before);

  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    siginfo_t info{};
    const int signal = sigwaitinfo(&watched, &info);
    // The terminal has sent its Ctrl-C to the child too, and mpirun takes a second one as an order to skip
    // its clean-up.
    const bool from_keyboard = info.si_code == SI_KERNEL && (signal == SIGINT || signal == SIGQUIT);
    if (signal > 0 && signal != SIGCHLD && !from_keyboard) kill(child, signal);
  }
  const auto handler = std::signal(SIGINT, SIG_IGN);  // which drops one that is pending
  std::signal(SIGINT, handler);
  sigdelset(&watched, SIGINT);
  sigprocmask(SIG_SETMASK, &watched, nullptr);
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

}  // namespace a2av::cli
