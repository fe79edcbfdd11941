// The sources are coll_tuned_decision_fixed.c of Open MPI 4.0.0 and 5.0.9, and generic.json of MPICH 4.3.2.
// Where Open MPI changes between like algorithms from size to size, the most frequent one stands for them.
#include "core/trace/collectives.hpp"

#include <algorithm>
#include <bit>

namespace a2av {
namespace {

/// Of an MPI_Alltoall, so many distances stand for all. Likewise the links of a chain.
constexpr Rank most_shifts = 16;
/// Picking out a block, or putting it back, takes as long as copying so many bytes.
constexpr double bytes_per_block = 100;
constexpr Bytes no_limit = UINT64_MAX;

/// Each limit holds below its number of ranks, and the last for all others.
Bytes limit_for(Rank ranks, std::initializer_list<std::pair<Rank, Bytes>> limits) {
  return std::find_if(limits.begin(), limits.end() - 1, [&](auto each) { return ranks < each.first; })
      ->second;
}

class RoundWriter {
 public:
  RoundWriter(Rank ranks, Collectives rules) : ranks_(ranks), rules_(rules) {}

  void add(RestFunction function, Bytes block) {
    using enum RestFunction;
    switch (function) {
      case bcast: return add_bcast(block);
      case allreduce: return add_allreduce(block);
      case allgather:
      case allgatherv: return add_allgather(block);
      case reduce: return add_reduce(block);
      case gather: tree(block, true); return turn_round(0);
      case gatherv: star(block); return turn_round(0);
      case scatter:
        return is_open_mpi() && block >= (ranks_ < 32 ? 16384 : 512) ? star(block) : tree(block, true);
      case scatterv: return star(block);
      case scan:
      case exscan: return is_open_mpi() ? chain(block) : dissemination(block);
      case reduce_scatter:
      case reduce_scatter_block:
        rounds.copied = static_cast<double>(block) * ranks_;
        return rules_ == Collectives::mpich && block * ranks_ >= 524288 ? shifts(block) : doubling(block);
      case alltoall:
        return all_to_all_for(ranks_, block, rules_) == AllToAll::bruck ? bruck(block) : shifts(block);
      default: return dissemination(block);
    }
  }

  /// In round k, every block whose distance has bit k set moves on. Before and after, all are rotated.
  void bruck(Bytes block) {
    double blocks = 2.0 * ranks_;
    for (Rank distance = 1; distance < ranks_; distance *= 2) {
      const Rank moved =
          ranks_ / (2 * distance) * distance + std::max(ranks_ % (2 * distance), distance) - distance;
      shift(distance, block * moved);
      blocks += 2.0 * moved;
    }
    rounds.copied = blocks * (static_cast<double>(block) + bytes_per_block);
  }

  CollectiveRounds rounds;

 private:
  [[nodiscard]] bool is_open_mpi() const { return rules_ <= Collectives::open_mpi_4_0; }

  void add_bcast(Bytes bytes) {
    const Bytes split_from =
        is_open_mpi()
            ? limit_for(ranks_,
                        {{16, no_limit}, {32, 1 << 20}, {1024, no_limit}, {2048, 1 << 19}, {0, 1 << 18}})
            : limit_for(ranks_, {{8, no_limit}, {0, 12289}});
    if (bytes < split_from) return tree(bytes, false);
    const Bytes part = bytes / ranks_ + 1;
    tree(part, true);
    if (rules_ == Collectives::node_aware) return far_first(part);
    is_open_mpi() || (std::has_single_bit(ranks_) && bytes <= 524288) ? doubling(part) : ring(part);
  }

  void add_reduce(Bytes bytes) {
    const bool splits = !is_open_mpi() && bytes > 2048 && bytes >= Bytes{8} * ranks_;
    rounds.copied = static_cast<double>(bytes) * (splits ? 1 : std::bit_width(ranks_ - 1));
    if (splits) butterfly(bytes, true, 1);
    const std::size_t first = rounds.patterns.size();
    tree(splits ? bytes / ranks_ : bytes, splits);
    turn_round(first);
  }

  /// Recursive doubling, or Rabenseifner's halving and doubling.
  void add_allreduce(Bytes bytes) {
    const Bytes split_from =
        rules_ == Collectives::open_mpi
            ? limit_for(
                  ranks_,
                  {{16, 8192}, {32, 4096}, {64, 128}, {256, 262144}, {512, 4096}, {4096, 16384}, {0, 32768}})
        : rules_ == Collectives::open_mpi_4_0 ? std::max<Bytes>(10000, Bytes{8} * ranks_)
        : rules_ == Collectives::mpich        ? Bytes{8} * std::bit_floor(ranks_)
                                              : 0;
    const bool splits = bytes >= split_from;
    rounds.copied = static_cast<double>(bytes) * (splits ? 1 : std::bit_width(ranks_ - 1));
    if (splits && rules_ == Collectives::open_mpi_4_0) return shift(1, bytes / ranks_, 2.0 * (ranks_ - 1));
    // A vendor's small messages take about one trip, and its large ones two.
    butterfly(bytes, splits, splits && (rules_ != Collectives::node_aware || bytes > 2048) ? 2 : 1);
  }

  void add_allgather(Bytes block) {
    if (rules_ == Collectives::node_aware) return far_first(block);
    const bool in_ring =
        rules_ == Collectives::open_mpi
            ? block >=
                  limit_for(ranks_,
                            {{32, no_limit}, {64, 1024}, {256, 512}, {512, 1024}, {1024, 2048}, {0, 4096}})
            : block * ranks_ >= (is_open_mpi()                 ? 50000
                                 : std::has_single_bit(ranks_) ? 524288
                                                               : 81920);
    if (!in_ring) return doubling(block);
    // Open MPI's neighbour exchange passes on two blocks at a time.
    is_open_mpi() && ranks_ % 2 == 0 ? shift(1, 2 * block, ranks_ / 2.0) : ring(block);
  }

  std::vector<Cell>& round(double weight = 1) {
    return rounds.patterns.emplace_back(WeightedPattern{{}, weight}).cells;
  }
  void shift(Rank distance, Bytes bytes, double weight = 1) {
    std::vector<Cell>& cells = round(weight);
    for (Rank from = 0; from < ranks_; ++from) cells.push_back({from, (from + distance) % ranks_, bytes});
  }
  void ring(Bytes block) { shift(1, block, ranks_ - 1); }
  void dissemination(Bytes bytes) {
    for (Rank distance = 1; distance < ranks_; distance *= 2) shift(distance, bytes);
  }
  /// Each round passes on all blocks that a rank has.
  void doubling(Bytes block) {
    for (Rank distance = 1; distance < ranks_; distance *= 2)
      shift(distance, block * std::min(distance, ranks_ - distance));
  }
  /// The same, with the large messages between neighbours.
  void far_first(Bytes block) {
    for (Rank distance = std::bit_floor(ranks_ - 1); distance > 0; distance /= 2)
      shift(distance, block * ranks_ / (2 * distance) + 1);
  }
  /// Ranks beyond a power of 2 hand their part to a neighbour, and get the result from it.
  void butterfly(Bytes bytes, bool halves, double weight) {
    const Rank players = std::bit_floor(ranks_);
    const Rank spare = ranks_ - players;
    if (spare > 0) round(2);
    for (Rank pair = 0; pair < spare; ++pair)
      rounds.patterns.back().cells.push_back({2 * pair, 2 * pair + 1, bytes});
    const auto position = [&](Rank player) { return player < spare ? 2 * player + 1 : player + spare; };
    for (Rank distance = 1; distance < players; distance *= 2) {
      std::vector<Cell>& cells = round(weight);
      for (Rank player = 0; player < players; ++player)
        cells.push_back(
            {position(player), position(player ^ distance), halves ? bytes / 2 / distance : bytes});
    }
  }
  /// Binomial, from the root. If it `splits`, a message has a block for each rank below its receiver.
  void tree(Bytes block, bool splits) {
    for (Rank distance = std::bit_floor(ranks_ - 1); distance > 0; distance /= 2) {
      std::vector<Cell>& cells = round();
      for (Rank to = distance; to < ranks_; to += 2 * distance)
        cells.push_back({to - distance, to, block * (splits ? std::min(distance, ranks_ - to) : 1)});
    }
  }
  void star(Bytes block) {
    std::vector<Cell>& cells = round();
    for (Rank to = 1; to < ranks_; ++to) cells.push_back({0, to, block});
  }
  /// Calls `visit` with a few of 1 to `ranks_` - 1, and how many each stands for.
  template <class Visit>
  void for_samples(Visit visit) {
    const Rank count = std::min(ranks_ - 1, most_shifts);
    for (Rank i = 0; i < count; ++i)
      visit(1 + (2 * i + 1) * (ranks_ - 1) / (2 * count), (ranks_ - 1.0) / count);
  }
  void shifts(Bytes block) {
    for_samples([&](Rank distance, double weight) { shift(distance, block, weight); });
  }
  void chain(Bytes bytes) {
    for_samples([&](Rank to, double weight) { round(weight).push_back({to - 1, to, bytes}); });
  }
  /// The rounds from `first` on flow to the root.
  void turn_round(std::size_t first) {
    for (WeightedPattern& pattern : std::span(rounds.patterns).subspan(first)) {
      for (Cell& cell : pattern.cells) std::swap(cell.src, cell.dst);
    }
  }

  Rank ranks_;
  Collectives rules_;
};

}  // namespace

CollectiveRounds rounds_of(RestFunction function, Rank ranks, Bytes block, Collectives rules) {
  RoundWriter writer(ranks, rules);
  if (ranks > 1) writer.add(function, block);
  return std::move(writer.rounds);
}

AllToAll all_to_all_for(Rank ranks, Bytes block, Collectives rules) {
  const auto by_size = [&](Bytes bruck_below, Bytes pairwise_from) {
    return block < bruck_below     ? AllToAll::bruck
           : block < pairwise_from ? AllToAll::at_once
                                   : AllToAll::pairwise;
  };
  switch (rules) {
    case Collectives::open_mpi:
      return by_size(
          limit_for(ranks, {{16, 0}, {64, 512}, {512, 1024}, {2048, 512}, {4096, 1024}, {0, 2048}}),
          limit_for(ranks, {{64, no_limit}, {256, 262144}, {512, 32768}, {1024, 262144}, {0, no_limit}}));
    case Collectives::open_mpi_4_0: return by_size(ranks > 12 ? 200 : 0, 3000);
    case Collectives::mpich: return by_size(ranks >= 8 ? 257 : 0, 32769);
    case Collectives::node_aware: break;
  }
  return by_size(ranks >= 8 ? 257 : 0, no_limit);
}

CollectiveRounds bruck_rounds(Rank ranks, Bytes block) {
  RoundWriter writer(ranks, {});
  writer.bruck(block);
  return std::move(writer.rounds);
}

}  // namespace a2av
