// Each node's lowest rank collects its ranks' off-node messages, swaps one message with each other node's,
// and hands out what came. On-node messages go directly.

#include <algorithm>
#include <map>
#include <tuple>

#include "base/bytes.hpp"
#include "replay/exchanges/stages.hpp"

namespace a2av::replay {
namespace {

/// An off-node message as it passes through a leader.
struct Parcel {
  Rank local = 0;
  Rank remote = 0;
  Bytes bytes = 0;
  Place by_rank{};  ///< in the bundle of the local rank
  Place by_node{};  ///< in the bundle for, or from, the remote node
};

/// One direction's bundles at a leader.
struct Bundles {
  std::vector<Parcel> parcels;
  std::vector<Wire> of_ranks;
  std::vector<Wire> of_nodes;
};

class NodePlan {
 public:
  explicit NodePlan(Communicator& communicator) : communicator_(communicator), own_(communicator.position) {
    for (Rank position = 0; position < communicator.size(); ++position)
      leaders_.try_emplace(communicator.hosts[position], position);
    if (communicator.on_host) return;
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Comm_split(communicator.flat.get(), static_cast<int>(leader_of(own_)), static_cast<int>(own_), &comm);
    communicator.on_host = OwnedComm(comm);
  }

  std::unique_ptr<Exchange> make(const PlannedKind& kind) {
    Stage collect{{copy_to_self(communicator_, kind)}};
    Stage unpack;
    const Wire up = sort_own(kind.sends, Area::send, collect.sends, collect.copies);
    const Wire down = sort_own(kind.receives, Area::receive, collect.receives, unpack.copies);
    const Bundles outgoing = bundle(kind.sends, true, up);
    const Bundles incoming = bundle(kind.receives, false, down);

    Stage swap{{}, incoming.of_nodes, outgoing.of_nodes};
    Stage hand_out{{}, {}, incoming.of_ranks};
    for (const Parcel& parcel : outgoing.parcels)
      swap.copies.push_back({parcel.by_rank, parcel.by_node, parcel.bytes});
    for (const Parcel& parcel : incoming.parcels)
      hand_out.copies.push_back({parcel.by_node, parcel.by_rank, parcel.bytes});
    collect.receives.insert(collect.receives.end(), outgoing.of_ranks.begin(), outgoing.of_ranks.end());
    if (own_ != leader_of(own_)) {
      collect.sends.push_back(up);
      hand_out.receives.push_back(down);
    }
    return make_staged(communicator_, {collect, swap, hand_out, unpack}, scratch_);
  }

 private:
  [[nodiscard]] Rank leader_of(Rank position) const { return leaders_.at(communicator_.hosts[position]); }
  [[nodiscard]] bool off_node(Rank peer) const {
    return communicator_.hosts[peer] != communicator_.hosts[own_];
  }

  /// Adds the on-node messages to `direct`, and returns the bundle of the others, with the copies that fill
  /// or empty it.
  Wire sort_own(const std::vector<Message>& messages, Area area, std::vector<Wire>& direct,
                std::vector<Copy>& copies) {
    Wire bundle{leader_of(own_), scratch_.take(0)};
    for (const auto& [peer, bytes, offset] : messages) {
      if (off_node(peer)) {
        Copy& copy = copies.emplace_back(Copy{{area, offset}, scratch_.take(bytes), bytes});
        if (area == Area::receive) std::swap(copy.from, copy.to);
        bundle.bytes += bytes;
      } else if (peer != own_) {
        direct.push_back({peer, {area, offset}, bytes});
      }
    }
    return bundle;
  }

  /// Collective over the node, and empty on all but its leader.
  Bundles bundle(const std::vector<Message>& messages, bool outgoing, const Wire& own_bundle) {
    ByteWriter list;
    list.varint(own_);
    list.varint(own_bundle.bytes);
    for (const Message& message : messages) {
      if (!off_node(message.peer)) continue;
      list.varint(message.peer);
      list.varint(message.bytes);
    }
    Bundles bundles;
    for (const std::string& gathered : gather_bytes(list.bytes(), communicator_.on_host.get())) {
      ByteReader reader(gathered);
      const Rank local = reader.below(no_id);
      const Bytes bytes = reader.varint();
      Place next = local == own_
                       ? own_bundle.place
                       : bundles.of_ranks.emplace_back(Wire{local, scratch_.take(bytes), bytes}).place;
      while (!reader.done())
        next.offset +=
            bundles.parcels.emplace_back(Parcel{local, reader.below(no_id), reader.varint(), next}).bytes;
    }
    // Both leaders order a node's bundle by sender, then receiver.
    std::ranges::sort(bundles.parcels, {}, [&](const Parcel& parcel) {
      return std::tuple(leader_of(parcel.remote), outgoing ? parcel.local : parcel.remote,
                        outgoing ? parcel.remote : parcel.local);
    });
    for (Parcel& parcel : bundles.parcels) {
      parcel.by_node = scratch_.take(parcel.bytes);
      const Rank leader = leader_of(parcel.remote);
      if (bundles.of_nodes.empty() || bundles.of_nodes.back().peer != leader)
        bundles.of_nodes.push_back({leader, parcel.by_node});
      bundles.of_nodes.back().bytes += parcel.bytes;
    }
    return bundles;
  }

  Communicator& communicator_;
  Rank own_;
  std::map<Id, Rank> leaders_;
  Scratch scratch_;
};

}  // namespace

std::unique_ptr<Exchange> make_node(Communicator& communicator, const PlannedKind& kind) {
  return NodePlan(communicator).make(kind);
}

}  // namespace a2av::replay
