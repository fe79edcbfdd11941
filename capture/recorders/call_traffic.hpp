#pragma once

#include "capture/recorders/communicators.hpp"
#include "capture/recorders/hooks.hpp"

namespace a2av::capture {

/// Of `count` elements. It is 0 for a handle that is plainly wrong.
Bytes bytes_in(std::int64_t count, MPI_Datatype type);

/// Of the messages of a collective. No application's tag is negative.
inline constexpr int collective_tag = INT32_MIN;

/// A list that allocates only past two entries.
template <class T>
class ShortList {
 public:
  T& add(T entry) {
    if (size_ < few_.size()) return few_[size_++] = std::move(entry);
    if (many_.empty()) many_.assign(few_.begin(), few_.end());
    return many_.emplace_back(std::move(entry));
  }
  std::span<T> all() { return many_.empty() ? std::span(few_).first(size_) : std::span(many_); }

 private:
  std::array<T, 2> few_{};
  std::size_t size_ = 0;
  std::vector<T> many_;
};

/// What a call of the rest adds to the summary and to the timeline, if it succeeds. A `peer` is a rank of the
/// communicator. MPI_PROC_NULL adds nothing, and gives null.
struct CallTraffic {
  Part* add_send(RestFunction function, const CommunicatorState& state, int peer, int tag, Bytes bytes);
  Part* add_receive(const CommunicatorState& state, int peer, int tag);
  /// Only the member that describes the call gives its `bytes`. Call it from inside `guarded`.
  void add_collective(RestFunction function, CommunicatorState& state, std::optional<Bytes> bytes, Mode mode);
  void mark_on_device();
  /// Its receive has a wildcard.
  bool needs_status() { return !parts.all().empty() && parts.all()[0].senders; }

  ShortList<Counted> counted;
  ShortList<Part> parts;
};

/// Adds a call that has succeeded, and keeps its request. A persistent one's traffic waits for its starts.
/// Call it from inside `locked`.
void sum_with_request(Requests& requests, const Stay& stay, Mode mode, CallTraffic& traffic,
                      const MPI_Request* request, const OpenCall& call);
/// The same for the timeline alone, once the call is in the summary.
void add_to_timeline(Mode mode, std::span<const Part> parts, const MPI_Request* request);

}  // namespace a2av::capture
