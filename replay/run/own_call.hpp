#pragma once

#include <memory>
#include <optional>
#include <thread>

#include "exchange/methods/exchange.hpp"
#include "replay/plan/plan.hpp"
#include "replay/state/buffers.hpp"
#include "replay/state/state_setter.hpp"

namespace a2av::replay {

/// One rank's part in one call, on its own clock.
struct OwnTiming {
  Id index = 0;  ///< among the task's samples or calls
  Id kind = 0;   ///< in the plan
  Span span{};
  std::optional<std::int64_t>
      delay_ns{};                  ///< after the common start; none if the ranks were not lined up for it
  std::optional<Flight> flight{};  ///< if the rank left MPI between the start and the Wait
};

struct WrongByte {
  Message message;
  Bytes offset = 0;
};

/// `where` names the message or the call.
Failure wrong_payload(ProcessId sender, const WrongByte& wrong, std::string_view where);

/// One rank's part in one call, from its preparation to its check.
struct OwnCall {
  /// Gives each message its payload. `own` is this rank's position, and `salt` sets the call apart from
  /// others.
  void fill(Rank own, std::uint64_t salt) const;
  [[nodiscard]] std::optional<WrongByte> find_wrong(Rank own, std::uint64_t salt) const;

  const exchange::Call* laid_out = nullptr;
  exchange::Exchange* exchange = nullptr;
  std::unique_ptr<exchange::Exchange> own_exchange;
  CallBuffers buffers;
  BuffersInState in_state;
  OwnTiming timing;
  std::jthread thread;  ///< makes a blocking call that overlapped others in the application
};

}  // namespace a2av::replay
