#include "capture/log/quick_clock.hpp"

#include <string_view>

namespace a2av::capture {
namespace {

constexpr std::uint64_t reach_ticks = 250'000;
/// A reading that took longer was interrupted or missed the cache, and would make a poor anchor.
constexpr std::uint64_t max_reading_ticks = 250;
constexpr std::int64_t calibration_ns = 4'000'000;

bool kernel_uses_counter() {
  std::FILE* file = std::fopen("/sys/devices/system/clocksource/clocksource0/current_clocksource", "re");
  if (file == nullptr) return false;
  std::array<char, 16> name{};
  const std::size_t length = std::fread(name.data(), 1, name.size(), file);
  std::fclose(file);
  return std::string_view(name.data(), length) == "tsc\n";
}

}  // namespace

QuickClock::QuickClock(bool threads) : enabled_(!threads && read_counter() != 0 && kernel_uses_counter()) {}

[[gnu::noinline]] std::int64_t QuickClock::read_and_anchor(std::uint64_t ticks_before) {
  const std::int64_t ns = monotonic_ns();
  const std::uint64_t took = read_counter() - ticks_before;
  reach_ = 0;
  if (took > max_reading_ticks) return ns;
  anchor_ = {ticks_before + took / 2, ns};
  if (calibrated_.ticks == 0) calibrated_ = anchor_;
  if (ns - calibrated_.ns >= calibration_ns && anchor_.ticks > calibrated_.ticks) {
    // In whole numbers, since the application may trap on floating-point exceptions.
    __extension__ using Wide = unsigned __int128;
    ns_per_tick_ = static_cast<std::uint64_t>((static_cast<Wide>(ns - calibrated_.ns) << 32) /
                                              (anchor_.ticks - calibrated_.ticks));
    calibrated_ = anchor_;
  }
  if (ns_per_tick_ != 0) reach_ = reach_ticks;
  return ns;
}

}  // namespace a2av::capture
