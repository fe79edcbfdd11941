// forms SCENARIO: every legal way to make the call. Each scenario checks its own buffers.

#include <algorithm>
#include <array>
#include <cstring>
#include <functional>
#include <map>
#include <string>
#include <thread>

#include "tests/apps/traffic.hpp"

#if MPI_VERSION < 4
#include <mpi-ext.h>
#endif

namespace {

#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
constexpr auto alltoallv_init = MPI_Alltoallv_init;
#else
constexpr auto alltoallv_init = MPIX_Alltoallv_init;
#endif

void basic() {
  for (const int tag : {0, 1, 0}) exchange(MPI_COMM_WORLD, tag);
}

void in_place() {
  Traffic traffic(MPI_COMM_WORLD, 1, symmetric_elements);
  traffic.got = traffic.out.data;
  MPI_Alltoallv(MPI_IN_PLACE, nullptr, nullptr, MPI_DATATYPE_NULL, traffic.got.data(),
                traffic.in.counts.data(), traffic.in.offsets.data(), MPI_INT, MPI_COMM_WORLD);
  traffic.check();
}

/// Odd ranks send each pair of ints as one element with a hole in it, and even ranks as two ints.
void datatypes() {
  Traffic traffic(MPI_COMM_WORLD, 2, [](int src, int dst, int tag) { return 2 * elements(src, dst, tag); });
  MPI_Datatype pair = MPI_DATATYPE_NULL;
  MPI_Type_vector(2, 1, 2, MPI_INT, &pair);
  MPI_Type_commit(&pair);
  Side holed;
  for (std::size_t peer = 0; peer < traffic.out.counts.size(); ++peer) {
    holed.counts.push_back(traffic.out.counts[peer] / 2);
    holed.offsets.push_back(static_cast<int>(holed.data.size() / 3));
    const int* from = &traffic.out.data[traffic.out.offsets[peer]];
    for (int i = 0; i < holed.counts.back(); ++i, from += 2)
      holed.data.insert(holed.data.end(), {from[0], 0, from[1]});
  }
  const bool odd = world_rank() % 2 == 1;
  const Side& out = odd ? holed : traffic.out;
  MPI_Alltoallv(out.data.data(), out.counts.data(), out.offsets.data(), odd ? pair : MPI_INT,
                traffic.got.data(), traffic.in.counts.data(), traffic.in.offsets.data(), MPI_INT,
                MPI_COMM_WORLD);
  MPI_Type_free(&pair);
  traffic.check();
}

void communicators() {
  const int rank = world_rank();
  const auto use = [](MPI_Comm comm, int tag) {
    exchange(comm, tag);
    MPI_Comm_free(&comm);  // so that the next one is given the same handle
  };
  use(split_of(MPI_COMM_WORLD, rank % 2, -rank), 0);
  use(split_of(MPI_COMM_WORLD, rank / 2, rank), 1);
  use(duplicate_of(MPI_COMM_WORLD), 2);
  use(split_of(MPI_COMM_WORLD, rank % 2, -rank), 3);

  MPI_Comm made = MPI_COMM_NULL;
  MPI_Comm row = MPI_COMM_NULL;
  MPI_Cart_create(MPI_COMM_WORLD, 2, std::array{2, 2}.data(), std::array{0, 0}.data(), 0, &made);
  MPI_Cart_sub(made, std::array{1, 0}.data(), &row);
  use(row, 4);
  use(made, 5);

  MPI_Group world = MPI_GROUP_NULL;
  MPI_Group three = MPI_GROUP_NULL;
  MPI_Comm_group(MPI_COMM_WORLD, &world);
  MPI_Group_incl(world, 3, std::array{3, 0, 1}.data(), &three);
  if (rank != 2) {
    MPI_Comm_create_group(MPI_COMM_WORLD, three, 7, &made);
    use(made, 6);
  }
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Comm_idup(MPI_COMM_WORLD, &made, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  use(made, 7);
  if (rank == 1) exchange(MPI_COMM_SELF, 8);
}

void inter() {
  const bool alone = world_rank() == 2;
  MPI_Comm bridge = MPI_COMM_NULL;
  MPI_Comm merged = MPI_COMM_NULL;
  MPI_Intercomm_create(split_of(MPI_COMM_WORLD, alone ? 1 : 0, 0), 0, MPI_COMM_WORLD, alone ? 0 : 2, 5,
                       &bridge);
  exchange(bridge, 1);
  exchange(duplicate_of(bridge), 2);
  MPI_Intercomm_merge(bridge, alone ? 0 : 1, &merged);
  exchange(merged, 3);
}

using Requests = std::array<MPI_Request, 3>;

/// Each is called until all requests are done.
std::vector<std::function<void(Requests&)>> completions() {
  static int flag = 0;
  static int index = 0;
  static std::array<int, 3> indices{};
  static std::array<MPI_Status, 3> statuses{};
  return {[](Requests& all) {
            std::for_each(all.rbegin(), all.rend(),
                          [](MPI_Request& each) { MPI_Wait(&each, MPI_STATUS_IGNORE); });
          },
          [](Requests& all) { MPI_Waitall(3, all.data(), statuses.data()); },
          [](Requests& all) { MPI_Waitany(3, all.data(), &index, MPI_STATUS_IGNORE); },
          [](Requests& all) { MPI_Waitsome(3, all.data(), &index, indices.data(), statuses.data()); },
          [](Requests& all) {
            std::ranges::for_each(all, [](MPI_Request& each) { MPI_Test(&each, &flag, MPI_STATUS_IGNORE); });
          },
          [](Requests& all) { MPI_Testall(3, all.data(), &flag, statuses.data()); },
          [](Requests& all) { MPI_Testany(3, all.data(), &index, &flag, MPI_STATUS_IGNORE); },
          [](Requests& all) { MPI_Testsome(3, all.data(), &index, indices.data(), statuses.data()); },
          [](Requests& all) {
            for (MPI_Request& each : all) {
              MPI_Request_get_status(each, &flag, MPI_STATUS_IGNORE);
              if (flag != 0) MPI_Wait(&each, MPI_STATUS_IGNORE);
            }
          }};
}

void nonblocking() {
  int tag = 0;
  for (const auto& complete : completions()) {
    Traffic first(MPI_COMM_WORLD, tag++);
    Traffic second(MPI_COMM_WORLD, tag++);
    Requests requests{};
    first.call(MPI_Ialltoallv, requests.data());
    MPI_Ibarrier(MPI_COMM_WORLD, &requests[1]);
    second.call(MPI_Ialltoallv, &requests[2]);
    while (std::ranges::count(requests, MPI_REQUEST_NULL) < 3) complete(requests);
    first.check();
    second.check();
  }
}

/// Open MPI gives both the same handle.
void empty_nonblocking() {
  Traffic traffic(MPI_COMM_WORLD, 0, no_elements);
  std::array<MPI_Request, 2> requests{};
  std::array<MPI_Status, 2> statuses{};
  for (MPI_Request& request : requests) traffic.call(MPI_Ialltoallv, &request);
  MPI_Waitall(2, requests.data(), statuses.data());
  traffic.check();
}

/// Communicators with the same members, which odd and even ranks use in opposite orders.
std::vector<Traffic> look_alikes(int (*count)(int, int, int) = elements) {
  std::vector<Traffic> calls;
  for (int tag = 0; tag < 4; ++tag)
    calls.emplace_back(tag < 2 ? duplicate_of(MPI_COMM_WORLD) : split_of(MPI_COMM_WORLD, 0, 0), tag, count);
  if (world_rank() % 2 == 1) std::ranges::reverse(calls);
  return calls;
}

void crossed() {
  std::vector<Traffic> calls = look_alikes();
  std::array<MPI_Request, 4> requests{};
  for (std::size_t i = 0; i < calls.size(); ++i) calls[i].call(MPI_Ialltoallv, &requests[i]);
  for (MPI_Request& request : requests) MPI_Wait(&request, MPI_STATUS_IGNORE);
  for (Traffic& traffic : calls) traffic.check();
}

void threads() {
  // With an empty message, a rank may finish before another starts. No replay can keep such an order.
  std::vector<Traffic> calls =
      look_alikes([](int src, int dst, int tag) { return 1 + elements(src, dst, tag); });
  std::vector<std::jthread> workers;
  for (Traffic& traffic : calls) {
    workers.emplace_back([&traffic] {
      for (int repeat = 0; repeat < 3; ++repeat) {
        traffic.call(MPI_Alltoallv);
        traffic.check();
      }
    });
    std::this_thread::sleep_for(std::chrono::milliseconds(20));  // so that the calls surely overlap
  }
}

void persistent() {
  for (int life = 0; life < 2; ++life) {
    std::array calls{Traffic(MPI_COMM_WORLD, 2 * life), Traffic(MPI_COMM_WORLD, 2 * life + 1)};
    std::array<MPI_Request, 2> requests{};
    std::array<MPI_Status, 2> statuses{};
    for (const int i : {0, 1}) calls[i].call(alltoallv_init, MPI_INFO_NULL, &requests[i]);
    MPI_Startall(2, requests.data());
    MPI_Waitall(2, requests.data(), statuses.data());
    for (Traffic& traffic : calls) traffic.check();
    MPI_Start(&requests[1]);
    for (int done = 0; done == 0;) MPI_Test(&requests[1], &done, MPI_STATUS_IGNORE);
    MPI_Waitall(2, requests.data(), statuses.data());  // both are inactive, so this completes nothing
    calls[1].check();
    for (MPI_Request& request : requests) MPI_Request_free(&request);
  }
}

#if MPI_VERSION >= 4
void large_count() {
  Traffic traffic(MPI_COMM_WORLD, 1);
  const auto counts = [](const Side& side) {
    return std::vector<MPI_Count>(side.counts.begin(), side.counts.end());
  };
  const auto offsets = [](const Side& side) {
    return std::vector<MPI_Aint>(side.offsets.begin(), side.offsets.end());
  };
  const std::array wide_counts{counts(traffic.out), counts(traffic.in)};
  const std::array wide_offsets{offsets(traffic.out), offsets(traffic.in)};
  const auto call = [&](auto function, auto... tail) {
    function(traffic.out.data.data(), wide_counts[0].data(), wide_offsets[0].data(), MPI_INT,
             traffic.got.data(), wide_counts[1].data(), wide_offsets[1].data(), MPI_INT, MPI_COMM_WORLD,
             tail...);
  };
  MPI_Request request = MPI_REQUEST_NULL;
  call(MPI_Alltoallv_c);
  traffic.check();
  call(MPI_Ialltoallv_c, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  traffic.check();
  call(MPI_Alltoallv_init_c, MPI_INFO_NULL, &request);
  MPI_Start(&request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Request_free(&request);
  traffic.check();
}
#endif

/// Rank 0 sends rank 1 the same MiB 4,097 times over, as one message.
void huge() {
  constexpr int block = 1 << 20;
  constexpr int blocks = 4097;
  MPI_Datatype mebibyte = MPI_DATATYPE_NULL;
  MPI_Datatype repeated = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(block, MPI_BYTE, &mebibyte);
  MPI_Type_create_hvector(blocks, 1, 0, mebibyte, &repeated);
  MPI_Type_commit(&mebibyte);
  MPI_Type_commit(&repeated);
  const bool sender = world_rank() == 0;
  const std::vector<char> out(block, 'x');
  std::vector<char> in(sender ? 1 : std::size_t{block} * blocks);
  const std::array offsets{0, 0};
  MPI_Alltoallv(out.data(), std::array{0, sender ? 1 : 0}.data(), offsets.data(), repeated, in.data(),
                std::array{sender ? 0 : blocks, 0}.data(), offsets.data(), mebibyte, MPI_COMM_WORLD);
  for (std::size_t at = 0; !sender && at < in.size(); at += block)
    require(std::memcmp(&in[at], out.data(), block) == 0, "the receive buffer");
}

void family() {
  Traffic even(MPI_COMM_WORLD, 0, [](int, int, int) { return 3; });
  MPI_Datatype spaced = MPI_DATATYPE_NULL;
  MPI_Datatype three = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(3, MPI_INT, &three);
  MPI_Type_create_resized(three, 0, 4 * sizeof(int), &spaced);
  MPI_Type_commit(&spaced);
  MPI_Request request = MPI_REQUEST_NULL;
  for (int repeat = 0; repeat < 2; ++repeat) {
    MPI_Alltoall(even.out.data.data(), 1, spaced, even.got.data(), 1, spaced, MPI_COMM_WORLD);
    even.check();
  }
  MPI_Ialltoall(even.out.data.data(), 1, spaced, even.got.data(), 1, spaced, MPI_COMM_WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  even.check();

  Traffic typed(MPI_COMM_WORLD, 1);
  const std::vector<MPI_Datatype> types(typed.out.counts.size(), MPI_INT);
  for (Side* side : {&typed.out, &typed.in}) {
    for (int& offset : side->offsets) offset *= sizeof(int);
  }
  const auto call = [&](auto function, auto... tail) {
    function(typed.out.data.data(), typed.out.counts.data(), typed.out.offsets.data(), types.data(),
             typed.got.data(), typed.in.counts.data(), typed.in.offsets.data(), types.data(), MPI_COMM_WORLD,
             tail...);
  };
  call(MPI_Alltoallw);
  typed.check();
  call(MPI_Ialltoallw, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  typed.check();
  exchange(MPI_COMM_WORLD, 2);
}

void in_finalize() {
  const auto callback = [](MPI_Comm, int, void*, void*) {
    exchange(MPI_COMM_WORLD, 4);
    return int{MPI_SUCCESS};
  };
  int key = 0;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, callback, &key, nullptr);
  MPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr);
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)()> scenarios {
    {"basic", basic}, {"in_place", in_place}, {"datatypes", datatypes}, {"communicators", communicators},
        {"inter", inter}, {"nonblocking", nonblocking}, {"crossed", crossed},
        {"empty_nonblocking", empty_nonblocking}, {"threads", threads}, {"persistent", persistent},
        {"huge", huge}, {"family", family}, {"in_finalize", in_finalize},
#if MPI_VERSION >= 4
        {"large_count", large_count},
#endif
  };
  const auto scenario = scenarios.find(argc == 2 ? argv[1] : "");
  if (scenario == scenarios.end()) return 2;
  int provided = 0;
  MPI_Init_thread(&argc, &argv, scenario->first == "threads" ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE,
                  &provided);
  scenario->second();
  const int rank = world_rank();
  MPI_Finalize();
  if (rank == 0) std::puts("done");
}
