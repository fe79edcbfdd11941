#pragma once

#if __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#else
#include <catch2/catch.hpp>
#endif

#include <cmath>
#include <functional>
#include <string>

#include "core/trace/trace.hpp"

namespace a2av::testing {

inline bool near(double value, double expected, double tolerance = 1e-9) {
  return std::abs(value - expected) <= tolerance * std::abs(expected);
}
inline bool contains(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

inline std::vector<HostId> on_hosts(std::initializer_list<Id> numbers) {
  std::vector<HostId> hosts;
  for (const Id number : numbers) hosts.push_back(HostId{number});
  return hosts;
}

/// The message of the Error that `action` throws, or "no error".
std::string error_of(const std::function<void()>& action);

/// The choices of one trial of a property. RapidCheck makes them, and shrinks them on a failure.
std::uint64_t draw(std::uint64_t low, std::uint64_t high);
/// Runs trials from a fixed seed, or as RC_PARAMS says. `property` returns what is wrong, or nothing.
bool holds(const std::function<std::string()>& property);

/// A drawn trace of blocking calls, with sub-communicators in any order, repeats and empty patterns.
Trace draw_trace();

/// A folder that is removed with all in it.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();
  std::string operator/(const std::string& name) const { return path_ + "/" + name; }

 private:
  std::string path_;
};

}  // namespace a2av::testing
