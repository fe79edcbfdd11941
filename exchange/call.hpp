#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/base/footprint.hpp"
#include "core/trace/form.hpp"

namespace a2av::exchange {

struct Message {
  Rank peer = 0;  ///< a position in the communicator's group
  Bytes bytes = 0;
  Bytes offset = 0;

  bool operator==(const Message&) const = default;
};

/// Empty if a buffer's messages are all contiguous. Otherwise one per message, and null for a contiguous one.
using MessageTypes = std::vector<std::shared_ptr<const Datatype>>;

/// Of contiguous messages.
Bytes buffer_bytes(std::span<const Message> messages);
/// The same messages, end to end.
std::vector<Message> packed(std::vector<Message> messages);
/// The offsets that the messages' bytes have, from their buffer's address.
Reach reach_of(std::span<const Message> messages, const MessageTypes& types);
/// Adds the messages of a buffer at that address.
void add_footprint(Footprint& footprint, const std::byte* buffer, std::span<const Message> messages,
                   const MessageTypes& types);

/// The smallest element, 1 byte or else the messages' common divisor, in which `int` counts and
/// displacements can describe them. 0 if there is none. Messages past 2 GiB must be packed.
Bytes element_bytes(std::span<const Message> messages);

/// One rank's neighbours in a graph, each list in rising order.
struct Neighbors {
  std::vector<Rank> destinations;
  std::vector<Rank> sources;
};

/// One rank's part in one all-to-all call. Its messages go by peer.
struct Call {
  Form form{};
  bool needs_alltoallw = false;  ///< on some rank there is no `element_bytes`
  std::vector<Message> sends{};
  std::vector<Message> receives{};
  /// Unless the call is an MPI_Alltoallw, a buffer has one datatype, and its offsets are whole extents.
  MessageTypes send_types{};
  MessageTypes receive_types{};

  [[nodiscard]] bool has_types() const { return !send_types.empty() || !receive_types.empty(); }
};

}  // namespace a2av::exchange
