#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/base/error.hpp"

namespace a2av::launch {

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
  double seconds = 0;
  std::string output{};  ///< standard output and standard error together

  [[nodiscard]] bool succeeded() const { return status == 0 && !timed_out; }
  /// "ended with status 1", and below it the start of the output.
  [[nodiscard]] std::string ending() const;
};

/// This process was told to end while a command ran.
class Interrupted : public Error {
 public:
  using Error::Error;
};

/// How long what has been told to end is waited for, before it is killed.
inline constexpr double usual_grace_s = 30;

/// Runs the command without input, and ends it after `limit_s`. Throws if this process is told to end
/// meanwhile.
Outcome run_for_output(const Launch& launch, double limit_s, double grace_s = usual_grace_s);

/// For a command that is run several times. Its output goes to standard error. If our input is a file, it
/// reads that from the start. Throws if this process is told to end meanwhile.
Outcome run_again(const Launch& launch);

}  // namespace a2av::launch
