// by_hand STYLE CALLS SEED: exchanges without MPI_Alltoallv, of matrices that test_by_hand.py knows too.
// by_hand mixed: on two ranks, two such exchanges and then an MPI_Alltoallv.
// by_hand delayed RANK MILLISECONDS, pipeline or one_sided: jobs whose ranks wait for each other.

#include <mpi.h>

#include <chrono>
#include <cstdio>
#include <map>
#include <string>
#include <thread>
#include <vector>

namespace {

constexpr int most_bytes = 20'000;
constexpr int steps = 10;

int own = 0;
int ranks = 0;
int seed = 0;
std::vector<char> out(most_bytes);
std::vector<char> in;

/// A ring, and a third of the other pairs. Three matrices take turns.
int bytes_of(int call, int src, int dst) {
  const int hash = (seed * 7919 + call % 3 * 104'729 + src * 1299 + dst * 7907 + src * dst * 31) % 9973;
  return src != dst && (dst == (src + 1) % ranks || hash % 3 == 0) ? 1 + 2 * hash : 0;
}

char* inbox(int src) { return &in[static_cast<std::size_t>(src) * most_bytes]; }

template <class Post>
void for_partners(int call, bool sends, Post post) {
  for (int peer = 0; peer < ranks; ++peer) {
    if (const int bytes = sends ? bytes_of(call, own, peer) : bytes_of(call, peer, own)) post(peer, bytes);
  }
}

std::vector<MPI_Request> post_receives(int call) {
  std::vector<MPI_Request> requests;
  for_partners(call, false, [&](int peer, int bytes) {
    MPI_Irecv(inbox(peer), bytes, MPI_BYTE, peer, 0, MPI_COMM_WORLD, &requests.emplace_back());
  });
  return requests;
}

void wait_for_all(std::vector<MPI_Request>& requests) {
  MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
}

void all_at_once(int call) {
  std::vector<MPI_Request> requests = post_receives(call);
  for_partners(call, true, [&](int peer, int bytes) {
    MPI_Isend(out.data(), bytes, MPI_BYTE, peer, 0, MPI_COMM_WORLD, &requests.emplace_back());
  });
  wait_for_all(requests);
}

/// Each pair's three messages are in flight together.
void in_parts(int call) {
  std::vector<MPI_Request> requests;
  std::vector<char> parts(3 * in.size());
  for_partners(call, false, [&](int peer, int bytes) {
    for (std::size_t part = 0; part < 3; ++part)
      MPI_Irecv(&parts[part * in.size() + std::size_t{most_bytes} * peer], bytes, MPI_BYTE, peer, 0,
                MPI_COMM_WORLD, &requests.emplace_back());
  });
  for_partners(call, true, [&](int peer, int bytes) {
    for (int part = 0; part < 3; ++part)
      MPI_Isend(out.data(), bytes, MPI_BYTE, peer, 0, MPI_COMM_WORLD, &requests.emplace_back());
  });
  wait_for_all(requests);
}

void one_by_one(int call) {
  std::vector<MPI_Request> requests = post_receives(call);
  for_partners(call, true,
               [&](int peer, int bytes) { MPI_Send(out.data(), bytes, MPI_BYTE, peer, 0, MPI_COMM_WORLD); });
  for (int index = 0; index != MPI_UNDEFINED;)
    MPI_Waitany(static_cast<int>(requests.size()), requests.data(), &index, MPI_STATUS_IGNORE);
}

void blocking_receives(int call) {
  std::vector<MPI_Request> requests;
  for_partners(call, true, [&](int peer, int bytes) {
    MPI_Isend(out.data(), bytes, MPI_BYTE, peer, call, MPI_COMM_WORLD, &requests.emplace_back());
  });
  for_partners(call, false, [&](int peer, int /*bytes*/) {
    MPI_Recv(inbox(peer), most_bytes, MPI_BYTE, MPI_ANY_SOURCE, call, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  });
  wait_for_all(requests);
}

void shifts(int call) {
  for (int distance = 1; distance < ranks; ++distance) {
    const int to = (own + distance) % ranks;
    const int from = (own + ranks - distance) % ranks;
    MPI_Sendrecv(out.data(), bytes_of(call, own, to), MPI_BYTE, to, 0, inbox(from), most_bytes, MPI_BYTE,
                 from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
}

/// No rank knows who sends to it.
void sparse(int call) {
  std::vector<MPI_Request> sends;
  for_partners(call, true, [&](int peer, int bytes) {
    MPI_Issend(out.data(), bytes, MPI_BYTE, peer, call, MPI_COMM_WORLD, &sends.emplace_back());
  });
  MPI_Request barrier = MPI_REQUEST_NULL;
  for (int sent = 0, done = 0; done == 0;) {
    int found = 0;
    MPI_Status status;
    MPI_Iprobe(MPI_ANY_SOURCE, call, MPI_COMM_WORLD, &found, &status);
    if (found != 0)
      MPI_Recv(in.data(), most_bytes, MPI_BYTE, status.MPI_SOURCE, call, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (sent != 0) {
      MPI_Test(&barrier, &done, MPI_STATUS_IGNORE);
    } else {
      MPI_Testall(static_cast<int>(sends.size()), sends.data(), &sent, MPI_STATUSES_IGNORE);
      if (sent != 0) MPI_Ibarrier(MPI_COMM_WORLD, &barrier);
    }
  }
}

void work(int milliseconds) { std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds)); }

/// Along all ranks, from `first` on.
[[gnu::noinline]] void pass_along(int first, int milliseconds) {
  if (own != first) {
    MPI_Probe((own + ranks - 1) % ranks, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Recv(in.data(), 8, MPI_BYTE, (own + ranks - 1) % ranks, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  if (milliseconds > 0) work(milliseconds);
  if ((own + 1) % ranks != first) MPI_Send(out.data(), 8, MPI_BYTE, (own + 1) % ranks, 0, MPI_COMM_WORLD);
  asm volatile("");  // so that it stays on the stack
}

/// It prints how long the delay really was.
void delayed(int late, int milliseconds) {
  double seconds = 0;
  for (int step = 0; step < steps; ++step) {
    work(milliseconds / 2);
    seconds -= MPI_Wtime();
    if (own == late) work(milliseconds);
    seconds += MPI_Wtime();
    pass_along(late, 0);
    MPI_Barrier(MPI_COMM_WORLD);
  }
  if (own == late) std::printf("%f\n", seconds);
}

void mixed() {
  const std::vector<int> ones(ranks, 1);
  const std::vector<int> places{0, 1};
  for (int step = 0; step < steps; ++step) {
    for (const int call : {0, 1}) all_at_once(call);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Alltoallv(out.data(), ones.data(), places.data(), MPI_BYTE, in.data(), ones.data(), places.data(),
                  MPI_BYTE, MPI_COMM_WORLD);
  }
}

void one_sided() {
  MPI_Comm reversed = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, 0, -own, &reversed);
  MPI_Win window = MPI_WIN_NULL;
  char* base = nullptr;
  MPI_Win_allocate(most_bytes, 1, MPI_INFO_NULL, reversed, static_cast<void*>(&base), &window);
  MPI_Win_lock_all(0, window);
  MPI_Put(out.data(), 100 + own, MPI_BYTE, 0, MPI_Aint{200} * own, 100 + own, MPI_BYTE, window);
  MPI_Put(out.data(), 7, MPI_BYTE, MPI_PROC_NULL, 0, 7, MPI_BYTE, window);
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Rget(in.data(), 2, MPI_INT, ranks - 1, 0, 2, MPI_INT, window, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Win_unlock_all(window);
  MPI_Win_free(&window);
  MPI_Comm_free(&reversed);
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)(int)> styles{
      {"all_at_once", all_at_once}, {"in_parts", in_parts},
      {"one_by_one", one_by_one},   {"blocking_receives", blocking_receives},
      {"shifts", shifts},           {"sparse", sparse}};
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &own);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  in.resize(static_cast<std::size_t>(ranks) * most_bytes);
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (styles.contains(words.at(0))) {
    seed = std::stoi(words.at(2));
    for (int call = 0; call < std::stoi(words[1]); ++call) styles.at(words[0])(call);
  }
  if (words[0] == "delayed") delayed(std::stoi(words.at(1)), std::stoi(words.at(2)));
  if (words[0] == "mixed" && ranks == 2) mixed();
  if (words[0] == "one_sided") one_sided();
  for (int step = 0; step < 2 * steps && words[0] == "pipeline"; ++step) {
    pass_along(0, 10);
    MPI_Barrier(MPI_COMM_WORLD);
  }
  MPI_Finalize();
}
