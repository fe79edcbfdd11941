// Only the chunks that move through the queues must be taken in the order of time. So a rank runs ahead
// through its steps until it needs one, or a message that has not been sent yet. That makes an empty message
// a matter of nanoseconds.
#include "model/engine/engine.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <deque>
#include <queue>
#include <utility>

#include "core/base/quantile.hpp"
#include "model/engine/queues.hpp"
#include "model/engine/sweep.hpp"

namespace a2av::model {
namespace {

/// Finer chunks share more fairly, and take longer to simulate.
double chunk_bytes_for(const Script& script) {
  constexpr double least_bytes = 16 << 10;
  constexpr double usual_chunks = 8192;
  double bytes = 0;
  for (const Script::Transfer& transfer : script.transfers) bytes += transfer.bytes;
  const auto transfers = std::max(1.0, static_cast<double>(script.transfers.size()));
  return std::max(least_bytes, bytes / std::clamp(usual_chunks, 4 * transfers, 32 * transfers));
}

/// Where the library sends to every rank: the messages that have come for this step and for later ones.
class Inbox {
 public:
  struct Slot {
    Rank messages = 0;
    double latest = 0;
  };

  Slot& ahead(Rank steps) {
    if (steps >= slots_.size()) {
      std::rotate(slots_.begin(), slots_.begin() + static_cast<std::ptrdiff_t>(std::exchange(now_, 0)),
                  slots_.end());
      slots_.resize(std::bit_ceil(2 * std::size_t{steps} + 1));
    }
    return slots_[(now_ + steps) & (slots_.size() - 1)];
  }

  void next_step() {
    ahead(0) = {};
    now_ = (now_ + 1) & (slots_.size() - 1);
  }

 private:
  std::vector<Slot> slots_;
  std::size_t now_ = 0;
};

class Engine {
 public:
  Engine(const Script& script, const Parameters& parameters)
      : script_(script),
        p_(parameters),
        chunk_bytes_(chunk_bytes_for(script)),
        ranks_(script.roles.size()),
        flights_(script.transfers.size()),
        queues_(*script.wiring, parameters, script.roles.size(), script.reaches) {
    for (Id id = 0; id < ranks_.size(); ++id) {
      ranks_[id].stage = script.roles[id].stages_begin;
      ranks_[id].now = script.roles[id].arrival + p_.call_time;
      wake(id);
    }
    for (Id id = 0; id < flights_.size(); ++id) flights_[id].left = script.transfers[id].bytes;
  }

  std::vector<double> run(std::vector<Period>* periods = nullptr) {
    while (true) {
      for (; !awake_.empty(); awake_.pop_front()) {
        advance(awake_.front());
        ranks_[awake_.front()].awake = false;
      }
      if (chunks_.empty()) break;
      const auto [time, id] = chunks_.top();
      chunks_.pop();
      const double end = move_chunk(time, id);
      if (periods != nullptr) (*periods)[id] = {std::fmin((*periods)[id].from, time), end};
    }
    std::vector<double> exits;
    for (const RankState& rank : ranks_) exits.push_back(rank.now);
    return exits;
  }

 private:
  enum class Phase : std::uint8_t { starting, copying, waiting };

  struct RankState {
    double now = 0;
    Phase phase = Phase::starting;
    bool awake = false;
    Rank step = 0;
    Id stage = 0;                  ///< the next that it has not begun
    Id pending = 0;                ///< transfers
    Rank expected = 0;             ///< messages in the inbox
    bool leaves_receives = false;  ///< its stage does. They then count in these two, and not as pending.
    Id open_receives = 0;
    double received_at = 0;
    Inbox inbox{};
  };

  struct Flight {
    double left = 0;
    double sent = unknown;
    double awaited = unknown;
    double arrived = unknown;
  };

  void wake(Id id) {
    if (!std::exchange(ranks_[id].awake, true)) awake_.push_back(id);
  }

  [[nodiscard]] Cost cost_of(Id id) const {
    const Script::Transfer& transfer = script_.transfers[id];
    return queues_.cost(script_.roles[transfer.sender].host, script_.roles[transfer.receiver].host,
                        transfer.bytes);
  }

  [[nodiscard]] bool is_eager(const Script::Transfer& transfer) const {
    const Script::Role& sender = script_.roles[transfer.sender];
    return p_.library.eager.allow(transfer.bytes, sender.host == script_.roles[transfer.receiver].host,
                                  sender.blocks);
  }

  void advance(Id id) {
    RankState& rank = ranks_[id];
    const Script::Role& role = script_.roles[id];
    const auto& steps = role.empty_messages;
    while (rank.pending == 0) {
      if (rank.phase == Phase::waiting) {
        if (steps) {
          const Inbox::Slot& slot = rank.inbox.ahead(0);
          if (slot.messages < rank.expected) return;
          rank.now = std::max(rank.now, slot.latest);
          rank.inbox.next_step();
          ++rank.step;
        }
        rank.phase = Phase::starting;
      }
      const bool has_stage =
          rank.stage < role.stages_end && (!steps || script_.stages[rank.stage].step == rank.step);
      if (!has_stage && (!steps || std::uint64_t{rank.step} * steps->window >= role.size)) return;
      if (has_stage && rank.phase == Phase::starting && script_.stages[rank.stage].copy != no_id) {
        chunks_.emplace(rank.now, script_.stages[rank.stage].copy);
        rank.pending = 1;
        rank.phase = Phase::copying;
        return;
      }
      const double began = rank.now;
      if (steps) send_to_all(id);
      if (has_stage) post(id, began);
      rank.phase = Phase::waiting;
    }
  }

  /// The envelopes of a step's messages, whether they have bytes or not. All of a host's ranks send them, so
  /// each has an equal share of its link.
  void send_to_all(Id id) {
    RankState& rank = ranks_[id];
    const Script::Role& role = script_.roles[id];
    const auto [window, downwards] = *role.empty_messages;
    const Rank first = std::max<Rank>(rank.step * window, 1);
    const Rank end = std::min((rank.step + 1) * window, role.size);
    const double began = rank.now;
    double paced = began;
    for (Rank distance = first; distance < end; ++distance) {
      Id peer = id + (downwards ? role.size - distance : distance);
      if (peer >= role.first + role.size) peer -= role.size;
      RankState& receiver = ranks_[peer];
      Inbox::Slot& slot = receiver.inbox.ahead(rank.step - receiver.step);
      const Cost cost = queues_.cost(role.host, script_.roles[peer].host, 0);
      rank.now += cost.core;
      paced += cost.node * script_.reaches[role.host].ranks;
      slot = {slot.messages + 1, std::max({slot.latest, paced, rank.now + cost.latency + cost.core})};
      if (receiver.step == rank.step && slot.messages == end - first) wake(peer);
    }
    rank.expected = end - first;
    rank.now += rank.now - began;
  }

  /// The rank's next stage, which it `began` at that time.
  void post(Id id, double began) {
    RankState& rank = ranks_[id];
    const Script::Stage& before = script_.stages[rank.stage - 1];
    const Script::Stage& stage = script_.stages[rank.stage++];
    double posted = began;
    rank.leaves_receives = stage.leaves_receives;
    double time = began;
    for (Id index = before.sends_end; index < stage.sends_end; ++index) {
      const Id sent = script_.sends[index];
      const double core = cost_of(sent).core;
      posted += core;
      flights_[sent].sent = time += core;
      if (is_eager(script_.transfers[sent])) {
        chunks_.emplace(time, sent);
      } else {
        ++rank.pending;
        shake_hands(sent);
      }
    }
    for (Id index = before.receives_end; index < stage.receives_end; ++index) {
      const Id received = script_.receives[index];
      Flight& flight = flights_[received];
      flight.awaited = began;
      posted += cost_of(received).core;
      if (std::isnan(flight.arrived)) {
        ++rank.open_receives;
        if (!is_eager(script_.transfers[received])) shake_hands(received);
      } else {
        rank.received_at = std::max(rank.received_at, flight.arrived);
      }
    }
    rank.now = std::max(rank.now, posted);
    if (stage.leaves_receives) return;
    rank.pending += std::exchange(rank.open_receives, 0);
    rank.now = std::max(rank.now, rank.received_at);
  }

  /// A rendezvous: the sender's request to send, and the receiver's answer.
  void shake_hands(Id id) {
    const Flight& flight = flights_[id];
    if (std::isnan(flight.sent) || std::isnan(flight.awaited)) return;
    const double one_way = cost_of(id).latency;
    chunks_.emplace(std::max(flight.sent + one_way, flight.awaited) + one_way, id);
  }

  /// Returns when it is through.
  double move_chunk(double time, Id id) {
    const Script::Transfer& transfer = script_.transfers[id];
    const Script::Role& receiver = script_.roles[transfer.receiver];
    Flight& flight = flights_[id];
    const double bytes = std::min(flight.left, chunk_bytes_);
    const Id* path = transfer.path == no_id ? nullptr : &script_.paths[transfer.path];
    const Cost cost = cost_of(id);
    flight.left -= bytes;
    const double end =
        queues_.move(time, {transfer.sender, transfer.receiver, script_.roles[transfer.sender].host,
                            receiver.host, path, bytes, cost, flight.left <= 0, receiver.faults_per_byte});
    if (flight.left > 0) {
      chunks_.emplace(end, id);
    } else {
      deliver(id, end, cost);
    }
    return end;
  }

  void deliver(Id id, double end, const Cost& cost) {
    const Script::Transfer& transfer = script_.transfers[id];
    Flight& flight = flights_[id];
    if (transfer.sender == transfer.receiver) return complete(transfer.sender, end);
    flight.arrived = end + cost.latency + cost.core;
    if (!is_eager(transfer)) complete(transfer.sender, flight.arrived);
    if (std::isnan(flight.awaited)) return;
    RankState& waiting = ranks_[transfer.receiver];
    if (!waiting.leaves_receives) return complete(transfer.receiver, flight.arrived);
    --waiting.open_receives;
    waiting.received_at = std::max(waiting.received_at, flight.arrived);
  }

  void complete(Id id, double time) {
    ranks_[id].now = std::max(ranks_[id].now, time);
    if (--ranks_[id].pending == 0) wake(id);
  }

  const Script& script_;
  const Parameters& p_;
  double chunk_bytes_;
  std::vector<RankState> ranks_;
  std::vector<Flight> flights_;
  Queues queues_;
  std::deque<Id> awake_;
  /// When a transfer's next chunk sets out.
  std::priority_queue<std::pair<double, Id>, std::vector<std::pair<double, Id>>, std::greater<>> chunks_;
};

}  // namespace

std::vector<double> exits_of(const Script& script, const Parameters& parameters) {
  return script.sweeps.empty() ? Engine(script, parameters).run() : swept_exits(script, parameters);
}

std::vector<Period> transfer_periods(const Script& script, const Parameters& parameters) {
  std::vector<Period> periods(script.transfers.size(), {unknown, unknown});
  Engine(script, parameters).run(&periods);
  return periods;
}

}  // namespace a2av::model
