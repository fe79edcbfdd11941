#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/ids.hpp"
#include "core/trace/rest_kinds.hpp"

namespace a2av {

/// All messages of one size class from one world rank to another.
struct RestMessages {
  RestFunction function = RestFunction::send;
  Rank src = 0;
  Rank dst = 0;
  std::uint64_t messages = 0;
  Bytes bytes = 0;
  bool on_device = false;  ///< some were sent from a GPU

  bool operator==(const RestMessages&) const = default;
};

/// All calls of one collective and size class among the same ranks.
struct RestCollective {
  RestFunction function = RestFunction::barrier;
  Id group = 0;
  Rank root = 0;  ///< the position that was the root most often
  std::uint64_t calls = 0;
  Bytes bytes = 0;  ///< of one rank's block, summed over the calls
  bool on_device = false;

  bool operator==(const RestCollective&) const = default;
};

/// All one-sided calls of one world rank to another, whichever way their bytes go.
struct OneSidedPair {
  Rank origin = 0;
  Rank target = 0;
  std::uint64_t calls = 0;
  Bytes bytes = 0;

  auto operator<=>(const OneSidedPair&) const = default;
};

/// What one rank spent in a class, its Waits and Tests included.
struct RestTime {
  std::uint64_t calls = 0;
  std::int64_t time_ns = 0;

  bool operator==(const RestTime&) const = default;
};

/// Where one rank's time inside MPI went. No moment counts twice.
struct RestTimes {
  std::array<RestTime, rest_classes> classes{};
  /// In the recorded calls. Earlier releases have neither this nor what follows, and added up all threads'
  /// times.
  std::optional<std::int64_t> all_to_all_ns{};
  Bytes one_sided_bytes = 0;
  std::uint64_t management_calls =
      0;  ///< which make or free communicators and windows, and count as collectives
  std::vector<RestTime> functions{};  ///< as `Rest::functions` has them, the all-to-all ones too

  bool operator==(const RestTimes&) const = default;
};

/// A summary of an application's MPI calls other than the recorded all-to-all ones.
struct Rest {
  std::vector<RestMessages> messages;  ///< by function, sender, receiver and falling size
  std::vector<Group> groups;
  std::vector<RestCollective> collectives;
  std::vector<RestTimes> times;           ///< empty, or per rank
  bool whole = true;                      ///< no call, and no call's traffic, was left out
  bool stands_in = false;                 ///< the trace had no calls, and has these messages in their place
  std::vector<std::string> functions{};   ///< those that any rank called
  std::vector<OneSidedPair> one_sided{};  ///< in order. They go with the times, since no replay makes them.

  void forget_times() {
    times.clear();
    functions.clear();
    one_sided.clear();
  }
  [[nodiscard]] bool has_traffic() const { return !messages.empty() || !collectives.empty(); }
  /// Of its messages, and of one rank's blocks.
  [[nodiscard]] double bytes() const;
  bool operator==(const Rest&) const = default;
};

/// Puts the messages and the collectives in order, and adds up those of one key and size class.
void normalise(Rest& rest);
/// A hash of its traffic.
std::uint64_t rest_identity(const Rest& rest);

/// "MPI_Allreduce", or "point-to-point".
std::string_view function_name(RestFunction function);

}  // namespace a2av
