// Bruck's algorithm: in round k, every block whose distance to its receiver has bit k set moves 2^k ranks on.
// The blocks' sizes make the same journey once beforehand, so nothing is padded.

#include "replay/exchanges/stages.hpp"

namespace a2av::replay {

std::unique_ptr<Exchange> make_bruck(Communicator& communicator, const PlannedKind& kind) {
  struct Block {
    Place place;
    Bytes bytes = 0;
  };
  const Rank own = communicator.position;
  const Rank size = communicator.size();
  std::vector<Block> by_distance(size);
  for (const auto& [peer, bytes, offset] : kind.sends)
    by_distance[(peer + size - own) % size] = {{Area::send, offset}, bytes};

  Scratch scratch;
  std::vector<Stage> stages;
  for (Rank hop = 1; hop < size; hop *= 2) {
    const Rank to = (own + hop) % size;
    const Rank from = (own + size - hop) % size;
    Stage& stage = stages.emplace_back();
    std::vector<Block*> moving;
    std::vector<Bytes> sizes;
    Wire out{to, scratch.take(0)};
    for (Rank distance = hop; distance < size; ++distance) {
      if ((distance & hop) == 0) continue;
      Block& block = *moving.emplace_back(&by_distance[distance]);
      stage.copies.push_back({block.place, scratch.take(block.bytes), block.bytes});
      sizes.push_back(block.bytes);
      out.bytes += block.bytes;
    }
    MPI_Sendrecv_replace(sizes.data(), static_cast<int>(sizes.size()), MPI_UINT64_T, static_cast<int>(to), 0,
                         static_cast<int>(from), 0, communicator.flat.get(), MPI_STATUS_IGNORE);
    Wire in{from, scratch.take(0)};
    for (std::size_t i = 0; i < moving.size(); ++i) {
      *moving[i] = {scratch.take(sizes[i]), sizes[i]};
      in.bytes += sizes[i];
    }
    stage.sends = {out};
    stage.receives = {in};
  }

  Stage& unpack = stages.emplace_back();
  for (const auto& [peer, bytes, offset] : kind.receives) {
    unpack.copies.push_back({by_distance[(own + size - peer) % size].place, {Area::receive, offset}, bytes});
  }
  return make_staged(communicator, std::move(stages), scratch);
}

}  // namespace a2av::replay
