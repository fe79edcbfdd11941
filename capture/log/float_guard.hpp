#pragma once

#include <cfenv>

namespace a2av::capture {

/// While it lives, floating-point exceptions do not trap. Afterwards the application finds its traps and
/// flags as it left them. Even a standard hash table divides as it grows.
class FloatGuard {
 public:
  FloatGuard(const FloatGuard&) = delete;
  FloatGuard& operator=(const FloatGuard&) = delete;

#ifdef __x86_64__
  // The standard functions also save the x87 unit, which we never use. That takes longer than logging a call.
  FloatGuard() {
    if ((saved_ & masks) != masks) __builtin_ia32_ldmxcsr(saved_ | masks);
  }
  ~FloatGuard() {
    if (__builtin_ia32_stmxcsr() != saved_) __builtin_ia32_ldmxcsr(saved_);
  }

 private:
  static constexpr unsigned masks = 0x1F80;
  unsigned saved_ = __builtin_ia32_stmxcsr();
#else
  FloatGuard() { std::feholdexcept(&saved_); }
  ~FloatGuard() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_{};
#endif
};

}  // namespace a2av::capture
