#include "replay/rest/rest_runner.hpp"

#include <algorithm>
#include <numeric>

#include "base/clock.hpp"

namespace a2av::replay {
namespace {

/// An application may have received its messages one by one, into one buffer.
constexpr Bytes most_bytes_received_at_once = 256 << 20;
constexpr int rest_tag = 7;

int size_of(MPI_Comm comm) {
  int size = 0;
  MPI_Comm_size(comm, &size);
  return size;
}

/// Reductions add doubles.
int doubles_in(int bytes) { return (bytes + 7) / 8; }

}  // namespace

RestRunner::RestRunner(std::span<const StepTerms> terms, RestPlan plan, const Machine& machine,
                       const Memories& memories)
    : terms_(terms), plan_(std::move(plan)) {
  for (const auto [colour, position] : plan_.seats) {
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, colour == no_id ? MPI_UNDEFINED : static_cast<int>(colour),
                   static_cast<int>(position), &comm);
    comms_.emplace_back(comm);
  }
  for (Id id = 0; id < terms.size(); ++id) {
    const OwnStep& step = plan_.steps[id];
    Bytes& most_out = buffers_[terms[id].on_device].out.size;
    Bytes& most_in = buffers_[terms[id].on_device].in.size;
    Bytes received = 0;
    for (const PlannedMessage& message : step.sends) most_out = std::max<Bytes>(most_out, message.bytes);
    for (const PlannedMessage& message : step.receives) received += message.bytes;
    most_in = std::max({Bytes{1}, most_in, std::min(received, most_bytes_received_at_once)});
    if (step.calls == 0) continue;
    const RestFunction function = terms[id].function;
    const bool is_leaf = gathers_or_scatters(function) &&
                         plan_.seats[terms[id].split].position != static_cast<Rank>(step.root);
    const Bytes blocks =
        !has_block_per_rank(function) || is_leaf ? 1 : size_of(comms_[terms[id].split].get());
    most_out = std::max(most_out, blocks * 8 * doubles_in(step.block));
    most_in = std::max(most_in, blocks * 8 * doubles_in(step.block));
  }
  machine.check_memory(static_cast<double>(buffers_[0].out.size + buffers_[0].in.size));
  together([&] {
    for (const bool on_device : {false, true}) {
      auto& [out, in] = buffers_[on_device];
      if (in.size == 0) continue;
      out = memories.of(on_device).allocate(out.size);
      in = memories.of(on_device).allocate(in.size);
    }
  });
}

double RestRunner::time(Id step, std::uint64_t turns) {
  const StepTerms& terms = terms_[step];
  const OwnStep& own = plan_.steps[step];
  MPI_Comm comm = own.calls == 0 ? MPI_COMM_NULL : comms_[terms.split].get();
  const StepBuffers& buffers = buffers_[terms.on_device];
  if (own.calls > 0) {
    counts_.assign(size_of(comm),
                   terms.function == RestFunction::reduce_scatter ? doubles_in(own.block) : own.block);
    offsets_.assign(counts_.size(), 0);
    if (has_block_per_rank(terms.function))
      std::exclusive_scan(counts_.begin(), counts_.end(), offsets_.begin(), 0);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  const std::int64_t began_ns = monotonic_ns();
  for (std::uint64_t turn = 0; turn < turns; ++turn)
    own.calls == 0 ? exchange(own, buffers) : call(terms.function, own, comm, buffers);
  double seconds = static_cast<double>(monotonic_ns() - began_ns) / 1e9 / static_cast<double>(turns);
  if (own.calls > 0) seconds *= static_cast<double>(own.calls) / static_cast<double>(terms.weight);
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return seconds;
}

/// The sends come first. Turns follow each other closely, so a receive often finds its message announced. Its
/// answer would then start the peer's bytes ahead of the answer to our own, and the two directions would take
/// turns. It also lets the receives go in several lots without a deadlock.
void RestRunner::exchange(const OwnStep& step, const StepBuffers& buffers) {
  requests_.clear();
  for (const auto [peer, bytes] : step.sends)
    MPI_Isend(buffers.out.data.get(), bytes, MPI_BYTE, static_cast<int>(peer), rest_tag, MPI_COMM_WORLD,
              &requests_.emplace_back());
  const auto wait_from = [&](std::size_t first) {
    MPI_Waitall(static_cast<int>(requests_.size() - first), requests_.data() + first, MPI_STATUSES_IGNORE);
    requests_.resize(first);
  };
  Bytes offset = 0;
  for (const auto [peer, bytes] : step.receives) {
    if (offset + bytes > buffers.in.size) {
      wait_from(step.sends.size());
      offset = 0;
    }
    MPI_Irecv(buffers.in.data.get() + offset, bytes, MPI_BYTE, static_cast<int>(peer), rest_tag,
              MPI_COMM_WORLD, &requests_.emplace_back());
    offset += bytes;
  }
  wait_from(0);
}

void RestRunner::call(RestFunction function, const OwnStep& step, MPI_Comm comm, const StepBuffers& buffers) {
  using enum RestFunction;
  void* const out = buffers.out.data.get();
  void* const in = buffers.in.data.get();
  const int bytes = step.block;
  const int doubles = doubles_in(bytes);
  const int* const counts = counts_.data();
  const int* const offsets = offsets_.data();
  const int root = step.root;
  switch (function) {
    case bcast: MPI_Bcast(in, bytes, MPI_BYTE, root, comm); break;
    case reduce: MPI_Reduce(out, in, doubles, MPI_DOUBLE, MPI_SUM, root, comm); break;
    case allreduce: MPI_Allreduce(out, in, doubles, MPI_DOUBLE, MPI_SUM, comm); break;
    case scan: MPI_Scan(out, in, doubles, MPI_DOUBLE, MPI_SUM, comm); break;
    case exscan: MPI_Exscan(out, in, doubles, MPI_DOUBLE, MPI_SUM, comm); break;
    case gather: MPI_Gather(out, bytes, MPI_BYTE, in, bytes, MPI_BYTE, root, comm); break;
    case gatherv: MPI_Gatherv(out, bytes, MPI_BYTE, in, counts, offsets, MPI_BYTE, root, comm); break;
    case scatter: MPI_Scatter(out, bytes, MPI_BYTE, in, bytes, MPI_BYTE, root, comm); break;
    case scatterv: MPI_Scatterv(out, counts, offsets, MPI_BYTE, in, bytes, MPI_BYTE, root, comm); break;
    case allgather: MPI_Allgather(out, bytes, MPI_BYTE, in, bytes, MPI_BYTE, comm); break;
    case allgatherv: MPI_Allgatherv(out, bytes, MPI_BYTE, in, counts, offsets, MPI_BYTE, comm); break;
    case reduce_scatter: MPI_Reduce_scatter(out, in, counts, MPI_DOUBLE, MPI_SUM, comm); break;
    case reduce_scatter_block: MPI_Reduce_scatter_block(out, in, doubles, MPI_DOUBLE, MPI_SUM, comm); break;
    case alltoall: MPI_Alltoall(out, bytes, MPI_BYTE, in, bytes, MPI_BYTE, comm); break;
    default: MPI_Barrier(comm);
  }
}

}  // namespace a2av::replay
