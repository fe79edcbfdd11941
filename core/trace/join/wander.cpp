#include "core/trace/join/wander.hpp"

#include <algorithm>
#include <cmath>

namespace a2av {
namespace {

/// 36 µs in an hour, and the most that Linux lets NTP slew a clock.
constexpr double least_speed = 0.01e-6;
constexpr double most_speed = 500e-6;
constexpr double most_bounds = 2e6;
constexpr double furthest_ns = 1e15;

}  // namespace

Wander::Wander(std::span<const Line> lines, std::vector<Message> messages)
    : lines_(lines), messages_(std::move(messages)) {
  if (messages_.empty()) return;
  std::ranges::sort(messages_, {}, &Message::sent_ns);
  per_moment_ =
      static_cast<std::size_t>(std::ceil(static_cast<double>(messages_.size() * lines.size()) / most_bounds));
  for (std::size_t moment = 0; moment * per_moment_ < messages_.size(); ++moment)
    moments_ns_.push_back(messages_at(moment)[messages_at(moment).size() / 2].sent_ns);
  for (const Line& line : lines)
    paces_.push_back({0, line.comparisons.size() < 2 && !line.is_reference ? assumed_drift : 0});
  bounds_.resize(moments_ns_.size() * lines.size());
  if (std::ranges::any_of(paces_, [](Pace pace) { return pace.doubt > 0; })) {
    if (!find_speed()) return;
    find_drifts();
  }
  if (!find_speed()) return;
  speed_ *= 2;
  known_ = find_bounds();
}

std::span<const Wander::Message> Wander::messages_at(std::size_t moment) const {
  const std::span later = std::span(messages_).subspan(moment * per_moment_);
  return later.first(std::min(per_moment_, later.size()));
}

Wander::Bounds Wander::carried(Bounds bounds, Id clock, double by_ns) const {
  const double moved = paces_[clock].drift * by_ns;
  const double strayed = speed_of(clock) * std::abs(by_ns);
  return {bounds.low + moved - strayed, bounds.high + moved + strayed};
}

bool Wander::find_speed() {
  for (speed_ = least_speed; !find_bounds(); speed_ *= 1.5) {
    if (speed_ > most_speed) return false;
  }
  return true;
}

/// Returns whether they leave room for each clock.
bool Wander::find_bounds() {
  for (std::size_t moment = 0; moment < moments_ns_.size(); ++moment) {
    for (Id clock = 0; clock < paces_.size(); ++clock) {
      Bounds& own = at(moment, clock) = {-furthest_ns, furthest_ns};
      for (const auto& [time_ns, error_ns] : lines_[clock].comparisons) {
        const Bounds since = carried({-error_ns, error_ns}, clock, moments_ns_[moment] - time_ns);
        own = {std::max(own.low, since.low), std::min(own.high, since.high)};
      }
    }
  }
  const std::size_t last = moments_ns_.size() - 1;
  for (int round = 0; round < 3; ++round) {
    for (std::size_t moment = 0; moment <= last; ++moment) {
      if (!tighten(moment, moment == 0 ? 0 : moment - 1)) return false;
    }
    for (std::size_t moment = last; moment > 0; --moment) {
      if (!tighten(moment - 1, moment)) return false;
    }
  }
  return true;
}

bool Wander::tighten(std::size_t moment, std::size_t from_moment) {
  const double now_ns = moments_ns_[moment];
  bool room = true;
  for (Id clock = 0; clock < paces_.size(); ++clock) {
    const Bounds since = carried(at(from_moment, clock), clock, now_ns - moments_ns_[from_moment]);
    Bounds& own = at(moment, clock);
    own = {std::max(own.low, since.low), std::min(own.high, since.high)};
    room = room && own.low <= own.high + 1;
  }
  for (const auto& [from, to, sent_ns, received_ns] : messages_at(moment)) {
    const double least_ahead = sent_ns - received_ns + carried({}, from, sent_ns - now_ns).low -
                               carried({}, to, received_ns - now_ns).high;
    at(moment, to).low = std::max(at(moment, to).low, at(moment, from).low + least_ahead);
    at(moment, from).high = std::min(at(moment, from).high, at(moment, to).high - least_ahead);
  }
  return room;
}

/// From the moment that tells it best.
void Wander::find_drifts() {
  for (Id clock = 0; clock < paces_.size(); ++clock) {
    const auto [compared_ns, error_ns] = lines_[clock].comparisons[0];
    for (std::size_t moment = 0; moment < moments_ns_.size(); ++moment) {
      const auto [low, high] = at(moment, clock);
      const double since_ns = moments_ns_[moment] - compared_ns;
      if (const double doubt = ((high - low) / 2 + error_ns) / since_ns;
          since_ns > 0 && doubt < paces_[clock].doubt)
        paces_[clock] = {(low + high) / 2 / since_ns, std::max(0.0, doubt)};
    }
  }
}

std::int64_t Wander::correction_ns(Id clock, std::int64_t time_ns) const {
  const auto time = static_cast<double>(time_ns);
  const auto after =
      static_cast<std::size_t>(std::ranges::lower_bound(moments_ns_, time) - moments_ns_.begin());
  Bounds bounds{-furthest_ns, furthest_ns};
  for (const std::size_t moment : {after == 0 ? 0 : after - 1, std::min(after, moments_ns_.size() - 1)}) {
    const Bounds since = carried(at(moment, clock), clock, time - moments_ns_[moment]);
    bounds = {std::max(bounds.low, since.low), std::min(bounds.high, since.high)};
  }
  return std::llround(std::clamp((bounds.low + bounds.high) / 2, -furthest_ns, furthest_ns));
}

std::int64_t Wander::error_ns(Id clock) const {
  double worst = 0;
  for (std::size_t moment = 0; moment < moments_ns_.size(); ++moment) {
    const std::span<const Message> own = messages_at(moment);
    const auto [low, high] =
        carried(at(moment, clock), clock, (own.back().sent_ns - own.front().sent_ns) / 2);
    worst = std::max(worst, (high - low) / 2);
  }
  return std::llround(std::ceil(std::min(worst, furthest_ns)));
}

}  // namespace a2av
