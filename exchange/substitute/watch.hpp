#pragma once

#include <optional>

#include "exchange/substitute/channel.hpp"

// Between two checks, a rank may come to expect a message that its peer never sends. MPI forbids that, but
// some libraries let it pass. The rank cannot tell such a peer from a late one, so after a while it asks.
//
// By then the peer may be waiting in any MPI call. So it keeps a receive posted, and a thread that calls no
// MPI looks at what arrives there. If the question shows that the two differ, the thread stops the job.

namespace a2av::exchange {

/// After `start_channels`.
void start_watch();

/// Makes room for the next question. Call it in each call.
void clear_questions();

/// MPI_Wait, for a request of the channel's current call. It waits for `peer`, or else for any rank.
int wait_and_ask(const Channel& channel, MPI_Request& request, std::optional<Rank> peer);

}  // namespace a2av::exchange
