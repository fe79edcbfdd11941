// surroundings SCENARIO: on two ranks, calls whose buffers have a known layout or state.

#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <map>
#include <string>

#include "tests/apps/traffic.hpp"

namespace {

constexpr std::array ones{1, 1};
constexpr std::array in_turn{0, 1};

template <class Constructor, class... Arguments>
MPI_Datatype made(Constructor construct, Arguments... arguments) {
  MPI_Datatype type = MPI_DATATYPE_NULL;
  construct(arguments..., &type);
  return type;
}

/// Sends one element to each rank. The numbers that rank 0 gets from itself say where its bytes lay, by the
/// library's own account.
void send_with(MPI_Datatype type) {
  constexpr int middle = 4000;
  MPI_Type_commit(&type);
  int size = 0;
  MPI_Type_size(type, &size);
  std::vector<int> out(std::size_t{2} * middle);
  std::iota(out.begin(), out.end(), -middle);
  const std::array counts{size / 4, size / 4};
  const std::array offsets{size / 4 + 3, 0};
  std::vector<int> in(size / 2 + 3);
  MPI_Alltoallv(&out[middle], ones.data(), in_turn.data(), type, in.data(), counts.data(), offsets.data(),
                MPI_INT, MPI_COMM_WORLD);
  MPI_Type_free(&type);
  if (world_rank() != 0) return;
  std::printf("ints");
  for (int i = 0; i < counts[0]; ++i) std::printf(" %d", in[offsets[0] + i]);
  std::puts("");
}

void datatypes() {
  const std::array lengths{2, 1, 3};
  const std::array places{9, 0, 4};
  const std::array<MPI_Aint, 3> bytes{40, -16, 4};
  const std::array sizes{5, 6, 7};
  const std::array starts{1, 4, 2};
  const MPI_Datatype column = made(MPI_Type_vector, 3, 1, 50, MPI_INT);
  const std::array<MPI_Datatype, 3> parts{MPI_INT, column, MPI_INT};
  send_with(made(MPI_Type_vector, 4, 2, 5, MPI_INT));
  send_with(made(MPI_Type_vector, 4, 2, -3, MPI_INT));
  send_with(made(MPI_Type_create_hvector, 2, 2, MPI_Aint{1000}, column));
  send_with(made(MPI_Type_indexed, 3, lengths.data(), places.data(), MPI_INT));
  send_with(made(MPI_Type_create_hindexed, 3, lengths.data(), bytes.data(), MPI_INT));
  send_with(made(MPI_Type_create_indexed_block, 3, 2, places.data(), MPI_INT));
  send_with(made(MPI_Type_create_hindexed_block, 3, 2, bytes.data(), MPI_INT));
  send_with(made(MPI_Type_create_struct, 3, lengths.data(), bytes.data(), parts.data()));
  for (const int order : {MPI_ORDER_C, MPI_ORDER_FORTRAN})
    send_with(made(MPI_Type_create_subarray, 3, sizes.data(), lengths.data(), starts.data(), order, MPI_INT));
  send_with(made(MPI_Type_contiguous, 2, made(MPI_Type_create_resized, column, MPI_Aint{0}, MPI_Aint{8})));
  send_with(made(MPI_Type_dup, column));
#if MPI_VERSION >= 4
  const std::array<MPI_Count, 2> whole{5, 6};
  const std::array<MPI_Count, 2> part{2, 3};
  send_with(
      made(MPI_Type_create_subarray_c, 2, whole.data(), part.data(), part.data(), MPI_ORDER_C, MPI_INT));
  send_with(made(MPI_Type_vector_c, MPI_Count{3}, MPI_Count{2}, MPI_Count{7}, MPI_INT));
#endif
}

char* new_pages(std::size_t bytes) {
  void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  madvise(pages, bytes, MADV_NOHUGEPAGE);
  return static_cast<char*>(pages);
}

/// The pauses leave room for probes.
template <class Call>
void repeat(Call call) {
  for (int step = 0; step < 60; ++step) {
    usleep(10'000);
    call();
  }
}

/// Every other page may not be touched, the send buffer may not be written, and failing calls name both.
void guarded() {
  constexpr int blocks = 16;
  const int page = getpagesize();
  const std::size_t bytes = std::size_t{4} * blocks * page;
  char* out = new_pages(bytes);
  char* in = new_pages(bytes);
  char* forbidden = static_cast<char*>(std::memset(new_pages(bytes), 1, bytes));
  std::memset(out, 7, bytes);
  mprotect(out, bytes, PROT_READ);
  mprotect(forbidden, bytes, PROT_NONE);
  for (std::size_t at = page; at < bytes; at += std::size_t{2} * page) {
    for (char* buffer : {out, in}) mprotect(buffer + at, page, PROT_NONE);
  }
  MPI_Datatype type = made(MPI_Type_create_resized, made(MPI_Type_vector, blocks, page, 2 * page, MPI_BYTE),
                           MPI_Aint{0}, static_cast<MPI_Aint>(bytes / 2));
  MPI_Type_commit(&type);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  const auto call = [&](const char* from, const int* counts, char* to) {
    return MPI_Alltoallv(from, counts, in_turn.data(), type, to, counts, in_turn.data(), type,
                         MPI_COMM_WORLD);
  };
  int step = 0;
  repeat([&] {
    if (++step % 2 == 0)
      require(call(forbidden, std::array{1, -1}.data(), nullptr) != MPI_SUCCESS, "the refusal");
    in[0] = 0;
    require(call(out, ones.data(), in) == MPI_SUCCESS && in[0] == 7, "the receive buffer");
  });
}

/// Rank 0 receives into new pages, and rank 1 into old ones. Both send from 24 bytes into a page.
void fresh() {
  constexpr int bytes = 64 << 10;
  const std::array counts{bytes, bytes};
  const std::array offsets{0, bytes};
  char* out = new_pages(std::size_t{3} * bytes);
  char* in = new_pages(std::size_t{2} * bytes);
  repeat([&] {
    if (world_rank() == 0) in = new_pages(std::size_t{2} * bytes);
    std::memset(out, 1, std::size_t{3} * bytes);
    MPI_Alltoallv(out + 24, counts.data(), offsets.data(), MPI_BYTE, in, counts.data(), offsets.data(),
                  MPI_BYTE, MPI_COMM_WORLD);
  });
}

/// Calls follow each other at once. Rank 0 sends one buffer again and again, and rank 1 takes turns between
/// two.
void resent() {
  constexpr int bytes = 8 << 20;
  const std::array counts{bytes, bytes};
  const std::array offsets{0, bytes};
  const std::vector<char> out(std::size_t{4} * bytes, 1);
  std::vector<char> in(std::size_t{2} * bytes);
  for (std::size_t call = 0; call < 40; ++call) {
    MPI_Alltoallv(&out[call % 2 * world_rank() * 2 * bytes], counts.data(), offsets.data(), MPI_BYTE,
                  in.data(), counts.data(), offsets.data(), MPI_BYTE, MPI_COMM_WORLD);
  }
}

/// 6 KiB to each rank, in slots that lie 128 MiB apart.
void far_apart() {
  constexpr int slot = 128 << 20;
  const std::array counts{6 << 10, 6 << 10};
  const std::array offsets{0, slot};
  char* out = new_pages(std::size_t{2} * slot);
  char* in = new_pages(std::size_t{2} * slot);
  repeat([&] {
    MPI_Alltoallv(out, counts.data(), offsets.data(), MPI_BYTE, in, counts.data(), offsets.data(), MPI_BYTE,
                  MPI_COMM_WORLD);
  });
}

/// 100 ms of work between a start and its Wait: of one call, and then of two at once.
void computing() {
  for (const int calls : {1, 2}) {
    std::vector traffic(calls, Traffic(MPI_COMM_WORLD, calls));
    std::vector<MPI_Request> requests(calls);
    for (int call = 0; call < calls; ++call) traffic[call].call(MPI_Ialltoallv, &requests[call]);
    usleep(100'000);
    MPI_Waitall(calls, requests.data(), MPI_STATUSES_IGNORE);
  }
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)()> scenarios{{"datatypes", datatypes}, {"guarded", guarded},
                                                    {"fresh", fresh},         {"resent", resent},
                                                    {"computing", computing}, {"far_apart", far_apart}};
  const auto scenario = scenarios.find(argc == 2 ? argv[1] : "");
  if (scenario == scenarios.end()) return 2;
  MPI_Init(&argc, &argv);
  scenario->second();
  MPI_Finalize();
}
