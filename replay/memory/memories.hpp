#pragma once

#include "core/probes/mapping.hpp"
#include "replay/memory/cuda.hpp"
#include "replay/world/machine.hpp"

namespace a2av::replay {

/// Throws an Error that says what to do.
probes::Mapping map_buffer(Bytes size, Pages pages = Pages::undetermined);

/// A process's memory on the host, and on its GPU if the replay uses one.
class Memories {
 public:
  /// Collective, and only the root need know the `kind`. It refuses, on all processes, if one has no GPU or
  /// MPI cannot reach it.
  Memories(MemoryKind kind, const Machine& machine);

  [[nodiscard]] exchange::Memory& of(bool on_device) const { return on_device ? *gpu_.memory : *host_; }
  /// The GPU's, if there is one.
  [[nodiscard]] exchange::Memory& chosen() const { return of(gpu_.memory != nullptr); }
  /// Gives the root's result the GPU's name, and a warning if processes share one.
  void describe(Result& result) const;

 private:
  std::unique_ptr<exchange::Memory> host_;
  Gpu gpu_;
  int most_on_one_gpu_ = 0;
};

}  // namespace a2av::replay
