#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>

namespace a2av {

enum class Collective : std::uint8_t { alltoallv, alltoall, alltoallw };
enum class Mode : std::uint8_t { blocking, nonblocking, persistent };

/// How a call was made.
struct Form {
  Collective collective = Collective::alltoallv;
  Mode mode = Mode::blocking;
  bool in_place = false;
  bool large_count = false;
  bool neighbor = false;   ///< a neighbourhood collective, which is never in place
  bool on_device = false;  ///< some rank's buffer was on a GPU

  bool operator==(const Form&) const = default;
};

/// The byte that stands for a form in traces and rank logs.
constexpr std::uint8_t form_code(Form form) {
  return static_cast<std::uint8_t>(static_cast<int>(form.collective) | static_cast<int>(form.mode) << 2 |
                                   (form.in_place ? 16 : 0) | (form.large_count ? 32 : 0) |
                                   (form.neighbor ? 64 : 0) | (form.on_device ? 128 : 0));
}

/// Calls are the same wherever their buffers lie.
constexpr Form on_host(Form form) {
  form.on_device = false;
  return form;
}

/// Throws an Error for a code that no form has.
Form form_of_code(std::uint64_t code);
/// "MPI_Ialltoallv_c"
std::string function_name(Form form);
/// The function's name, followed by " in place" where it was.
std::string form_name(Form form);

}  // namespace a2av
