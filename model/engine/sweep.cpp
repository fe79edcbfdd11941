// In a large call all ranks take the same steps, at much the same pace. So their messages can go through the
// queues in the order of the steps, whole, with no events to sort. The empty messages of one distance are one
// pass over the ranks' times, and all cost what one between two hosts does.
#include "model/engine/sweep.hpp"

#include "model/engine/queues.hpp"

namespace a2av::model {
namespace {

/// A rank ends its step after its `own` work, and not before the message of the other has come.
void pass_on(double* __restrict ends, const double* __restrict floors, const double* __restrict others,
             Rank count, double own, double hop) {
#pragma omp simd
  for (Rank at = 0; at < count; ++at) {
    const double alone = floors[at] + own;
    const double heard = others[at] + hop;
    ends[at] = alone > heard ? alone : heard;
  }
}

class SweptCall {
 public:
  SweptCall(const Script& script, const Script::Sweep& sweep, const Parameters& parameters, Queues& queues,
            Paths& paths)
      : sweep_(sweep),
        roles_(std::span(script.roles).subspan(sweep.first, script.roles[sweep.first].size)),
        size_(static_cast<Rank>(roles_.size())),
        p_(parameters),
        queues_(queues),
        paths_(paths),
        ends_(size_),
        spare_(size_),
        posting_(size_) {
    for (const Script::Role& role : roles_) {
      began_.push_back(role.arrival + parameters.call_time);
      ranks_.push_back({role.host, static_cast<float>(role.faults_per_byte)});
    }
    const Id from = roles_[0].host;
    const auto other =
        std::ranges::find_if(roles_, [&](const Script::Role& role) { return role.host != from; });
    empty_ = queues.cost(from, other == roles_.end() ? from : other->host, 0);
    pace_ = std::max(2 * empty_.core, script.reaches[from].ranks * empty_.node);
    for (std::size_t at = sweep.begins[0]; at < sweep.begins[1]; ++at) {
      const auto [own, bytes] = sweep.messages[at];
      began_[own] = move(began_[own], own, own, bytes, {});
    }
  }

  void take(Rank distance) {
    if (distance >= size_) return;
    const auto [window, downwards] = sweep_.library.steps;
    const Rank place = distance % window + (distance < window ? 0 : 1);  // in its step, from 1
    const Rank ahead = downwards ? size_ - distance : distance;
    if (sweep_.library.sends_empty) {
      const double* floors = place == 1 ? began_.data() : ends_.data();
      const double own = place == 1 ? pace_ * std::min(window, size_ - distance) : 0;
      const double hop = std::max(place * pace_, empty_.latency + (place + 1) * empty_.core);
      pass_on(spare_.data(), floors, began_.data() + size_ - ahead, ahead, own, hop);
      pass_on(spare_.data() + ahead, floors + ahead, began_.data(), size_ - ahead, own, hop);
      ends_.swap(spare_);
    } else if (place == 1) {
      ends_ = posting_ = began_;
    }
    for (std::size_t at = sweep_.begins[distance]; at < sweep_.begins[distance + 1]; ++at) {
      const auto [from, bytes] = sweep_.messages[at];
      send(from, from + ahead < size_ ? from + ahead : from + ahead - size_, bytes);
    }
    if (distance + 1 == size_ || (distance + 1) % window == 0) began_.swap(ends_);
  }

  [[nodiscard]] const std::vector<double>& exits() const { return began_; }

 private:
  struct Seat {
    Id host = 0;
    float faults_per_byte = 0;
  };

  void send(Rank from, Rank to, double bytes) {
    const Cost cost = queues_.cost(ranks_[from].host, ranks_[to].host, bytes);
    const bool eager =
        p_.library.eager.allow(bytes, ranks_[from].host == ranks_[to].host, sweep_.library.blocks);
    const double sent = began_[from] + cost.core;
    const double start = eager ? sent : std::max(sent + cost.latency, began_[to]) + cost.latency;
    const double arrived = move(start, from, to, bytes, cost) + cost.latency + cost.core;
    ends_[to] = std::max(ends_[to], arrived);
    if (!eager) ends_[from] = std::max(ends_[from], arrived);
    if (sweep_.library.sends_empty) return;
    for (const Rank end : {from, to}) ends_[end] = std::max(ends_[end], posting_[end] += cost.core);
  }

  double move(double time, Rank from, Rank to, double bytes, const Cost& cost) {
    const Id path = paths_.between(ranks_[from].host, ranks_[to].host);
    return queues_.move(
        time, {sweep_.first + from, sweep_.first + to, ranks_[from].host, ranks_[to].host,
               path == no_id ? nullptr : &paths_.links[path], bytes, cost, true, ranks_[to].faults_per_byte});
  }

  const Script::Sweep& sweep_;
  std::span<const Script::Role> roles_;
  Rank size_;
  const Parameters& p_;
  Queues& queues_;
  Paths& paths_;
  std::vector<Seat> ranks_;
  Cost empty_;
  double pace_ = 0;            ///< of empty messages, at a core or at its share of the node's link
  std::vector<double> began_;  ///< the step, like the next two
  std::vector<double> ends_;
  std::vector<double> spare_;
  std::vector<double> posting_;  ///< until when a core is busy with the step's messages
};

}  // namespace

std::vector<double> swept_exits(const Script& script, const Parameters& parameters) {
  Queues queues(*script.wiring, parameters, script.roles.size(), script.reaches);
  Paths paths(*script.wiring);
  std::vector<SweptCall> calls;
  for (const Script::Sweep& sweep : script.sweeps)
    calls.emplace_back(script, sweep, parameters, queues, paths);
  const Rank most = std::ranges::max_element(script.roles, {}, &Script::Role::size)->size;
  for (Rank distance = 1; distance < most; ++distance) {
    for (SweptCall& call : calls) call.take(distance);
  }
  std::vector<double> exits;
  for (const SweptCall& call : calls) exits.insert(exits.end(), call.exits().begin(), call.exits().end());
  return exits;
}

}  // namespace a2av::model
