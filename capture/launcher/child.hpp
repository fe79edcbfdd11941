#pragma once

#include <map>
#include <string>
#include <vector>

namespace a2av::capture {

using Environment = std::map<std::string, std::string>;

struct Launch {
  std::vector<std::string> command;
  Environment environment;
};

Environment own_environment();

/// Runs the command, passes on the signals that this process is sent, and returns its exit status as a shell
/// would. A signal to end also reaches a launcher inside a script, and that launcher is waited for.
/// Afterwards only SIGINT and SIGKILL end this process, so that a batch system's warning does not.
int run_child(const Launch& launch);

struct Outcome {
  int status = 0;
  bool timed_out = false;
  std::string output{};  ///< standard output and standard error together
};

/// Runs the command without input, and ends it after `limit_s`. Throws if this process is told to end
/// meanwhile.
Outcome run_for_output(const Launch& launch, double limit_s);

}  // namespace a2av::capture
