#pragma once

#include "core/trace/form.hpp"
#include "core/trace/rest_kinds.hpp"

// What the arguments of a function of the rest mean. wrappers/rest_functions.hpp gives each its shape.

namespace a2av::capture {

struct Shape {
  static constexpr std::uint8_t none = 255;

  RestClass rest_class{};
  RestFunction function{};
  Mode mode = Mode::blocking;  ///< unless it is, the last argument is the request
  // Positions among the arguments. Without a communicator, the call has no traffic.
  std::uint8_t comm = none;
  std::uint8_t source = none;   ///< of a receive or a probe. Its tag and its communicator follow.
  std::uint8_t inbox = none;    ///< a receive's buffer. Its count and its datatype follow.
  std::uint8_t flag = none;     ///< of a probe that returns at once
  std::uint8_t message = none;  ///< of a matched probe, or of its receive
  std::uint8_t count = none;
  std::uint8_t type = none;
  std::uint8_t peer = none;   ///< the destination, which its tag follows, or the root
  std::uint16_t buffers = 0;  ///< a bit for each position
  bool manages = false;       ///< it makes or frees a communicator
  bool synchronous = false;
  bool buffered = false;
  bool large_count = false;
  bool count_per_rank = false;
  bool in_partitions = false;  ///< their number comes before the count

  template <class T, class Value>
  [[nodiscard]] constexpr Shape with(T Shape::*field, Value value) const {
    Shape changed = *this;
    changed.*field = static_cast<T>(value);
    return changed;
  }
  [[nodiscard]] constexpr bool acts() const {
    return rest_class != RestClass::point_to_point || comm != none;
  }
  [[nodiscard]] constexpr Shape wide() const {
    return with(&Shape::large_count, count != none || inbox != none);
  }
  [[nodiscard]] constexpr Shape started() const { return with(&Shape::mode, Mode::nonblocking); }
  [[nodiscard]] constexpr Shape persistent() const { return with(&Shape::mode, Mode::persistent); }
  [[nodiscard]] constexpr Shape partitioned() const {
    return with(&Shape::in_partitions, true).wide().persistent();
  }
  [[nodiscard]] constexpr Shape from(auto... positions) const {
    return with(&Shape::buffers, (buffers | ... | (1 << positions)));
  }
  /// A count, and its datatype after it.
  [[nodiscard]] constexpr Shape block(int at) const {
    return with(&Shape::count, at).with(&Shape::type, at + 1);
  }
  [[nodiscard]] constexpr Shape blocks(int counts_at, int type_at) const {
    return with(&Shape::count, counts_at).with(&Shape::type, type_at).with(&Shape::count_per_rank, true);
  }
  [[nodiscard]] constexpr Shape receiving(int source_at, int inbox_at = none) const {
    return with(&Shape::source, source_at)
        .with(&Shape::inbox, inbox_at)
        .from(inbox_at == none ? 0 : inbox_at);
  }
  [[nodiscard]] constexpr Shape polling(int flag_at) const { return with(&Shape::flag, flag_at); }
  [[nodiscard]] constexpr Shape of_message(int at) const { return with(&Shape::message, at); }
  /// The root comes just before the communicator.
  [[nodiscard]] constexpr Shape rooted() const { return with(&Shape::peer, comm - 1); }
};

constexpr Shape timed(RestClass rest_class) { return {rest_class}; }
constexpr Shape management() { return timed(RestClass::collectives).with(&Shape::manages, true); }
constexpr Shape receives() { return timed(RestClass::point_to_point).from(0); }
constexpr Shape probes_for() { return timed(RestClass::point_to_point).with(&Shape::source, 0); }
constexpr Shape moves(int count) { return timed(RestClass::one_sided).from(0).block(count); }
constexpr Shape moves_one(int type) { return timed(RestClass::one_sided).from(0).with(&Shape::type, type); }
constexpr Shape among(RestFunction function, int comm) {
  return Shape{class_of(function), function}.with(&Shape::comm, comm);
}
constexpr Shape sends(int count, int destination, int comm) {
  return among(RestFunction::send, comm).from(0).block(count).with(&Shape::peer, destination);
}
constexpr Shape standard_send = sends(1, 3, 5);
constexpr Shape buffered_send = standard_send.with(&Shape::buffered, true);
constexpr Shape synchronous_send = standard_send.with(&Shape::synchronous, true);

}  // namespace a2av::capture
