// generated FIRST COUNT [threads]: makes up a correct MPI program from each of COUNT seeds, and runs it. Rank
// 0 prints a digest of all that the ranks received. Every rank draws the same numbers, so all follow one
// plan. Each rank writes what it sent and how long it computed to ledger-RANK.

#include <algorithm>
#include <array>
#include <fstream>
#include <list>
#include <random>

#include "tests/apps/generated_rest.hpp"

namespace {

/// A datatype of `ints` ints within `extent`. Messages are multiples of 6 ints, so any pair of them matches.
struct Shape {
  MPI_Datatype type = MPI_INT;
  int ints = 1;
  int extent = 1;
};

std::vector<Shape> make_shapes() {
  std::vector<Shape> shapes{{}, {{}, 2, 2}, {{}, 3, 5}, {{}, 1, 2}, {{}, 0, 0}};
  MPI_Type_contiguous(2, MPI_INT, &shapes[1].type);
  MPI_Type_vector(3, 1, 2, MPI_INT, &shapes[2].type);
  MPI_Type_create_resized(MPI_INT, 0, 2 * sizeof(int), &shapes[3].type);
  MPI_Type_contiguous(0, MPI_INT, &shapes[4].type);
  for (std::size_t i = 1; i < shapes.size(); ++i) MPI_Type_commit(&shapes[i].type);
  return shapes;
}

struct Buffer {
  Shape shape;
  std::vector<int> counts{};
  std::vector<int> offsets{};
  std::vector<int> data{0};

  void add(int ints, int first_value) {
    counts.push_back(shape.ints == 0 ? 1 : ints / shape.ints);
    offsets.push_back(offsets.empty() ? 0 : offsets.back() + counts[counts.size() - 2] + 1);
    const std::size_t old_size = data.size();
    data.resize(static_cast<std::size_t>(offsets.back() + counts.back() + 1) * shape.extent + 1);
    std::iota(data.begin() + static_cast<std::ptrdiff_t>(old_size), data.end(), first_value);
  }
};

/// An operation's buffers, and its requests while it is pending.
struct Operation {
  Buffer send;
  Buffer receive;
  std::array<MPI_Request, 2> requests{MPI_REQUEST_NULL, MPI_REQUEST_NULL};
};

class Program {
 public:
  Program(unsigned seed, const std::vector<Shape>& shapes, Ledger& ledger, bool threads)
      : random_(seed), shapes_(shapes), ledger_(ledger), rest_(random_, ledger, threads) {
    MPI_Comm_size(MPI_COMM_WORLD, &ranks_);
  }

  std::uint64_t run() {
    for (int steps = 8 + below(16); steps > 0; --steps) step();
    complete_pending();
    for (std::size_t i = 1; i < comms_.size(); ++i) MPI_Comm_free(&comms_[i]);
    return digest_;
  }

 private:
  int below(std::size_t limit) { return static_cast<int>(random_() % limit); }
  /// A number for each rank, of which this returns its own.
  int own_below(int limit) {
    std::vector<int> numbers(ranks_);
    std::ranges::generate(numbers, [&] { return below(limit); });
    return numbers[world_rank()];
  }

  void step() {
    if (own_below(8) == 0) ledger_.compute(1500);
    MPI_Comm comm = comms_[below(comms_.size())];
    const int choice = below(16);
    if (choice < 2) return make_communicator(comm);
    if (choice == 2) return copy_during_calls(comm);
    if (choice == 3) return free_communicator();
    if (choice == 4) return start_alltoallv(comm);
    if (choice == 5) return start_ring();
    if (choice == 6) return complete_pending();
    if (choice > 11) {
      complete_pending();
      return rest_.step(comm);
    }
    for (int calls = below(16) == 0 ? 40 : 1 + below(3); calls > 0; --calls) alltoallv(comm);
  }

  void make_communicator(MPI_Comm parent) {
    const int colour = own_below(1 + below(2));
    const int key = own_below(ranks_);
    comms_.push_back(below(3) == 0 ? duplicate_of(parent) : split_of(parent, colour, key));
  }

  /// Open MPI 4 itself mixes a pending copy up with nonblocking collectives, so there are none meanwhile.
  void copy_during_calls(MPI_Comm parent) {
    complete_pending();
    MPI_Comm copy = MPI_COMM_NULL;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Comm_idup(parent, &copy, &request);
    for (int call = 0; call < 3; ++call) alltoallv(call == 0 ? parent : comms_[below(comms_.size())]);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    comms_.push_back(copy);
  }

  void free_communicator() {
    if (comms_.size() == 1) return;
    complete_pending();
    const auto chosen = comms_.begin() + 1 + below(comms_.size() - 1);
    MPI_Comm_free(&*chosen);
    comms_.erase(chosen);
  }

  /// A rank that gets nothing may ask for elements of an empty datatype.
  Operation make_operation(MPI_Comm comm, bool allow_empty_type) {
    const int density = below(4);
    const int most = below(6) == 0 ? 4000 : 4;
    const int idle = below(2 * static_cast<std::size_t>(ranks_));
    std::vector<std::vector<int>> ints(ranks_, std::vector<int>(ranks_));
    for (auto& row : ints) {
      for (int dst = 0; dst < ranks_; ++dst)
        row[dst] = below(3) >= density || dst == idle ? 0 : 6 * below(most);
    }
    const int own = world_rank();
    Operation operation{{shapes_[own_below(4)]}, {shapes_[own_below(4)]}};
    if (own == idle && allow_empty_type) operation.receive.shape = shapes_.back();
    const int value = below(1000) * 1000000 + own * 100000;
    for (const int peer : peers_of(comm)) {
      operation.send.add(ints[own][peer], value);
      operation.receive.add(ints[peer][own], -value);
    }
    return operation;
  }

  static void call(auto function, Operation& operation, auto... tail) {
    auto& [send, receive, requests] = operation;
    function(send.data.data(), send.counts.data(), send.offsets.data(), send.shape.type, receive.data.data(),
             receive.counts.data(), receive.offsets.data(), receive.shape.type, tail...);
  }

  void alltoallv(MPI_Comm comm) {
    Operation operation = make_operation(comm, true);
    call(MPI_Alltoallv, operation, comm);
    add_to_digest(operation);
  }

  void start_alltoallv(MPI_Comm comm) {
    Operation& operation = pending_.emplace_back(make_operation(comm, false));
    call(MPI_Ialltoallv, operation, comm, operation.requests.data());
  }

  /// Its receive would take any stray message on the world.
  void start_ring() {
    auto& [send, receive, requests] = pending_.emplace_back();
    send.data = {below(1000) + world_rank()};
    MPI_Irecv(receive.data.data(), 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, requests.data());
    MPI_Isend(send.data.data(), 1, MPI_INT, (world_rank() + 1) % ranks_, below(100), MPI_COMM_WORLD,
              &requests[1]);
    ledger_.add_message((world_rank() + 1) % ranks_, 1);
  }

  void complete_pending() {
    for (Operation& operation : pending_) {
      for (MPI_Request& request : operation.requests) MPI_Wait(&request, MPI_STATUS_IGNORE);
      add_to_digest(operation);
    }
    pending_.clear();
  }

  void add_to_digest(const Operation& operation) {
    for (const Buffer* buffer : {&operation.send, &operation.receive}) {
      for (const int value : buffer->data) digest_ = (digest_ ^ static_cast<unsigned>(value)) * 0x100000001b3;
    }
  }

  std::mt19937 random_;
  const std::vector<Shape>& shapes_;
  Ledger& ledger_;
  RestSteps rest_;
  int ranks_ = 0;
  std::vector<MPI_Comm> comms_{MPI_COMM_WORLD};
  std::list<Operation> pending_;
  std::uint64_t digest_ = 0;
};

}  // namespace

int main(int argc, char** argv) {
  const bool threads = argc > 3;
  int provided = 0;
  MPI_Init_thread(&argc, &argv, threads ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &provided);
  Ledger ledger;
  const std::vector<Shape> shapes = make_shapes();
  for (int seed = std::atoi(argv[1]), left = std::atoi(argv[2]); left > 0; ++seed, --left) {
    const std::uint64_t own = Program(seed, shapes, ledger, threads).run();
    std::uint64_t all = 0;
    MPI_Reduce(&own, &all, 1, MPI_UINT64_T, MPI_SUM, 0, MPI_COMM_WORLD);
    if (world_rank() == 0) std::printf("%d %s\n", seed, std::to_string(all).c_str());
  }
  std::ofstream file("ledger-" + std::to_string(world_rank()));
  file << ledger.computing.count() << "\n";
  for (const auto& [to, sums] : ledger.sent) file << to << " " << sums.first << " " << sums.second << "\n";
  MPI_Finalize();
}
