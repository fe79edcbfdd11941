#include "exchange/mpi/exchange.hpp"
#include "exchange/mpi/layout.hpp"

namespace a2av::exchange {
namespace {

/// Each list has a spare entry, because MPI libraries refuse a null array even for no neighbours.
struct Neighbors {
  Neighbors(std::vector<Message> messages, bool typed) : count(static_cast<int>(messages.size())) {
    for (Message& message : messages) {
      ranks.push_back(static_cast<int>(message.peer));
      message.peer = static_cast<Rank>(ranks.size() - 1);
    }
    ranks.push_back(0);
    layout = int_layout(messages, {}, 0, static_cast<Rank>(ranks.size()), typed);
    wide_offsets.assign(layout.offsets.begin(), layout.offsets.end());
  }

  int count;
  std::vector<int> ranks;
  IntLayout layout;
  std::vector<MPI_Aint> wide_offsets;
};

class Neighborhood final : public Exchange {
 public:
  Neighborhood(const Communicator& communicator, const Call& call)
      : typed_(call.needs_alltoallw), to_(call.sends, typed_), from_(call.receives, typed_) {
    const std::vector<int> weights(std::max(to_.ranks.size(), from_.ranks.size()), 1);
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Dist_graph_create_adjacent(communicator.flat(), from_.count, from_.ranks.data(), weights.data(),
                                   to_.count, to_.ranks.data(), weights.data(), MPI_INFO_NULL, 0, &comm);
    graph_ = OwnedComm(comm);
  }

  void start(Regions regions) override {
    const IntLayout& out = to_.layout;
    const IntLayout& in = from_.layout;
    if (typed_) {
      MPI_Neighbor_alltoallw(regions.send, out.counts.data(), to_.wide_offsets.data(), out.types.data(),
                             regions.receive, in.counts.data(), from_.wide_offsets.data(), in.types.data(),
                             graph_.get());
    } else {
      MPI_Neighbor_alltoallv(regions.send, out.counts.data(), out.offsets.data(), out.type, regions.receive,
                             in.counts.data(), in.offsets.data(), in.type, graph_.get());
    }
  }

 private:
  bool typed_;
  Neighbors to_;
  Neighbors from_;
  OwnedComm graph_;
};

}  // namespace

std::unique_ptr<Exchange> make_neighborhood(const Communicator& communicator, const Call& call) {
  return std::make_unique<Neighborhood>(communicator, call);
}

}  // namespace a2av::exchange
