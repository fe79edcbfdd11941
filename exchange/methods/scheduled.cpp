#include <algorithm>
#include <array>

#include "core/base/error.hpp"
#include "exchange/methods/exchange.hpp"

namespace a2av::exchange {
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

class Scheduled final : public Exchange {
 public:
  Scheduled(Communicator& communicator, Memory& memory, std::vector<Stage> stages)
      : communicator_(communicator), memory_(memory), stages_(std::move(stages)) {
    for (Stage& stage : stages_) {
      stage.receives = in_parts(stage.receives);
      stage.sends = in_parts(stage.sends);
      requests_.resize(std::max(requests_.size(),
                                stages_[0].receives.size() + stage.receives.size() + stage.sends.size()));
    }
  }

  void start(Regions regions) override {
    const std::array areas{regions.send, regions.receive, memory_.scratch.data.get()};
    const auto at = [&](Place place) { return areas[static_cast<std::size_t>(place.area)] + place.offset; };
    MPI_Comm comm = communicator_.flat();
    MPI_Request* request = requests_.data();
    for (const Stage& stage : stages_) {
      for (const Copy& copy : stage.copies) memory_.copy(at(copy.to), at(copy.from), copy.bytes);
      if (!stage.copies.empty()) memory_.finish_copies();
      for (const Wire& wire : stage.receives) {
        MPI_Irecv(at(wire.place), static_cast<int>(wire.bytes), MPI_BYTE, static_cast<int>(wire.peer), 0,
                  comm, request++);
      }
      MPI_Request* const awaited = stage.leaves_receives ? request : requests_.data();
      for (const Wire& wire : stage.sends) {
        MPI_Isend(at(wire.place), static_cast<int>(wire.bytes), MPI_BYTE, static_cast<int>(wire.peer), 0,
                  comm, request++);
      }
      if (request != awaited) MPI_Waitall(static_cast<int>(request - awaited), awaited, MPI_STATUSES_IGNORE);
      request = awaited;
    }
  }

 private:
  Communicator& communicator_;
  Memory& memory_;
  std::vector<Stage> stages_;
  std::vector<MPI_Request> requests_;
};

/// Tells a rank that a message's route leads through it.
struct Notice {
  Rank relay = 0;
  Cell message;
};

/// Collective. The notices find their ranks in log2(size) steps, each of which halves their distance.
std::vector<Cell> relayed_messages(Route& route, const Communicator& communicator, const Call& call) {
  const Rank own = communicator.members().own;
  const Rank size = communicator.members().size;
  std::vector<Notice> held;
  for (const Message& message : call.sends) {
    if (message.peer == own) continue;
    for (const Hop hop : route(communicator.members(), own, message.peer)) {
      if (hop.to != message.peer) held.push_back({hop.to, {own, message.peer, message.bytes}});
    }
  }
  for (Rank step = 1; step < size; step *= 2) {
    const auto moves = [&](const Notice& notice) { return ((notice.relay + size - own) % size & step) != 0; };
    std::vector<Notice> leaving;
    std::ranges::copy_if(held, std::back_inserter(leaving), moves);
    std::erase_if(held, moves);
    const auto to = static_cast<int>((own + step) % size);
    const auto from = static_cast<int>((own + size - step) % size);
    const auto out_bytes = static_cast<int>(leaving.size() * sizeof(Notice));
    int in_bytes = 0;
    MPI_Sendrecv(&out_bytes, 1, MPI_INT, to, 0, &in_bytes, 1, MPI_INT, from, 0, communicator.flat(),
                 MPI_STATUS_IGNORE);
    const std::size_t kept = held.size();
    held.resize(kept + static_cast<std::size_t>(in_bytes) / sizeof(Notice));
    MPI_Sendrecv(leaving.data(), out_bytes, MPI_BYTE, to, 0, held.data() + kept, in_bytes, MPI_BYTE, from, 0,
                 communicator.flat(), MPI_STATUS_IGNORE);
  }
  std::vector<Cell> messages;
  for (const Notice& notice : held) messages.push_back(notice.message);
  return messages;
}

}  // namespace

std::unique_ptr<Exchange> make_scheduled(const Listing& entry, Communicator& communicator, const Call& call,
                                         Memory& memory) {
  if (entry.needs_nodes) communicator.find_nodes();
  Schedule schedule = entry.method == Method::direct
                          ? entry.schedule(communicator.members(), call)
                          : forwarding_schedule(*entry.route, communicator.members(), call,
                                                relayed_messages(*entry.route, communicator, call));
  try {
    memory.grow(memory.scratch, schedule.scratch_bytes);
  } catch (const Error& error) {
    fail("the exchange {} has no room for other ranks' messages: {}", entry.name, error.what());
  }
  return std::make_unique<Scheduled>(communicator, memory, std::move(schedule.stages));
}

}  // namespace a2av::exchange
