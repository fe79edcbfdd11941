// The hooks of the rest. They take their arguments as plain words, and a function's `Shape` says what those
// mean.

#include "capture/mpi/rest.hpp"

#include <numeric>
#include <utility>

#include "capture/mpi/world_group.hpp"
#include "capture/preload/rest_functions.hpp"

namespace a2av::capture {
namespace {

using Word = std::uintptr_t;

struct Shape {
  static constexpr std::uint8_t none = 255;

  RestClass rest_class{};
  RestFunction function{};
  Mode mode = Mode::blocking;  ///< unless it is, the last argument is the request
  // Positions among the arguments. Without a communicator, the call is only timed.
  std::uint8_t comm = none;
  std::uint8_t count = none;
  std::uint8_t type = none;
  std::uint8_t peer = none;  ///< the destination, or the root
  bool large_count = false;
  bool count_per_rank = false;
  bool in_partitions = false;  ///< their number comes before the count

  template <class T, class Value>
  [[nodiscard]] constexpr Shape with(T Shape::*field, Value value) const {
    Shape changed = *this;
    changed.*field = static_cast<T>(value);
    return changed;
  }
  [[nodiscard]] constexpr Shape wide() const { return with(&Shape::large_count, count != none); }
  [[nodiscard]] constexpr Shape started() const { return with(&Shape::mode, Mode::nonblocking); }
  [[nodiscard]] constexpr Shape persistent() const { return with(&Shape::mode, Mode::persistent); }
  [[nodiscard]] constexpr Shape partitioned() const {
    return with(&Shape::in_partitions, true).wide().persistent();
  }
  /// A count, and its datatype after it.
  [[nodiscard]] constexpr Shape block(int at) const {
    return with(&Shape::count, at).with(&Shape::type, at + 1);
  }
  [[nodiscard]] constexpr Shape blocks(int counts_at, int type_at) const {
    return with(&Shape::count, counts_at).with(&Shape::type, type_at).with(&Shape::count_per_rank, true);
  }
  /// The root comes just before the communicator.
  [[nodiscard]] constexpr Shape rooted() const { return with(&Shape::peer, comm - 1); }
};

constexpr Shape timed(RestClass rest_class) { return {rest_class}; }
constexpr Shape among(RestFunction function, int comm) {
  return Shape{class_of(function), function}.with(&Shape::comm, comm);
}
constexpr Shape sends(int count, int destination, int comm) {
  return among(RestFunction::send, comm).block(count).with(&Shape::peer, destination);
}

template <class T>
T from_word(Word word) {
  if constexpr (std::is_pointer_v<T>) {
    return reinterpret_cast<T>(word);  // NOLINT(*-int-to-ptr)
  } else {
    return static_cast<T>(word);
  }
}

/// The arguments of a call that has succeeded.
struct ShapedCall {
  const Shape& shape;
  const Word* words;

  [[nodiscard]] MPI_Comm comm() const { return from_word<MPI_Comm>(words[shape.comm]); }
  [[nodiscard]] int peer() const { return shape.peer == Shape::none ? 0 : from_word<int>(words[shape.peer]); }
  [[nodiscard]] Bytes bytes_of(std::int64_t count) const {
    return bytes_in(count, from_word<MPI_Datatype>(words[shape.type]));
  }
  [[nodiscard]] Bytes bytes() const {
    if (shape.count == Shape::none) return 0;
    const Word count = words[shape.count];
    return bytes_of(shape.large_count ? from_word<std::int64_t>(count) : from_word<int>(count)) *
           (shape.in_partitions ? from_word<std::uint32_t>(words[shape.count - 1]) : 1);
  }
  /// A root's own block is only copied, and is left out.
  [[nodiscard]] Bytes mean_block(int ranks) const {
    const int skipped = shape.peer == Shape::none ? -1 : peer();
    std::int64_t sum = 0;
    for (int rank = 0; rank < ranks; ++rank) {
      if (rank == skipped) continue;
      sum += shape.large_count ? from_word<const std::int64_t*>(words[shape.count])[rank]
                               : from_word<const int*>(words[shape.count])[rank];
    }
    return bytes_of(sum) / static_cast<Bytes>(skipped < 0 ? ranks : ranks - 1);
  }
};

/// Only the root, or else the first rank, describes a collective: all of its arguments count.
std::optional<Counted> describe_collective(const ShapedCall& call) {
  int inter = 0;
  int rank = 0;
  int ranks = 0;
  check_mpi(PMPI_Comm_test_inter(call.comm(), &inter));
  if (inter != 0) return Counted{rank_log::left_out_key};
  check_mpi(PMPI_Comm_rank(call.comm(), &rank));
  check_mpi(PMPI_Comm_size(call.comm(), &ranks));
  if (rank != call.peer() || ranks == 1) return std::nullopt;
  return counted_collective(call.shape.function, state_of(call.comm()),
                            call.shape.count_per_rank ? call.mean_block(ranks) : call.bytes());
}

std::vector<Counted> traffic_of(const ShapedCall& call) {
  std::vector<Counted> traffic;
  const auto add = [&](std::optional<Counted> counted) {
    if (counted) traffic.push_back(*counted);
  };
  const RestFunction function = call.shape.function;
  if (call.shape.comm == Shape::none) return traffic;
  if (function == RestFunction::send) {
    add(counted_message(function, *state_of(call.comm()).members, call.peer(), call.bytes()));
  } else if (function == RestFunction::collective_send) {
    CommunicatorState& state = state_of(call.comm());
    if (!state.topology) state.topology = topology_of(call.comm());
    for (const int peer : state.topology->destinations.ranks)
      add(counted_message(function, *state.members, peer, call.bytes()));
  } else {
    add(describe_collective(call));
  }
  return traffic;
}

/// The commonest calls allocate nothing, and need no guard.
bool sum_quickly(const ShapedCall& call, std::int64_t entered, std::int64_t left) {
  if (call.shape.mode != Mode::blocking) return false;
  std::optional<Counted> counted;
  if (call.shape.comm != Shape::none) {
    const CommunicatorState* state =
        call.shape.function == RestFunction::send ? recall_state(call.comm()) : nullptr;
    if (state == nullptr) return false;
    counted = counted_message(RestFunction::send, *state->members, call.peer(), call.bytes());
  }
  rank_capture->sum(call.shape.rest_class, counted, entered, left);
  return true;
}

[[gnu::noinline]] void sum_guarded(const ShapedCall& call, const MPI_Request* request, std::int64_t entered,
                                   std::int64_t left) {
  const Shape& shape = call.shape;
  rank_capture->guarded([&] {
    if (shape.mode == Mode::blocking && !is_message(shape.function))
      return rank_capture->sum(shape.rest_class, describe_collective(call), entered, left);
    sum_call(shape.rest_class, shape.mode, traffic_of(call), request, entered, left);
    if (shape.mode != Mode::nonblocking) return;
    rank_capture->locked([&](Recorder& /*recorder*/, Requests& requests) {
      requests.start(bits_of(*request), request, {.rest_class = shape.rest_class, .is_logged = false});
    });
  });
}

[[gnu::noinline, gnu::flatten, gnu::hot]] void sum_shaped(const Shape& shape, std::span<const Word> words,
                                                          std::int64_t entered) {
  const std::int64_t left = quick_ticks();
  const ShapedCall call{shape, words.data()};
  if (!sum_quickly(call, entered, left))
    sum_guarded(call, from_word<const MPI_Request*>(words.back()), entered, left);
  rank_capture->note_library_ran();
}

template <std::size_t>
using AnyArgument = Word;

template <Shape Of, std::size_t... Index>
int shaped(const Interception& interception, AnyArgument<Index>... arguments) {
  static constexpr Shape shape = Of;
  const std::int64_t entered = quick_ticks();
  const int code = call_next(interception, arguments...);
  if (code == MPI_SUCCESS && rank_capture != nullptr && rank_capture->summing()) [[likely]]
    sum_shaped(shape, std::array{arguments...}, entered);
  return code;
}

template <Shape Of, std::size_t... Index>
Hook shaped_hook(std::string_view function, std::index_sequence<Index...> /*arguments*/) {
  int (*const hook)(const Interception&, AnyArgument<Index>...) = shaped<Of, Index...>;
  return {function, hook};
}

}  // namespace

Bytes bytes_in(std::int64_t count, MPI_Datatype type) {
  MPI_Count size = 0;
  if (count > 0) PMPI_Type_size_x(type, &size);
  return size > 0 ? static_cast<Bytes>(count) * static_cast<Bytes>(size) : 0;
}

std::optional<Counted> counted_message(RestFunction function, const Members& members, int peer, Bytes bytes) {
  const std::vector<int>& peers = members.remote.empty() ? members.local : members.remote;
  if (static_cast<std::size_t>(peer) >= peers.size()) return std::nullopt;
  const int rank = peers[static_cast<std::size_t>(peer)];
  if (rank == MPI_UNDEFINED) return Counted{rank_log::left_out_key};
  return Counted{rank_log::traffic_key(function, bytes, static_cast<std::uint32_t>(rank)), bytes};
}

Counted counted_collective(RestFunction function, CommunicatorState& state, Bytes bytes) {
  if (state.members->foreign || !state.members->remote.empty()) return {rank_log::left_out_key};
  if (!state.group) {
    rank_capture->locked([&](Recorder& recorder, Requests& /*requests*/) {
      state.group = recorder.group(state.members->local);
    });
  }
  return {rank_log::traffic_key(function, bytes, state.group.value_or(0)), bytes};
}

void sum_call(RestClass rest_class, Mode mode, std::vector<Counted> traffic, const MPI_Request* request,
              std::int64_t entered, std::int64_t left) {
  if (mode != Mode::persistent) return rank_capture->sum(rest_class, traffic, entered, left);
  rank_capture->locked([&](Recorder& /*recorder*/, Requests& requests) {
    requests.add_summed(bits_of(*request), {rest_class, std::move(traffic)});
  });
}

std::span<const Hook> rest_hooks() {
  using enum RestClass;
  using enum RestFunction;
#define HOOK(function, arguments, shape) shaped_hook<shape>(#function, std::make_index_sequence<arguments>()),
  static const auto hooks = std::to_array<Hook>({A2AV_REST_FUNCTIONS(HOOK)});
#undef HOOK
  return hooks;
}

}  // namespace a2av::capture
