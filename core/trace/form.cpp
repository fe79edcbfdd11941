#include "core/trace/form.hpp"

#include <array>

#include "core/base/error.hpp"

namespace a2av {

Form form_of_code(std::uint64_t code) {
  if (code >= 256 || (code & 3) == 3 || (code >> 2 & 3) == 3 || (code & 80) == 80)
    fail("a call has the unknown form {}", code);
  return {static_cast<Collective>(code & 3),
          static_cast<Mode>(code >> 2 & 3),
          (code & 16) != 0,
          (code & 32) != 0,
          (code & 64) != 0,
          (code & 128) != 0};
}

std::string function_name(Form form) {
  constexpr std::array endings{"v", "", "w"};
  const bool nonblocking = form.mode == Mode::nonblocking;
  const char* plain = nonblocking ? "Ia" : "A";
  const char* neighbor = nonblocking ? "Ineighbor_a" : "Neighbor_a";
  return fmt::format("MPI_{}lltoall{}{}{}", form.neighbor ? neighbor : plain,
                     endings.at(static_cast<std::size_t>(form.collective)),
                     form.mode == Mode::persistent ? "_init" : "", form.large_count ? "_c" : "");
}

std::string form_name(Form form) { return function_name(form) + (form.in_place ? " in place" : ""); }

}  // namespace a2av
