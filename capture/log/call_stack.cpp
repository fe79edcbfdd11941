#include "capture/log/call_stack.hpp"

#include <link.h>
#include <unwind.h>

#include <cstdlib>
#include <memory>
#include <span>

#include "capture/log/summary.hpp"

namespace a2av::capture {
namespace {

constexpr std::size_t max_stacks = 2000;
constexpr std::size_t max_stacks_per_bucket = 128;

struct Unwinding {
  const std::uintptr_t* floor = nullptr;  ///< the bottom of the frame being left
  CallStack stack;
};

/// A return address is saved in the frame of the function that will return to it: on x86-64 in the top word.
[[gnu::no_sanitize_address]] _Unwind_Reason_Code visit_frame(_Unwind_Context* context, void* data) {
  auto& [floor, stack] = *static_cast<Unwinding*>(data);
  const auto* top = reinterpret_cast<const std::uintptr_t*>(_Unwind_GetCFA(context));  // NOLINT(*-int-to-ptr)
  const std::uintptr_t address = _Unwind_GetIP(context);
  if (top <= floor) return _URC_NO_REASON;
  if (address == 0) return _URC_END_OF_STACK;
  const std::uintptr_t* slot = top - 1;
  while (slot > floor && *slot != address) --slot;
  if (*slot != address) return _URC_END_OF_STACK;
  stack.returns[stack.depth] = address;
  stack.slots[stack.depth] = slot;
  floor = top;
  return ++stack.depth == CallStack::max_depth ? _URC_END_OF_STACK : _URC_NO_REASON;
}

}  // namespace

[[gnu::no_sanitize_address]] bool CallStack::is_current() const {
  // Innermost first: a frame that matches vouches for the stack reaching as far as the next slot.
  for (std::size_t i = 0; i < depth; ++i) {
    if (*slots[i] != returns[i]) return false;
  }
  return true;
}

CallStack unwind_above(const void* frame) {
  Unwinding unwinding{static_cast<const std::uintptr_t*>(frame), {}};
  _Unwind_Backtrace(visit_frame, &unwinding);
  return unwinding.stack;
}

bool is_inside(const Caller& caller) {
  struct Search {
    std::uintptr_t stack;
    std::uintptr_t resume;
    bool found;
  } search{reinterpret_cast<std::uintptr_t>(caller.stack), reinterpret_cast<std::uintptr_t>(caller.resume),
           false};
  const auto visit = [](_Unwind_Context* context, void* data) {
    auto& [stack, resume, found] = *static_cast<Search*>(data);
    if (_Unwind_GetCFA(context) < stack) return _URC_NO_REASON;
    found = _Unwind_GetCFA(context) == stack && _Unwind_GetIP(context) == resume;
    return _URC_END_OF_STACK;
  };
  _Unwind_Backtrace(visit, &search);
  return search.found;
}

ModuleAddress locate(std::uintptr_t address) {
  struct Search {
    std::uintptr_t address;
    const char* name;
  } search{address, nullptr};
  // dladdr would wait for a lock that a thread inside a library's constructor holds.
  const auto visit = [](dl_phdr_info* info, std::size_t /*size*/, void* data) {
    auto& wanted = *static_cast<Search*>(data);
    for (const auto& segment : std::span(info->dlpi_phdr, info->dlpi_phnum)) {
      if (segment.p_type == PT_LOAD && wanted.address - info->dlpi_addr - segment.p_vaddr < segment.p_memsz) {
        wanted = {wanted.address - info->dlpi_addr, info->dlpi_name};
        return 1;
      }
    }
    return 0;
  };
  dl_iterate_phdr(visit, &search);
  return {search.name, search.address};
}

std::string path_of(const char* module) {
  if (module == nullptr) return {};
  const std::unique_ptr<char, decltype(&std::free)> path(
      realpath(*module == '\0' ? "/proc/self/exe" : module, nullptr), std::free);
  return path ? path.get() : module;
}

[[gnu::noinline]] std::uint32_t StackCache::search(const Interception& call) {
  const std::uint32_t number = find_or_add(call);
  known_[last_].successor = number;
  return last_ = number;
}

std::uint32_t StackCache::find_or_add(const Interception& call) {
  const auto key = reinterpret_cast<std::uintptr_t>(call.frame) * 31 +
                   reinterpret_cast<std::uintptr_t>(call.caller.resume);
  std::uint16_t& first = buckets_[key * 0x9E3779B97F4A7C15 >> 53];
  std::size_t passed = 0;
  for (std::uint32_t number = first; number != 0; number = known_[number].next, ++passed) {
    const Known& known = known_[number];
    if (known.frame == call.frame && known.function == call.function && known.stack.is_current())
      return number;
  }
  const auto added = static_cast<std::uint16_t>(known_.size());
  if (added < max_stacks && passed < max_stacks_per_bucket) {
    const std::int64_t began = quick_ticks();
    known_.push_back({call.function, call.frame, unwind_above(call.frame), 0, first});
    unwinding_ticks_ += quick_ticks() - began;
    return first = added;
  }
  std::uint16_t& number = without_stack_[call.function->number];
  if (number != 0) return number;
  known_.push_back({call.function});
  return number = added;
}

}  // namespace a2av::capture
