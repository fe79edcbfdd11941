#pragma once

#include <cstdint>

// The kinds of step in a timeline. Rank logs and traces store these numbers.

namespace a2av {

enum class Action : std::uint8_t {
  send,
  receive,
  collective,  ///< of the rest
  call,        ///< an all-to-all call that is recorded in full
  wait,        ///< for one step that has started
  poll,        ///< a Test or a probe that found nothing, between two stretches of computing
  pause,       ///< a call that no replay makes: file I/O, a one-sided call, or making a communicator
};
inline constexpr std::uint8_t actions = 7;

struct StepKind {
  Action action = Action::poll;
  bool starts : 1 = false;       ///< it is nonblocking
  bool synchronous : 1 = false;  ///< a send that ends only once it is being received
  bool detached : 1 = false;     ///< the rank never waited for its partner
  bool on_device : 1 = false;
  bool unmapped : 1 = false;  ///< a receive into pages that the kernel had yet to provide
  /// A poll stands for many that a working loop made. In rank logs also: a wait names its sender, or a
  /// collective its bytes.
  bool described : 1 = false;
  bool continues : 1 = false;  ///< the call of the step before; it has no code, but goes with the site

  bool operator==(const StepKind&) const = default;
};

inline constexpr std::uint32_t step_codes = 1 << 9;

constexpr std::uint32_t code_of(StepKind kind) {
  return static_cast<std::uint32_t>(kind.action) | (kind.starts ? 8 : 0) | (kind.described ? 16 : 0) |
         (kind.unmapped ? 32 : 0) | (kind.synchronous ? 64 : 0) | (kind.detached ? 128 : 0) |
         (kind.on_device ? 256 : 0);
}

/// Its action may be out of range.
constexpr StepKind step_kind_of(std::uint32_t code) {
  return {static_cast<Action>(code & 7),
          (code & 8) != 0,
          (code & 64) != 0,
          (code & 128) != 0,
          (code & 256) != 0,
          (code & 32) != 0,
          (code & 16) != 0};
}

}  // namespace a2av
