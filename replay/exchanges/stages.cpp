#include "replay/exchanges/stages.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "base/machine.hpp"

namespace a2av::replay {
namespace {

/// Cuts messages so that an `int` counts them. Both ends cut alike, and MPI keeps the parts in order.
std::vector<Wire> in_parts(const std::vector<Wire>& wires) {
  constexpr Bytes max_part = 1 << 30;
  std::vector<Wire> parts;
  for (const Wire& wire : wires) {
    for (Bytes done = 0; done < wire.bytes; done += max_part) {
      parts.push_back(
          {wire.peer, {wire.place.area, wire.place.offset + done}, std::min(max_part, wire.bytes - done)});
    }
  }
  return parts;
}

class Staged final : public Exchange {
 public:
  Staged(Communicator& communicator, std::vector<Stage> stages)
      : communicator_(communicator), stages_(std::move(stages)) {
    for (Stage& stage : stages_) {
      std::erase_if(stage.copies, [](const Copy& copy) { return copy.bytes == 0; });
      stage.receives = in_parts(stage.receives);
      stage.sends = in_parts(stage.sends);
      requests_.resize(std::max(requests_.size(), stage.receives.size() + stage.sends.size()));
    }
  }

  void start(Regions regions) override {
    const std::array areas{regions.send, regions.receive, communicator_.scratch.data()};
    const auto at = [&](Place place) { return areas[static_cast<std::size_t>(place.area)] + place.offset; };
    MPI_Comm comm = communicator_.flat.get();
    for (const Stage& stage : stages_) {
      for (const Copy& copy : stage.copies) std::memcpy(at(copy.to), at(copy.from), copy.bytes);
      MPI_Request* request = requests_.data();
      for (const Wire& wire : stage.receives) {
        MPI_Irecv(at(wire.place), static_cast<int>(wire.bytes), MPI_BYTE, static_cast<int>(wire.peer), 0,
                  comm, request++);
      }
      for (const Wire& wire : stage.sends) {
        MPI_Isend(at(wire.place), static_cast<int>(wire.bytes), MPI_BYTE, static_cast<int>(wire.peer), 0,
                  comm, request++);
      }
      if (request != requests_.data())
        MPI_Waitall(static_cast<int>(request - requests_.data()), requests_.data(), MPI_STATUSES_IGNORE);
    }
  }

 private:
  Communicator& communicator_;
  std::vector<Stage> stages_;
  std::vector<MPI_Request> requests_;
};

}  // namespace

Copy copy_to_self(const Communicator& communicator, const PlannedKind& kind) {
  const auto sent = std::ranges::find(kind.sends, communicator.position, &Message::peer);
  if (sent == kind.sends.end()) return {};
  const auto received = std::ranges::find(kind.receives, communicator.position, &Message::peer);
  return {{Area::send, sent->offset}, {Area::receive, received->offset}, sent->bytes};
}

std::unique_ptr<Exchange> make_staged(Communicator& communicator, std::vector<Stage> stages,
                                      const Scratch& scratch) {
  if (scratch.used() > communicator.scratch.size()) {
    require_memory(static_cast<double>(scratch.used()), "forwarding other ranks' messages (bruck, node)");
    communicator.scratch = std::vector<std::byte>(scratch.used());
  }
  return std::make_unique<Staged>(communicator, std::move(stages));
}

}  // namespace a2av::replay
