#include "core/base/error.hpp"

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "core/base/text.hpp"

namespace a2av {

void fail_errno(std::string_view what) {
  const int code = errno;
  fail("{}: {}", what, std::generic_category().message(code));
}

Failure current_failure() {
  try {
    throw;
  } catch (const UsageError& error) {
    return {2, error.what()};
  } catch (const std::bad_alloc&) {
    return {1, "out of memory; use a smaller trace or a machine with more memory"};
  } catch (const std::exception& error) {
    return {1, error.what()};
  }
}

void tell(std::string_view level, std::string_view message) {
  std::string line = fmt::format("a2av: {}: ", level);
  for (const std::string_view part : split(message, '\n')) line += printable(part) + '\n';
  std::fputs(line.c_str(), stderr);
}

}  // namespace a2av
