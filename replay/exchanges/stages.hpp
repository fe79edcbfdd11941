#pragma once

#include <memory>
#include <vector>

#include "replay/communicator.hpp"
#include "replay/exchanges/table.hpp"

// A point-to-point exchange is worked out beforehand as a list of stages, and one executor runs them all.

namespace a2av::replay {

enum class Area { send, receive, scratch };

struct Place {
  Area area = Area::scratch;
  Bytes offset = 0;
};

struct Copy {
  Place from;
  Place to;
  Bytes bytes = 0;
};

struct Wire {
  Rank peer = 0;
  Place place;
  Bytes bytes = 0;
};

/// Its copies are made, then its messages move together. Empty ones are skipped.
struct Stage {
  std::vector<Copy> copies{};
  std::vector<Wire> receives{};
  std::vector<Wire> sends{};
};

/// Hands out scratch space.
class Scratch {
 public:
  Place take(Bytes bytes) { return {Area::scratch, (used_ += bytes) - bytes}; }
  [[nodiscard]] Bytes used() const { return used_; }

 private:
  Bytes used_ = 0;
};

/// The copy of a rank's message to itself; empty if it has none.
Copy copy_to_self(const Communicator& communicator, const PlannedKind& kind);

std::unique_ptr<Exchange> make_staged(Communicator& communicator, std::vector<Stage> stages,
                                      const Scratch& scratch = {});

}  // namespace a2av::replay
