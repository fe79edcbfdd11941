#pragma once

#include <cstddef>
#include <memory>

#include "exchange/catalogue.hpp"
#include "exchange/methods/communicator.hpp"
#include "exchange/methods/memory.hpp"

namespace a2av::exchange {

struct Regions {
  std::byte* send = nullptr;
  std::byte* receive = nullptr;
};

/// One way to move one pattern. All set-up is in its construction, which is collective and not timed.
class Exchange {
 public:
  Exchange() = default;
  Exchange(const Exchange&) = delete;
  Exchange& operator=(const Exchange&) = delete;
  virtual ~Exchange() = default;

  /// Whether it sends from the receive buffer.
  [[nodiscard]] virtual bool in_place() const { return false; }
  virtual void start(Regions regions) = 0;
  virtual void finish() {}
  /// Both at once, with as little else as can be inside the timed region.
  virtual void run(Regions regions) {
    start(regions);
    finish();
  }
};

/// Collective over the communicator, which must outlive the exchange. `memory` is that of its buffers.
std::unique_ptr<Exchange> make_exchange(const Listing& entry, Communicator& communicator, const Call& call,
                                        Memory& memory);

// The methods behind it.

std::unique_ptr<Exchange> make_packing(const Listing& entry, Communicator& communicator, const Call& call,
                                       Memory& memory);
std::unique_ptr<Exchange> make_scheduled(const Listing& entry, Communicator& communicator, const Call& call,
                                         Memory& memory);
std::unique_ptr<Exchange> make_neighborhood(const Communicator& communicator, const Call& call);
std::unique_ptr<Exchange> make_with_algorithm(Communicator& communicator, const Call& call, int algorithm);

}  // namespace a2av::exchange
