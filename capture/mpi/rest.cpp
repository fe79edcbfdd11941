// The hooks of the rest. They take their arguments as plain words, and a function's `Shape` says what those
// mean.

#include "capture/mpi/rest.hpp"

#include <bit>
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
  // Positions among the arguments. Without a communicator, the call has no traffic.
  std::uint8_t comm = none;
  std::uint8_t count = none;
  std::uint8_t type = none;
  std::uint8_t peer = none;   ///< the destination, or the root
  std::uint16_t buffers = 0;  ///< a bit for each position
  bool manages = false;       ///< it makes or frees a communicator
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
  [[nodiscard]] constexpr Shape wide() const { return with(&Shape::large_count, count != none); }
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
  /// The root comes just before the communicator.
  [[nodiscard]] constexpr Shape rooted() const { return with(&Shape::peer, comm - 1); }
};

constexpr Shape timed(RestClass rest_class) { return {rest_class}; }
constexpr Shape management() { return timed(RestClass::collectives).with(&Shape::manages, true); }
constexpr Shape receives() { return timed(RestClass::point_to_point).from(0); }
constexpr Shape moves(int count) { return timed(RestClass::one_sided).from(0).block(count); }
constexpr Shape moves_one(int type) { return timed(RestClass::one_sided).from(0).with(&Shape::type, type); }
constexpr Shape among(RestFunction function, int comm) {
  return Shape{class_of(function), function}.with(&Shape::comm, comm);
}
constexpr Shape sends(int count, int destination, int comm) {
  return among(RestFunction::send, comm).from(0).block(count).with(&Shape::peer, destination);
}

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
  const Word* words;

  [[nodiscard]] MPI_Comm comm() const { return from_word<MPI_Comm>(words[shape.comm]); }
  [[nodiscard]] int peer() const { return shape.peer == Shape::none ? 0 : from_word<int>(words[shape.peer]); }
  [[nodiscard]] Bytes bytes_of(std::int64_t count) const {
    return bytes_in(count, from_word<MPI_Datatype>(words[shape.type]));
  }
  [[nodiscard]] Bytes bytes() const {
    if (shape.count == Shape::none) return shape.type == Shape::none ? 0 : bytes_of(1);
    const Word count = words[shape.count];
    return bytes_of(shape.large_count ? from_word<std::int64_t>(count) : from_word<int>(count)) *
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

/// What a call adds to the summary if it succeeds. Only a neighbourhood collective allocates.
struct CallTraffic {
  std::optional<Counted> one;
  std::vector<Counted> several;

  std::span<Counted> all() { return one ? std::span(&*one, 1) : several; }
};

/// Only the root, or else the first rank, describes a collective: all of its arguments count.
std::optional<Counted> describe_collective(const ShapedCall& call) {
  int inter = 0;
  int rank = 0;
  int ranks = 0;
  if (PMPI_Comm_test_inter(call.comm(), &inter) != MPI_SUCCESS) return std::nullopt;
  if (inter != 0) return Counted{rank_log::left_out_key};
  check_mpi(PMPI_Comm_rank(call.comm(), &rank));
  check_mpi(PMPI_Comm_size(call.comm(), &ranks));
  CommunicatorState* state = rank != call.peer() || ranks == 1 ? nullptr : state_of(call.comm());
  if (state == nullptr) return std::nullopt;
  return counted_collective(call.shape.function, *state,
                            call.shape.count_per_rank ? call.mean_block(ranks) : call.bytes());
}

[[gnu::noinline]] void describe_guarded(const ShapedCall& call, CallTraffic& traffic) {
  if (!may_be_valid(call.comm(), MPI_COMM_NULL)) return;
  rank_capture->guarded([&] {
    const RestFunction function = call.shape.function;
    if (!is_message(function)) {
      traffic.one = describe_collective(call);
      return;
    }
    CommunicatorState* state = state_of(call.comm());
    if (state == nullptr) return;
    if (function == RestFunction::send) {
      traffic.one = counted_message(function, *state->members, call.peer(), call.bytes());
    } else if (const Topology* topology = topology_in(*state, call.comm())) {
      for (const int peer : topology->destinations.ranks) {
        if (const auto counted = counted_message(function, *state->members, peer, call.bytes()))
          traffic.several.push_back(*counted);
      }
    }
  });
}

/// The commonest calls need no guard.
[[gnu::noinline, gnu::flatten, gnu::hot]] void describe(const ShapedCall& call, std::int64_t now,
                                                        CallTraffic& traffic) {
  const Shape& shape = call.shape;
  if (shape.comm == Shape::none) {
    if (shape.manages) traffic.one = {rank_log::management_key};
    if (shape.type != Shape::none) traffic.one = {rank_log::one_sided_key, call.bytes()};
  } else if (const CommunicatorState* state =
                 shape.function == RestFunction::send ? recall_state(call.comm()) : nullptr) {
    traffic.one = counted_message(RestFunction::send, *state->members, call.peer(), call.bytes());
  } else {
    describe_guarded(call, traffic);
  }
  if (call.on_device(now)) [[unlikely]]
    mark_on_device(traffic.all());
}

[[gnu::noinline]] void sum_guarded(const Shape& shape, const Stay& stay, std::span<const Counted> traffic,
                                   const MPI_Request* request) {
  rank_capture->guarded([&] {
    rank_capture->locked([&](Recorder& /*recorder*/, Requests& requests) {
      sum_with_request(requests, stay, shape.mode, {traffic.begin(), traffic.end()}, request,
                       {.account = stay.account, .is_logged = false});
    });
  });
}

[[gnu::noinline, gnu::flatten, gnu::hot]] void sum_shaped(const Shape& shape, std::int64_t entered,
                                                          CallTraffic& traffic, Word last_argument) {
  const Stay stay{rank_log::account_of(shape.rest_class), entered, quick_ticks(), shape.acts()};
  if (shape.mode == Mode::blocking) {
    rank_capture->sum(stay, traffic.all());
  } else {
    sum_guarded(shape, stay, traffic.all(), from_word<const MPI_Request*>(last_argument));
  }
  rank_capture->note_library_ran();
}

template <std::size_t>
using AnyArgument = Word;

template <Shape Of, std::size_t... Index>
int shaped(const Interception& interception, AnyArgument<Index>... arguments) {
  static constexpr Shape shape = Of;
  if (!is_summing()) [[unlikely]]
    return call_next(interception, arguments...);
  const std::array<Word, std::max<std::size_t>(sizeof...(Index), 1)> words{arguments...};
  const std::int64_t entered = quick_ticks();
  CallTraffic traffic;
  if (shape.comm != Shape::none || shape.manages ||
      (shape.buffers != 0 && (shape.type != Shape::none || may_have_devices(entered))))
    describe({shape, words.data()}, entered, traffic);
  const int code = call_next(interception, arguments...);
  if (code == MPI_SUCCESS) [[likely]]
    sum_shaped(shape, entered, traffic, words.back());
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
  if (count > 0 && may_be_valid(type, MPI_DATATYPE_NULL)) PMPI_Type_size_x(type, &size);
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

void mark_on_device(std::span<Counted> traffic) {
  for (Counted& counted : traffic) {
    if (counted.key > rank_log::device_flag) counted.key |= rank_log::device_flag;
  }
}

void sum_with_request(Requests& requests, const Stay& stay, Mode mode, std::vector<Counted> traffic,
                      const MPI_Request* request, const OpenCall& call) {
  rank_capture->sum_locked(stay, mode == Mode::persistent ? std::span<const Counted>() : traffic);
  if (mode == Mode::nonblocking) requests.start(bits_of(*request), request, call);
  if (mode == Mode::persistent)
    requests.add_persistent(bits_of(*request),
                            std::make_shared<PersistentRequest>(PersistentRequest{call, std::move(traffic)}));
}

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
