// The hooks of the rest. They take their arguments as plain words, and a function's `Shape` says what those
// mean.
//
// One rank describes a collective of the rest: its root, whose arguments all count. The others only time it.

#include <bit>
#include <cstring>
#include <utility>

#include "capture/recorders/call_traffic.hpp"
#include "capture/recorders/shape.hpp"
#include "capture/recorders/windows.hpp"
#include "capture/wrappers/rest_functions.hpp"

namespace a2av::capture {
namespace {

using Word = std::uintptr_t;

template <class T>
T from_word(Word word) {
  if constexpr (std::is_pointer_v<T>) {
    return reinterpret_cast<T>(word);  // NOLINT(*-int-to-ptr)
  } else {
    return static_cast<T>(word);
  }
}

/// The arguments of a call that is about to be made, and may be wrong.
struct ShapedCall {
  const Shape& shape;
  std::span<const Word> words;
  const Interception& interception;

  [[nodiscard]] MPI_Comm comm() const { return from_word<MPI_Comm>(words[shape.comm]); }
  [[nodiscard]] int peer() const { return shape.peer == Shape::none ? 0 : from_word<int>(words[shape.peer]); }
  [[nodiscard]] int number_at(int position) const { return from_word<int>(words[position]); }
  [[nodiscard]] std::int64_t count_at(int position) const {
    return shape.large_count ? from_word<std::int64_t>(words[position]) : number_at(position);
  }
  /// A message's handle is as wide as a request's.
  [[nodiscard]] std::uint64_t handle_at(int position) const {
    MPI_Request handle{};
    if (words[position] != 0) std::memcpy(&handle, from_word<const void*>(words[position]), sizeof handle);
    return bits_of(handle);
  }
  [[nodiscard]] Bytes bytes_of(std::int64_t count) const {
    return bytes_in(count, from_word<MPI_Datatype>(words[shape.type]));
  }
  [[nodiscard]] Bytes bytes() const {
    if (shape.count == Shape::none) return shape.type == Shape::none ? 0 : bytes_of(1);
    return bytes_of(count_at(shape.count)) *
           (shape.in_partitions ? from_word<std::uint32_t>(words[shape.count - 1]) : 1);
  }
  /// A root's own block is only copied, and is left out.
  [[nodiscard]] Bytes mean_block(int ranks) const {
    const int skipped = shape.peer == Shape::none ? -1 : peer();
    std::int64_t sum = 0;
    if (words[shape.count] == 0) return 0;
    for (int rank = 0; rank < ranks; ++rank) {
      if (rank == skipped) continue;
      sum += shape.large_count ? from_word<const std::int64_t*>(words[shape.count])[rank]
                               : from_word<const int*>(words[shape.count])[rank];
    }
    return bytes_of(sum) / static_cast<Bytes>(skipped < 0 ? ranks : ranks - 1);
  }
  [[nodiscard]] bool on_device(std::int64_t now) const {
    bool any = false;
    for (unsigned left = may_have_devices(now) ? shape.buffers : 0; left != 0 && !any; left &= left - 1)
      any = rank_capture->check_device(from_word<const void*>(words[std::countr_zero(left)]), now);
    return any;
  }
};

/// Only the root, or else the first rank, describes a collective: all of its arguments count.
void describe_collective(const ShapedCall& call, CommunicatorState& state, CallTraffic& traffic) {
  const auto ranks = static_cast<int>(state.members->local.size());
  std::optional<Bytes> bytes;
  if (state.members->own == call.peer() && state.members->remote.empty() && ranks > 1)
    bytes = call.shape.count_per_rank ? call.mean_block(ranks) : call.bytes();
  traffic.add_collective(call.shape.function, state, bytes, call.shape.mode);
}

[[gnu::noinline]] CommunicatorState* guarded_state_of(MPI_Comm comm) {
  CommunicatorState* state = nullptr;
  if (may_be_valid(comm, MPI_COMM_NULL)) rank_capture->guarded([&] { state = state_of(comm); });
  return state;
}

/// The commonest calls need no guard.
CommunicatorState* known_state_of(MPI_Comm comm) {
  CommunicatorState* state = recall_state(comm);
  return state != nullptr ? state : guarded_state_of(comm);
}

[[gnu::noinline]] void describe_guarded(const ShapedCall& call, CommunicatorState& state,
                                        CallTraffic& traffic) {
  rank_capture->guarded([&] {
    if (!is_message(call.shape.function)) return describe_collective(call, state, traffic);
    const Topology* topology = topology_in(state, call.comm());
    if (topology == nullptr) return;
    for (const int peer : topology->sources.ranks) traffic.add_receive(state, peer, collective_tag);
    for (const int peer : topology->destinations.ranks)
      traffic.add_send(call.shape.function, state, peer, collective_tag, call.bytes());
  });
}

/// The target follows the datatype, and only a request follows the window.
[[gnu::noinline]] void describe_one_sided(const ShapedCall& call, CallTraffic& traffic) {
  const Bytes bytes = call.bytes();
  traffic.counted.add({rank_log::one_sided_key, bytes});
  rank_capture->guarded([&] {
    const Word window = call.words[call.words.size() - (call.shape.mode == Mode::blocking ? 1 : 2)];
    const int target = world_rank_of(from_word<MPI_Win>(window), call.number_at(call.shape.type + 1));
    if (target != MPI_UNDEFINED)
      traffic.counted.add({rank_log::target_key(static_cast<std::uint32_t>(target)), bytes});
  });
}

bool finds_unmapped(const ShapedCall& call) {
  constexpr std::int64_t least_count = 1024;  // so that small receives need not ask MPI
  const int inbox = call.shape.inbox;
  return inbox != Shape::none && call.count_at(inbox + 1) >= least_count &&
         rank_capture->prober().finds_unmapped(
             from_word<const void*>(call.words[inbox]),
             bytes_in(call.count_at(inbox + 1), from_word<MPI_Datatype>(call.words[inbox + 2])));
}

[[gnu::noinline, gnu::flatten, gnu::hot]] void describe(const ShapedCall& call, std::int64_t now,
                                                        CallTraffic& traffic) {
  const Shape& shape = call.shape;
  if (shape.source != Shape::none && rank_capture->timeline() != nullptr) {
    if (const CommunicatorState* state = known_state_of(from_word<MPI_Comm>(call.words[shape.source + 2]))) {
      if (Part* part =
              traffic.add_receive(*state, call.number_at(shape.source), call.number_at(shape.source + 1)))
        part->kind.unmapped = finds_unmapped(call);
    }
  }
  if (shape.comm == Shape::none) {
    if (shape.manages) traffic.counted.add({rank_log::management_key});
    if (shape.type != Shape::none) describe_one_sided(call, traffic);
  } else if (CommunicatorState* state = known_state_of(call.comm())) {
    if (shape.function != RestFunction::send) {
      describe_guarded(call, *state, traffic);
    } else if (Part* part = traffic.add_send(shape.function, *state, call.peer(),
                                             call.number_at(shape.peer + 1), call.bytes())) {
      part->kind.synchronous = shape.synchronous;
      part->kind.detached = shape.buffered;
    }
  }
  if (call.on_device(now)) [[unlikely]]
    traffic.mark_on_device();
}

[[gnu::noinline]] void sum_guarded(const Shape& shape, const Stay& stay, CallTraffic& traffic,
                                   const MPI_Request* request) {
  rank_capture->guarded_and_locked([&](Recorder& /*recorder*/, Requests& requests) {
    sum_with_request(requests, stay, shape.mode, traffic, request,
                     {.account = stay.account, .is_logged = false});
  });
}

/// What only a call's outputs tell.
struct Outcome {
  std::uint64_t message = 0;  ///< that a receive was given, before the call
  Word last_argument = 0;     ///< its request, or else its status
};

/// A receive comes first among a call's parts.
void add_steps(const ShapedCall& call, CallTraffic& traffic, Outcome outcome, Timeline& timeline) {
  const Shape& shape = call.shape;
  if (shape.flag != Shape::none && *from_word<const int*>(call.words[shape.flag]) == 0)
    return timeline.miss();
  if (shape.message != Shape::none && shape.source == Shape::none) {
    if (const std::optional<Part> held = timeline.take(outcome.message)) traffic.parts.add(*held);
  }
  std::span<Part> parts = traffic.parts.all();
  if (shape.mode == Mode::nonblocking)
    return timeline.start(parts, bits_of(*from_word<const MPI_Request*>(outcome.last_argument)));
  if (!parts.empty() && parts[0].senders) [[unlikely]] {
    const MPI_Status& status = *from_word<const MPI_Status*>(outcome.last_argument);
    if (!resolve(parts[0], {status.MPI_SOURCE, status.MPI_TAG})) parts = parts.subspan(1);
  }
  if (shape.message == Shape::none || shape.source == Shape::none) return timeline.add(parts);
  if (!parts.empty()) timeline.hold(call.handle_at(shape.message), parts[0]);
}

[[gnu::noinline, gnu::flatten, gnu::hot]] void sum_shaped(const ShapedCall& call, std::int64_t entered,
                                                          CallTraffic& traffic, Outcome outcome) {
  const Shape& shape = call.shape;
  const Stay stay{&call.interception,
                  rank_log::account_of(shape.rest_class),
                  entered,
                  quick_ticks(),
                  shape.acts(),
                  shape.flag != Shape::none,
                  shape.manages};
  // A Wait is point-to-point unless it finds a started call.
  if (shape.mode == Mode::blocking ||
      (shape.mode == Mode::nonblocking && shape.rest_class == RestClass::point_to_point)) {
    rank_capture->sum(stay, traffic.counted.all(),
                      [&](Timeline& timeline) { add_steps(call, traffic, outcome, timeline); });
  } else {
    sum_guarded(shape, stay, traffic, from_word<const MPI_Request*>(outcome.last_argument));
  }
  rank_capture->note_library_ran(traffic.counted.all());
}

template <std::size_t>
using AnyArgument = Word;

template <Shape Of, std::size_t... Index>
int shaped(const Interception& interception, AnyArgument<Index>... arguments) {
  static constexpr Shape shape = Of;
  if (!is_summing()) [[unlikely]]
    return call_next(interception, arguments...);
  std::array<Word, std::max<std::size_t>(sizeof...(Index), 1)> words{arguments...};
  const ShapedCall call{shape, words, interception};
  const std::int64_t entered = quick_ticks();
  CallTraffic traffic;
  if (shape.comm != Shape::none || shape.source != Shape::none || shape.manages ||
      (shape.buffers != 0 && (shape.type != Shape::none || may_have_devices(entered))))
    describe(call, entered, traffic);
  MPI_Status status;
  if (shape.source != Shape::none && shape.mode == Mode::blocking && traffic.needs_status() &&
      from_word<MPI_Status*>(words.back()) == MPI_STATUS_IGNORE)
    words.back() = reinterpret_cast<Word>(&status);
  const Outcome outcome{
      shape.message != Shape::none && shape.source == Shape::none ? call.handle_at(shape.message) : 0,
      words.back()};
  const int code = call_next(interception, words[Index]...);
  if (code == MPI_SUCCESS) [[likely]]
    sum_shaped(call, entered, traffic, outcome);
  return code;
}

template <Shape Of, std::size_t... Index>
Hook shaped_hook(std::string_view function, std::index_sequence<Index...> /*arguments*/) {
  int (*const hook)(const Interception&, AnyArgument<Index>...) = shaped<Of, Index...>;
  return {function, hook};
}

}  // namespace

std::span<const Hook> rest_hooks() {
  using enum RestClass;
  using enum RestFunction;
#define HOOK(function, arguments, shape) shaped_hook<shape>(#function, std::make_index_sequence<arguments>()),
  static const auto hooks =
      std::to_array<Hook>({A2AV_REST_FUNCTIONS(HOOK) A2AV_FUNCTIONS_WITH_CALLBACKS(HOOK)});
#undef HOOK
  return hooks;
}

}  // namespace a2av::capture
