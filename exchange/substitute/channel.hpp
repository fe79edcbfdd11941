#pragma once

#include <mpi.h>

#include <cstdint>
#include <functional>
#include <mutex>
#include <vector>

#include "exchange/schedule.hpp"

namespace a2av::exchange {

/// After a channel's first calls, every so many calls begin with a check of the counts. It is collective, so
/// no rank gets further ahead of another than this.
constexpr std::uint64_t calls_between_checks = 32;
/// How many calls a channel tells apart by their tags, and remembers.
constexpr std::uint64_t calls_remembered = 64;
static_assert(calls_remembered > calls_between_checks);

/// Where a rank takes a channel's messages.
struct Address {
  int world_rank = 0;
  int channel = 0;  ///< from 1, and never used twice
};

/// Which of the last calls had a message for a peer, and which expected one. The lowest bit is the latest.
struct History {
  std::uint64_t sent = 0;
  std::uint64_t expected = 0;
};

struct Transfer {
  MPI_Request request = MPI_REQUEST_NULL;
  Rank peer = 0;
};

/// What carries the calls of one of the application's communicators. The messages of all channels travel on
/// `private_world()`. Their tags keep channels and calls apart, so no communicator is made after MPI_Init.
/// MPI lets only one thread at a time into a communicator's collectives.
struct Channel {
  MPI_Comm collectives = MPI_COMM_NULL;  ///< `private_world()` for the world, or else the application's own
  Members members;
  std::vector<Address> addresses;
  bool given_up = false;  ///< its calls go to the library from now on
  /// Summed over all ranks, it is 0 as long as every receiver has expected what was sent.
  std::uint64_t checksum = 0;

  /// Guards the next two, which `watch.hpp` reads from another thread.
  std::mutex mutex;
  std::uint64_t calls = 0;
  std::vector<History> history;

  /// The last call's peers, and their schedule.
  Call peers;
  Schedule schedule;
  std::vector<Transfer> transfers;
  std::vector<std::uint64_t> zeros;  ///< as counts of either width

  [[nodiscard]] int tag_for(Rank receiver) const {
    return addresses[receiver].channel * int{calls_remembered} + static_cast<int>(calls % calls_remembered);
  }
};

/// Collective over the world, just after MPI_Init.
void start_channels();
/// A copy of MPI_COMM_WORLD, which returns its errors. No receive of the application can take its messages.
MPI_Comm private_world();

/// Call it once in each MPI_Alltoallv. Null, on all ranks alike, for a call that is left to the library. That
/// goes for the first on any communicator but the world, since many are used only once.
Channel* channel_for_call(MPI_Comm comm);
/// Collective if a check is due. Returns false, on all ranks alike, if the channel is given up.
bool counts_agree(Channel& channel);

/// In Open MPI 4, the steps of MPI_Comm_idup get mixed up with other collectives on its communicator.
void leave_to_library(MPI_Comm comm);
/// From now on, a communicator may have processes of another launch, which did not answer the roll call.
void expect_strangers();

/// Shows `look` the channel of this number, if it is in use or has lately been. Any thread may call it.
void look_at_channel(int number, const std::function<void(const Channel&)>& look);

}  // namespace a2av::exchange
