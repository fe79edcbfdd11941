#include "exchange/methods/library.hpp"

namespace a2av::exchange {
namespace {

Neighbors peers_of(const Call& call) {
  Neighbors neighbors;
  for (const Message& message : call.sends) neighbors.destinations.push_back(message.peer);
  for (const Message& message : call.receives) neighbors.sources.push_back(message.peer);
  return neighbors;
}

/// MPI_Neighbor_alltoallv on a graph of its own, of the call's messages.
class Neighborhood final : public Exchange {
 public:
  Neighborhood(const Communicator& communicator, const Call& call)
      : graph_(make_graph(communicator.flat(), peers_of(call))),
        call_(make_neighbor_call(graph_.get(), peers_of(call), call, {.neighbor = true})) {}

  void start(Regions regions) override { call_->start(regions); }

 private:
  OwnedComm graph_;
  std::unique_ptr<Exchange> call_;
};

}  // namespace

std::unique_ptr<Exchange> make_neighborhood(const Communicator& communicator, const Call& call) {
  return std::make_unique<Neighborhood>(communicator, call);
}

}  // namespace a2av::exchange
