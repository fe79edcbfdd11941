#pragma once

// The steps of a generated program that send point to point. They count their own messages.

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <map>
#include <mutex>
#include <random>
#include <thread>

#include "tests/apps/traffic.hpp"

/// What this rank has done, in all its programs.
struct Ledger {
  void add_message(int to, std::size_t ints) {
    const std::lock_guard lock(mutex);
    ++sent[to].first;
    sent[to].second += ints * sizeof(int);
  }
  /// On the main thread.
  void compute(int microseconds) {
    if (microseconds == 0) return;
    const auto began = std::chrono::steady_clock::now();
    usleep(microseconds);
    computing += std::chrono::steady_clock::now() - began;
  }

  std::mutex mutex;
  std::map<int, std::pair<std::size_t, std::size_t>> sent;  ///< messages and bytes, by world rank
  std::chrono::duration<double> computing{};
};

class RestSteps {
 public:
  RestSteps(std::mt19937& random, Ledger& ledger, bool threads)
      : random_(random), ledger_(ledger), threads_(threads) {}

  /// Its communicator and datatype are new, and mostly get the handles of the last step's.
  void step(MPI_Comm parent) {
    MPI_Comm comm = split_of(parent, 0, below(2) == 0 ? world_rank() : -world_rank());
    const std::vector<int> peers = peers_of(comm);
    const auto size = static_cast<int>(peers.size());
    const auto own = static_cast<int>(std::ranges::find(peers, world_rank()) - peers.begin());
    const int shift = below(8) % size;
    Ring ring{comm,
              (own + shift) % size,
              (own + size - shift) % size,
              peers[(own + shift) % size],
              1 + below(5),
              below(4) == 0 ? below(3000) : below(4)};
    MPI_Type_contiguous(ring.ints, MPI_INT, &ring.type);
    MPI_Type_commit(&ring.type);
    const int choice = below(threads_ ? 5 : 2);
    if (choice == 0) polled(ring);
    if (choice == 1) restarted(ring);
    if (choice == 2) from_threads(ring);
    if (choice == 3) beside_listener(ring);
    if (choice == 4) freed_in_flight(ring);
    if (ring.type != MPI_DATATYPE_NULL) MPI_Type_free(&ring.type);
    if (ring.comm != MPI_COMM_NULL) MPI_Comm_free(&ring.comm);
  }

 private:
  struct Ring {
    MPI_Comm comm;
    int to;
    int from;
    int world_to;
    int ints;  ///< in its datatype
    int count;
    MPI_Datatype type = MPI_DATATYPE_NULL;

    [[nodiscard]] std::vector<int> buffer() const {
      return std::vector<int>(static_cast<std::size_t>(ints) * count + 1);
    }
  };

  int below(unsigned limit) { return static_cast<int>(random_() % limit); }
  void count(const Ring& ring) {
    ledger_.add_message(ring.world_to, static_cast<std::size_t>(ring.ints) * ring.count);
  }

  /// By any of the Waits and Tests, with work between the polls.
  void complete(std::vector<MPI_Request>& requests, int way) {
    const auto size = static_cast<int>(requests.size());
    std::vector<int> indices(requests.size());
    for (int done = 0, found = 0; done == 0; ledger_.compute(done == 0 && way > 2 ? 20 : 0)) {
      if (way == 0) done = MPI_Waitall(size, requests.data(), MPI_STATUSES_IGNORE) + 1;
      if (way == 1) MPI_Waitany(size, requests.data(), &found, MPI_STATUS_IGNORE);
      if (way == 2) MPI_Waitsome(size, requests.data(), &found, indices.data(), MPI_STATUSES_IGNORE);
      if (way == 3) MPI_Testall(size, requests.data(), &done, MPI_STATUSES_IGNORE);
      if (way == 4) MPI_Testsome(size, requests.data(), &found, indices.data(), MPI_STATUSES_IGNORE);
      if (way == 5) MPI_Testany(size, requests.data(), &found, indices.data(), MPI_STATUS_IGNORE);
      if (found == MPI_UNDEFINED && (way != 5 || indices[0] != 0)) done = 1;
    }
  }

  /// The datatype is freed while the messages are under way, beside a collective.
  void polled(Ring& ring) {
    const int messages = 1 + below(6);
    std::vector<std::vector<int>> buffers(messages + 1, ring.buffer());
    std::vector<MPI_Request> requests;
    MPI_Ibarrier(ring.comm, &requests.emplace_back());
    for (int i = 0; i < messages; ++i) {
      MPI_Irecv(buffers[i].data(), ring.count, ring.type, ring.from, i, ring.comm, &requests.emplace_back());
      (below(2) == 0 ? MPI_Isend : MPI_Issend)(buffers.back().data(), ring.count, ring.type, ring.to, i,
                                               ring.comm, &requests.emplace_back());
      count(ring);
    }
    MPI_Type_free(&ring.type);
    complete(requests, below(6));
  }

  /// The receives come late, so the library still holds a message when its request is started again.
  void restarted(const Ring& ring) {
    const bool buffered = below(2) == 0;
    const int starts = 1 + below(20);
    std::vector<int> out = ring.buffer();
    std::vector<int> in = ring.buffer();
    std::vector<char> pool(starts * (out.size() * sizeof(int) + MPI_BSEND_OVERHEAD + 64));
    MPI_Buffer_attach(pool.data(), static_cast<int>(pool.size()));
    std::vector<MPI_Request> requests(buffered ? 1 : 2);
    (buffered ? MPI_Bsend_init : MPI_Send_init)(out.data(), ring.count, ring.type, ring.to, 0, ring.comm,
                                                requests.data());
    if (!buffered) MPI_Recv_init(in.data(), ring.count, ring.type, ring.from, 0, ring.comm, &requests[1]);
    for (int start = 0; start < starts; ++start) {
      MPI_Startall(static_cast<int>(requests.size()), requests.data());
      count(ring);
      complete(requests, below(2) * 3);
    }
    for (int start = 0; buffered && start < starts; ++start)
      MPI_Recv(in.data(), ring.count, ring.type, ring.from, 0, ring.comm, MPI_STATUS_IGNORE);
    for (MPI_Request& request : requests) MPI_Request_free(&request);
    void* detached = nullptr;
    int bytes = 0;
    MPI_Buffer_detach(static_cast<void*>(&detached), &bytes);
  }

  void swap(const Ring& ring, int tag) {
    std::vector<int> data = ring.buffer();
    MPI_Sendrecv_replace(data.data(), ring.count, ring.type, ring.to, tag, ring.from, tag, ring.comm,
                         MPI_STATUS_IGNORE);
    count(ring);
  }

  void from_threads(const Ring& ring) {
    const int messages = 1 + below(4);
    std::vector<std::jthread> threads;
    for (int tag = 0; tag < 2; ++tag) {
      threads.emplace_back([=, this] {
        for (int i = 0; i < messages; ++i) swap(ring, tag);
      });
    }
  }

  /// It listens on the world. On a communicator of one rank, MPICH 4.0 itself may never wake it.
  void beside_listener(const Ring& ring) {
    const int own = world_rank();
    const std::jthread listener(
        [&] { MPI_Recv(nullptr, 0, MPI_BYTE, own, 9, MPI_COMM_WORLD, MPI_STATUS_IGNORE); });
    for (int i = 1 + below(3); i > 0; --i) {
      ledger_.compute(2000);
      swap(ring, 0);
    }
    MPI_Send(nullptr, 0, MPI_BYTE, own, 9, MPI_COMM_WORLD);
    ledger_.add_message(own, 0);
  }

  /// Once every rank has seen its message announced, all the sends are under way. Each lasts until it is
  /// received.
  void freed_in_flight(Ring& ring) {
    std::vector<int> out = ring.buffer();
    std::vector<int> in = ring.buffer();
    const std::jthread sender(
        [ring, &out] { MPI_Ssend(out.data(), ring.count, ring.type, ring.to, 0, ring.comm); });
    count(ring);
    MPI_Probe(ring.from, 0, ring.comm, MPI_STATUS_IGNORE);
    MPI_Barrier(ring.comm);
    MPI_Type_free(&ring.type);
    MPI_Recv(in.data(), ring.ints * ring.count, MPI_INT, ring.from, 0, ring.comm, MPI_STATUS_IGNORE);
  }

  std::mt19937& random_;
  Ledger& ledger_;
  bool threads_;
};
