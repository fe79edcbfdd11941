#include <deque>
#include <map>

#include "exchange/catalogue.hpp"
#include "tests/unit/support.hpp"

using namespace a2av;
using namespace a2av::exchange;
using namespace a2av::testing;

namespace {

/// Every rank of one call, whose schedules are run on strings instead of MPI.
class PaperRun {
 public:
  PaperRun(const Listing& entry, const std::vector<std::uint64_t>& nodes, const std::vector<Cell>& cells)
      : nodes_(nodes), ranks_(nodes.size()) {
    std::vector<std::vector<Cell>> relayed(ranks_.size());
    for (const Cell& cell : cells) {
      std::string message;
      while (message.size() < cell.bytes)
        message += static_cast<char>(31 * cell.src + 7 * cell.dst + message.size());
      ranks_[cell.src].call.sends.push_back({cell.dst, cell.bytes, ranks_[cell.src].areas[0].size()});
      ranks_[cell.dst].call.receives.push_back({cell.src, cell.bytes, ranks_[cell.dst].wanted.size()});
      ranks_[cell.src].areas[0] += message;
      ranks_[cell.dst].wanted += message;
      if (entry.route == nullptr || cell.src == cell.dst) continue;
      for (const Hop hop : entry.route(members_at(cell.src), cell.src, cell.dst)) {
        if (hop.to != cell.dst) relayed[hop.to].push_back(cell);
      }
    }
    for (Rank own = 0; own < ranks_.size(); ++own) {
      RankState& rank = ranks_[own];
      rank.schedule = entry.route == nullptr
                          ? entry.schedule(members_at(own), rank.call)
                          : forwarding_schedule(*entry.route, members_at(own), rank.call, relayed[own]);
      rank.areas[1].resize(rank.wanted.size());
      rank.areas[2].resize(rank.schedule.scratch_bytes);
    }
  }

  /// What went wrong, or nothing.
  std::string run() {
    for (bool moved = true; moved;) {
      moved = false;
      for (Rank own = 0; own < ranks_.size(); ++own) moved = advance(own) || moved;
    }
    for (const RankState& rank : ranks_) {
      if (rank.stage < rank.schedule.stages.size()) return "a rank waits forever";
      if (rank.areas[1] != rank.wanted) return "wrong bytes";
    }
    return std::ranges::all_of(wires_, [](const auto& wire) { return wire.second.empty(); })
               ? ""
               : "a message is left";
  }

  /// Each message that was sent, as its sender and receiver.
  std::vector<std::pair<Rank, Rank>> sent;

 private:
  struct RankState {
    exchange::Call call;
    Schedule schedule;
    std::array<std::string, 3> areas;
    std::string wanted;
    std::size_t stage = 0;
    bool posted = false;
    std::vector<Wire> open;  ///< receives
  };

  [[nodiscard]] Members members_at(Rank own) const {
    return {own, static_cast<Rank>(ranks_.size()), &nodes_};
  }

  bool advance(Rank own) {
    RankState& rank = ranks_[own];
    if (rank.stage == rank.schedule.stages.size()) return false;
    const Stage& stage = rank.schedule.stages[rank.stage];
    const auto read = [&](Place place, Bytes bytes) {
      return rank.areas[static_cast<int>(place.area)].substr(place.offset, bytes);
    };
    const auto put = [&](Place place, Bytes bytes, const std::string& data) {
      rank.areas[static_cast<int>(place.area)].replace(place.offset, bytes, data);
    };
    if (!std::exchange(rank.posted, true)) {
      for (const Copy& copy : stage.copies) put(copy.to, copy.bytes, read(copy.from, copy.bytes));
      rank.open.insert(rank.open.end(), stage.receives.begin(), stage.receives.end());
      for (const Wire& wire : stage.sends)
        wires_[sent.emplace_back(own, wire.peer)].push_back(read(wire.place, wire.bytes));
      return true;
    }
    if (!stage.leaves_receives) {
      for (const Wire& wire : rank.open) {
        if (std::ssize(wires_[{wire.peer, own}]) < std::ranges::count(rank.open, wire.peer, &Wire::peer))
          return false;
      }
      for (const Wire& wire : std::exchange(rank.open, {})) {
        put(wire.place, wire.bytes, wires_[{wire.peer, own}].front());
        wires_[{wire.peer, own}].pop_front();
      }
    }
    ++rank.stage;
    rank.posted = false;
    return true;
  }

  Nodes nodes_;
  std::vector<RankState> ranks_;
  std::map<std::pair<Rank, Rank>, std::deque<std::string>> wires_;
};

/// Those of a dense matrix on four nodes of four ranks.
std::vector<std::pair<Rank, Rank>> messages_of(std::string_view name) {
  std::vector<Cell> cells;
  std::vector<std::uint64_t> nodes;
  for (Rank src = 0; src < 16; ++src) {
    nodes.push_back(src / 4);
    for (Rank dst = 0; dst < 16; ++dst) cells.push_back({src, dst, 3});
  }
  PaperRun run(*std::ranges::find(catalogue(), name, &Listing::name), nodes, cells);
  CHECK(run.run().empty());
  return run.sent;
}

}  // namespace

TEST_CASE("every schedule delivers any matrix, on any nodes") {
  CHECK(holds([]() -> std::string {
    const auto size = static_cast<Rank>(draw(1, 13));
    std::vector<std::uint64_t> nodes;
    std::vector<Cell> cells;
    for (Rank rank = 0; rank < size; ++rank) nodes.push_back(draw(0, 3));
    for (std::uint64_t left = draw(0, 60); left > 0; --left)
      cells.push_back(
          {static_cast<Rank>(draw(0, size - 1)), static_cast<Rank>(draw(0, size - 1)), draw(1, 9)});
    normalise(cells);
    for (const Listing& entry : catalogue()) {
      if (entry.schedule == nullptr && entry.route == nullptr) continue;
      if (const std::string fault = PaperRun(entry, nodes, cells).run(); !fault.empty())
        return std::string(entry.name) + ": " + fault;
    }
    return {};
  }));
}

TEST_CASE("each exchange sends as many messages as it promises") {
  CHECK(messages_of("sparse").size() == 16 * 15);
  CHECK(messages_of("pairwise").size() == 16 * 15);
  CHECK(messages_of("window-2").size() == 16 * 15);
  CHECK(messages_of("bruck").size() == 16 * 4);
  CHECK(messages_of("two-level").size() == 16 * (3 + 3));
  CHECK(std::ranges::count_if(messages_of("node"),
                              [](auto pair) { return pair.first / 4 != pair.second / 4; }) == 4 * 3);
}

TEST_CASE("the datatype widens only where int would overflow") {
  constexpr Bytes gibibyte = 1 << 30;
  CHECK(element_bytes(std::vector<Message>{{0, gibibyte, 0}, {1, gibibyte - 1, gibibyte}}) == 1);
  CHECK(element_bytes(std::vector<Message>{{0, 8, 0}, {1, 4 * gibibyte, 8}}) == 8);
  CHECK(element_bytes(std::vector<Message>{{0, 7, 0}, {1, 4 * gibibyte, 7}}) == 0);
}
