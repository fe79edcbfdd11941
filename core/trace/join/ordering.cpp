#include "core/trace/join/ordering.hpp"

#include <algorithm>
#include <queue>
#include <tuple>

namespace a2av {
namespace {

class Merger {
 public:
  Merger(const std::vector<std::span<const Id>>& starts, const std::vector<const Group*>& members)
      : starts_(starts), members_(members), ranks_(starts.size()), calls_(members.size()) {}

  std::vector<Id> run() {
    for (Rank rank = 0; rank < ranks_.size(); ++rank) advance(rank);
    for (Rank lowest = 0; lowest < ranks_.size();) {
      if (!ready_.empty()) {
        const Id call = std::get<2>(ready_.top());
        ready_.pop();
        place(call);
      } else if (head(lowest) == no_id) {
        ++lowest;
      } else {
        place(head(lowest));  // the ranks disagree, as nonblocking and threaded calls may
      }
    }
    return std::move(order_);
  }

 private:
  struct RankState {
    std::size_t position = 0;
    Id depth = 0;
  };
  struct CallState {
    Rank arrived = 0;
    Id depth = 0;
    bool placed = false;
  };
  using Ready = std::tuple<Id, Rank, Id>;

  [[nodiscard]] Id head(Rank rank) const {
    return ranks_[rank].position < starts_[rank].size() ? starts_[rank][ranks_[rank].position] : no_id;
  }

  /// Moves a rank on to the next call that it starts and that has no place yet.
  void advance(Rank rank) {
    RankState& state = ranks_[rank];
    while (head(rank) != no_id && calls_[head(rank)].placed) ++state.position;
    const Id call = head(rank);
    if (call == no_id) return;
    calls_[call].depth = std::max(calls_[call].depth, state.depth + 1);
    if (++calls_[call].arrived == members_[call]->size())
      ready_.emplace(calls_[call].depth, members_[call]->front(), call);
  }

  void place(Id call) {
    calls_[call].placed = true;
    order_.push_back(call);
    for (const Rank rank : *members_[call]) {
      ranks_[rank].depth = std::max(ranks_[rank].depth, calls_[call].depth);
      if (head(rank) == call) advance(rank);
    }
  }

  const std::vector<std::span<const Id>>& starts_;
  const std::vector<const Group*>& members_;
  std::vector<RankState> ranks_;
  std::vector<CallState> calls_;
  std::priority_queue<Ready, std::vector<Ready>, std::greater<>> ready_;
  std::vector<Id> order_;
};

}  // namespace

std::vector<Id> merge_orders(const std::vector<std::span<const Id>>& starts,
                             const std::vector<const Group*>& members) {
  return Merger(starts, members).run();
}

}  // namespace a2av
