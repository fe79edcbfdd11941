#include "exchange/substitute/channel.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>
#include <map>
#include <memory>
#include <numeric>

#include "core/preload/mpi_services.hpp"

namespace a2av::exchange {
namespace {

constexpr std::uint64_t first_calls_checked = 8;

struct Channels {
  MPI_Comm world = MPI_COMM_NULL;
  int world_rank = 0;
  int key = MPI_KEYVAL_INVALID;
  int most_numbers = 0;
  std::atomic<bool> strangers_possible = false;
  std::atomic<bool> warned = false;
  /// The value of an attribute after the first call. It is null for a communicator that is left to the
  /// library.
  char called_once = 0;

  std::mutex mutex;
  int numbers = 0;
  std::map<int, std::unique_ptr<Channel>> by_number;
  /// A rank may free a communicator while another still waits in its last call.
  std::array<int, 4> retired{};
};

/// Never destroyed: applications call MPI from their exit handlers.
Channels& channels() {
  static auto& all = *new Channels;
  return all;
}

void retire(const Channel& channel) {
  Channels& all = channels();
  const std::lock_guard lock(all.mutex);
  const int number = channel.addresses[channel.members.own].channel;
  all.by_number.erase(all.retired.front());
  std::shift_left(all.retired.begin(), all.retired.end(), 1);
  all.retired.back() = number;
}

int on_attribute_deleted(MPI_Comm /*comm*/, int /*key*/, void* value, void* /*extra*/) {
  if (value != nullptr && value != &channels().called_once) retire(*static_cast<Channel*>(value));
  return MPI_SUCCESS;
}

/// Where there are strangers, every member finds some.
bool has_strangers(MPI_Comm comm) {
  MPI_Group group = MPI_GROUP_NULL;
  MPI_Group world = MPI_GROUP_NULL;
  PMPI_Comm_group(comm, &group);
  PMPI_Comm_group(MPI_COMM_WORLD, &world);
  const std::vector<int> world_ranks = preload::ranks_in_world(group, world);
  PMPI_Group_free(&world);
  PMPI_Group_free(&group);
  return std::ranges::count(world_ranks, MPI_UNDEFINED) > 0;
}

/// Null if memory or tags have run out.
Channel* new_channel(MPI_Comm collectives, Members members) try {
  auto channel = std::make_unique<Channel>();
  channel->collectives = collectives;
  channel->members = members;
  channel->addresses.resize(members.size);
  channel->history.resize(members.size);
  channel->zeros.resize(members.size);
  Channels& all = channels();
  const std::lock_guard lock(all.mutex);
  if (all.numbers == all.most_numbers) return nullptr;
  channel->addresses[members.own] = {all.world_rank, ++all.numbers};
  return all.by_number.emplace(all.numbers, std::move(channel)).first->second.get();
} catch (const std::bad_alloc&) {
  return nullptr;
}

Channel* open_channel(MPI_Comm comm) {
  int inter = 0;
  int own = 0;
  int size = 0;
  PMPI_Comm_test_inter(comm, &inter);
  PMPI_Comm_rank(comm, &own);
  PMPI_Comm_size(comm, &size);
  if (inter != 0 || size == 1 || (channels().strangers_possible && has_strangers(comm))) return nullptr;
  MPI_Comm collectives = comm == MPI_COMM_WORLD ? private_world() : comm;
  Channel* channel = new_channel(collectives, {static_cast<Rank>(own), static_cast<Rank>(size)});
  const int able = channel != nullptr ? 1 : 0;
  int all_able = 0;
  PMPI_Allreduce(&able, &all_able, 1, MPI_INT, MPI_MIN, collectives);
  if (channel == nullptr) return nullptr;
  const Address own_address = channel->addresses[own];
  channel->given_up = all_able == 0;
  if (all_able != 0)
    PMPI_Allgather(&own_address, 2, MPI_INT, channel->addresses.data(), 2, MPI_INT, collectives);
  return channel;
}

}  // namespace

void start_channels() {
  Channels& all = channels();
  PMPI_Comm_dup(MPI_COMM_WORLD, &all.world);
  PMPI_Comm_set_errhandler(all.world, MPI_ERRORS_RETURN);
  PMPI_Comm_rank(all.world, &all.world_rank);
  all.most_numbers = preload::largest_tag() / int{calls_remembered} - 1;
  PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_attribute_deleted, &all.key, nullptr);
  PMPI_Comm_set_attr(MPI_COMM_WORLD, all.key, open_channel(MPI_COMM_WORLD));
}

MPI_Comm private_world() { return channels().world; }

Channel* channel_for_call(MPI_Comm comm) {
  Channels& all = channels();
  void* value = nullptr;
  int known = 0;
  if (comm == MPI_COMM_NULL ||
      PMPI_Comm_get_attr(comm, all.key, static_cast<void*>(&value), &known) != MPI_SUCCESS)
    return nullptr;
  if (known == 0) {
    PMPI_Comm_set_attr(comm, all.key, &all.called_once);
    return nullptr;
  }
  if (value == &all.called_once) {
    value = open_channel(comm);
    PMPI_Comm_set_attr(comm, all.key, value);
  }
  auto* channel = static_cast<Channel*>(value);
  return channel == nullptr || channel->given_up ? nullptr : channel;
}

bool counts_agree(Channel& channel) {
  if (channel.calls > first_calls_checked && channel.calls % calls_between_checks != 0) return true;
  std::uint64_t sum = 0;
  PMPI_Allreduce(&channel.checksum, &sum, 1, MPI_UINT64_T, MPI_SUM, channel.collectives);
  channel.given_up = sum != 0;
  if (channel.given_up && channel.members.own == 0 && !channels().warned.exchange(true))
    std::fputs(
        "a2av: warning: a rank expects other bytes than its peer sends; the application runs on, and on that "
        "communicator MPI_Alltoallv is the library's own again\n",
        stderr);
  return !channel.given_up;
}

void leave_to_library(MPI_Comm comm) {
  if (comm != MPI_COMM_WORLD) PMPI_Comm_set_attr(comm, channels().key, nullptr);
}

void expect_strangers() { channels().strangers_possible = true; }

void look_at_channel(int number, const std::function<void(const Channel&)>& look) {
  Channels& all = channels();
  const std::lock_guard lock(all.mutex);
  const auto found = all.by_number.find(number);
  if (found == all.by_number.end()) return;
  const std::lock_guard history_lock(found->second->mutex);
  look(*found->second);
}

}  // namespace a2av::exchange
