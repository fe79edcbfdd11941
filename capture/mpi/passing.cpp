// The hooks of the common calls that are not recorded. All that matters of them is that they warm the
// library.

#include <utility>

#include "capture/mpi/hooks.hpp"
#include "capture/preload/functions.hpp"

namespace a2av::capture {
namespace {

template <std::size_t>
using AnyArgument = std::uintptr_t;

template <std::size_t... Index>
int pass_on(const Interception& interception, AnyArgument<Index>... arguments) {
  const int code = call_next(interception, arguments...);
  if (rank_capture != nullptr) rank_capture->note_library_ran();
  return code;
}

template <std::size_t... Index>
Hook passing_hook(std::string_view function, std::index_sequence<Index...> /*arguments*/) {
  int (*const hook)(const Interception&, AnyArgument<Index>...) = pass_on<Index...>;
  return {function, hook};
}

}  // namespace

std::span<const Hook> passing_hooks() {
#define HOOK(function, arguments, nesting) passing_hook(#function, std::make_index_sequence<arguments>()),
  static const std::array hooks{A2AV_PASSING_FUNCTIONS(HOOK)};
#undef HOOK
  return hooks;
}

}  // namespace a2av::capture
