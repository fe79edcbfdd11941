#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <string_view>

namespace a2av {

/// The job cannot be done. The message names the file, the line and the remedy. Exit status 1.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The command line is wrong. Exit status 2.
class UsageError : public Error {
 public:
  using Error::Error;
};

template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(fmt::format(format, std::forward<Args>(args)...));
}

template <class... Args>
[[noreturn]] void fail_usage(fmt::format_string<Args...> format, Args&&... args) {
  throw UsageError(fmt::format(format, std::forward<Args>(args)...));
}

/// Throws "`what`: <the text of errno>".
[[noreturn]] void fail_errno(std::string_view what);

struct Failure {
  int status = 0;
  std::string message;
};

/// Describes the exception in flight. Call it inside a catch block.
Failure current_failure();

/// One line on standard error, "a2av: `level`: `message`".
void tell(std::string_view level, std::string_view message);
inline void warn(std::string_view message) { tell("warning", message); }
inline void note(std::string_view message) { tell("note", message); }

}  // namespace a2av
