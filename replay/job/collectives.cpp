#include "replay/job/collectives.hpp"

namespace a2av::replay {
namespace {

int doubles_in(Bytes bytes) { return static_cast<int>((bytes + 7) / 8); }

bool scatters(RestFunction function) {
  using enum RestFunction;
  return function == scatter || function == scatterv || function == reduce_scatter ||
         function == reduce_scatter_block;
}

Bytes bytes_in_buffer(const Step& step, const JobCommunicator& communicator, bool has_all) {
  const bool is_leaf = gathers_or_scatters(step.function) && communicator.position != step.number;
  const bool per_rank =
      has_block_per_rank(step.function) && !is_leaf && (has_all || step.function == RestFunction::alltoall);
  return Bytes{8} * static_cast<Bytes>(doubles_in(step.bytes)) * (per_rank ? communicator.ranks : 1);
}

}  // namespace

Bytes Collectives::bytes_sent(const Step& step, const JobCommunicator& communicator) {
  return bytes_in_buffer(step, communicator, scatters(step.function));
}

Bytes Collectives::bytes_received(const Step& step, const JobCommunicator& communicator) {
  return bytes_in_buffer(step, communicator, !scatters(step.function));
}

const int* Collectives::arrays_for(Rank ranks, int count) {
  std::vector<int>& arrays = arrays_[{ranks, count}];
  if (arrays.empty()) {
    arrays.assign(ranks, count);
    for (int rank = 0; rank < static_cast<int>(ranks); ++rank) arrays.push_back(rank * count);
  }
  return arrays.data();
}

void Collectives::make(const Step& step, const JobCommunicator& communicator, MPI_Comm comm, const void* out,
                       void* in, MPI_Request* request) {
  using enum RestFunction;
  const auto bytes = static_cast<int>(step.bytes);
  const int doubles = doubles_in(step.bytes);
  const auto root = static_cast<int>(step.number);
  const auto call = [&](auto blocking, auto nonblocking, auto... arguments) {
    request == nullptr ? blocking(arguments..., comm) : nonblocking(arguments..., comm, request);
  };
  const RestFunction function = step.function;
  const bool has_arrays =
      function == gatherv || function == scatterv || function == allgatherv || function == reduce_scatter;
  const int* counts =
      has_arrays ? arrays_for(communicator.ranks, function == reduce_scatter ? doubles : bytes) : nullptr;
  const int* offsets = has_arrays ? counts + communicator.ranks : nullptr;
  switch (function) {
    case bcast: return call(MPI_Bcast, MPI_Ibcast, in, bytes, MPI_BYTE, root);
    case reduce: return call(MPI_Reduce, MPI_Ireduce, out, in, doubles, MPI_DOUBLE, MPI_SUM, root);
    case allreduce: return call(MPI_Allreduce, MPI_Iallreduce, out, in, doubles, MPI_DOUBLE, MPI_SUM);
    case scan: return call(MPI_Scan, MPI_Iscan, out, in, doubles, MPI_DOUBLE, MPI_SUM);
    case exscan: return call(MPI_Exscan, MPI_Iexscan, out, in, doubles, MPI_DOUBLE, MPI_SUM);
    case gather: return call(MPI_Gather, MPI_Igather, out, bytes, MPI_BYTE, in, bytes, MPI_BYTE, root);
    case gatherv:
      return call(MPI_Gatherv, MPI_Igatherv, out, bytes, MPI_BYTE, in, counts, offsets, MPI_BYTE, root);
    case scatter: return call(MPI_Scatter, MPI_Iscatter, out, bytes, MPI_BYTE, in, bytes, MPI_BYTE, root);
    case scatterv:
      return call(MPI_Scatterv, MPI_Iscatterv, out, counts, offsets, MPI_BYTE, in, bytes, MPI_BYTE, root);
    case allgather: return call(MPI_Allgather, MPI_Iallgather, out, bytes, MPI_BYTE, in, bytes, MPI_BYTE);
    case allgatherv:
      return call(MPI_Allgatherv, MPI_Iallgatherv, out, bytes, MPI_BYTE, in, counts, offsets, MPI_BYTE);
    case reduce_scatter:
      return call(MPI_Reduce_scatter, MPI_Ireduce_scatter, out, in, counts, MPI_DOUBLE, MPI_SUM);
    case reduce_scatter_block:
      return call(MPI_Reduce_scatter_block, MPI_Ireduce_scatter_block, out, in, doubles, MPI_DOUBLE, MPI_SUM);
    case alltoall: return call(MPI_Alltoall, MPI_Ialltoall, out, bytes, MPI_BYTE, in, bytes, MPI_BYTE);
    default: return call(MPI_Barrier, MPI_Ibarrier);
  }
}

}  // namespace a2av::replay
