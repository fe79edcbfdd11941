#include "core/trace/join/step_matching.hpp"

#include <algorithm>
#include <atomic>
#include <unordered_map>
#include <utility>

#include "core/base/error.hpp"
#include "core/base/parallel.hpp"

namespace a2av {
namespace {

using Messages = std::span<const LoggedMessage>;

Messages those_with(Messages all, Rank partner) {
  return {std::ranges::lower_bound(all, partner, {}, &LoggedMessage::partner),
          std::ranges::upper_bound(all, partner, {}, &LoggedMessage::partner)};
}

/// Where both lists go on from equal sums. The sender is seldom far ahead of its receiver, or far behind.
std::optional<std::pair<std::size_t, std::size_t>> common_point(Messages sent, Messages received) {
  std::unordered_map<std::uint32_t, std::size_t> seen_sent;
  std::unordered_map<std::uint32_t, std::size_t> seen_received;
  for (std::size_t i = 0; i < std::max(sent.size(), received.size()); ++i) {
    if (i < sent.size()) {
      if (const auto found = seen_received.find(sent[i].sum); found != seen_received.end())
        return std::pair(i, found->second);
      seen_sent.emplace(sent[i].sum, i);
    }
    if (i < received.size()) {
      if (const auto found = seen_sent.find(received[i].sum); found != seen_sent.end())
        return std::pair(found->second, i);
      seen_received.emplace(received[i].sum, i);
    }
  }
  return std::nullopt;
}

/// A stream is the messages of one communicator and tag. MPI matches them in the order of their starts.
struct InStream {
  std::uint32_t stream = 0;
  std::int64_t step = 0;  ///< -1 if it started earlier

  auto operator<=>(const InStream&) const = default;
};

std::vector<InStream> by_stream(Messages messages, std::uint32_t sum) {
  std::vector<InStream> list;
  for (const LoggedMessage& message : messages)
    list.push_back({message.sum - std::exchange(sum, message.sum),
                    message.step == no_id ? -1 : std::int64_t{message.step}});
  std::ranges::sort(list);
  return list;
}

/// The steps of each send and its receive, in the order of the sends.
std::vector<std::pair<Id, Id>> pair_up(Messages sent, Messages received, bool from_start) {
  std::vector<std::pair<Id, Id>> pairs;
  std::uint32_t sum = 0;
  if (!from_start) {
    const auto point = common_point(sent, received);
    if (!point) return pairs;
    const auto [i, j] = *point;
    sum = sent[i].sum;
    if (received[j].step != no_id && (i == 0 || j == 0 || sent[i - 1].sum == received[j - 1].sum))
      pairs.emplace_back(sent[i].step, received[j].step);
    sent = sent.subspan(i + 1);
    received = received.subspan(j + 1);
  }
  const std::vector<InStream> sends = by_stream(sent, sum);
  const std::vector<InStream> receives = by_stream(received, sum);
  auto receive = receives.begin();
  for (const InStream& send : sends) {
    while (receive != receives.end() && receive->stream < send.stream) ++receive;
    if (receive == receives.end() || receive->stream != send.stream) continue;
    if (receive->step >= 0) pairs.emplace_back(send.step, receive->step);
    ++receive;
  }
  std::ranges::sort(pairs);
  return pairs;
}

/// A wait for a request that was freed only says so of its start.
std::vector<Step> kept_steps(std::vector<LoggedStep>& logged) {
  std::vector<Step> steps;
  std::vector<Id> ids(logged.size(), no_id);
  std::size_t first_of_call = 0;
  for (std::size_t index = 0; index < logged.size(); ++index) {
    Step step = logged[index].step;
    if (!step.kind.continues) first_of_call = steps.size();
    step.kind.continues = steps.size() > first_of_call;
    step.kind.described = step.kind.described && step.kind.action == Action::poll;
    bool kept = logged[index].matched || step.kind.action > Action::wait;
    if (step.kind.action == Action::wait && step.subject != no_id && ids[step.subject] != no_id) {
      step.subject = std::exchange(ids[step.subject], no_id);
      Step& started = steps[step.subject];
      if (step.kind.detached && started.kind.action == Action::send) started.kind.detached = true;
      kept = !step.kind.detached;
    }
    if (kept && step.kind.starts) ids[index] = static_cast<Id>(steps.size());
    if (kept) steps.push_back(step);
    if (!kept && step.computing_ns > 0)
      steps.push_back({.site = step.site, .computing_ns = step.computing_ns, .exit_ns = step.exit_ns});
  }
  return steps;
}

}  // namespace

void StepMatching::match_messages(std::span<LoggedSteps> ranks) {
  std::uint64_t ends = 0;
  std::uint64_t pairs = 0;
  for (Rank sender = 0; sender < ranks.size(); ++sender) {
    LoggedSteps& from = ranks[sender];
    ends += from.sent.size() + from.received.size();
    for (auto first = from.sent.begin(); first != from.sent.end();) {
      const Rank receiver = first->partner;
      LoggedSteps& to = ranks[receiver];
      const Messages sent = those_with(from.sent, receiver);
      const Messages received = those_with(to.received, sender);
      for (Id number = 0;
           const auto& [send_id, receive_id] : pair_up(sent, received, from.from_start && to.from_start)) {
        LoggedStep& send = from.steps[send_id];
        LoggedStep& receive = to.steps[receive_id];
        if (receive.step.kind.action != Action::receive || receive.matched) fail("a wait names no receive");
        send.matched = receive.matched = true;
        send.step.subject = receiver;
        receive.step.subject = sender;
        send.step.number = receive.step.number = number++;
        receive.step.bytes = send.step.bytes;
        ++pairs;
      }
      first += std::ssize(sent);
    }
  }
  messages += ends;
  unmatched_ends += ends - 2 * pairs;
}

/// Communicators with equal members become one, unless those made their collectives in different orders.
void StepMatching::match_collectives(std::span<LoggedSteps> ranks) {
  struct Joint {
    Rank arrived = 0;
    Rank root = 0;
    Bytes bytes = 0;
    Id place = no_id;  ///< among its group's
  };
  std::map<std::array<std::uint32_t, 3>, Joint> joints;
  std::vector<Joint*> of_step;
  const auto for_each = [&](auto visit) {
    for (Rank rank = 0; rank < ranks.size(); ++rank) {
      for (LoggedStep& logged : ranks[rank].steps) {
        if (logged.step.kind.action == Action::collective) visit(rank, logged, groups_[logged.step.subject]);
      }
    }
  };
  for_each([&](Rank rank, const LoggedStep& logged, const Group& group) {
    Joint& joint = *of_step.emplace_back(&joints[{logged.step.subject, logged.lineage, logged.sequence}]);
    ++joint.arrived;
    if (!logged.step.kind.described) return;
    joint.root = static_cast<Rank>(std::ranges::find(group, rank) - group.begin());
    joint.bytes = logged.step.bytes;
  });
  struct Order {
    Rank rank = no_id;
    Id made = 0;
    bool differs = false;
  };
  std::vector<Order> orders(groups_.size());
  auto joint = of_step.begin();
  for_each([&](Rank rank, LoggedStep& logged, const Group& group) {
    Joint& own = **joint++;
    logged.matched = own.arrived == group.size();
    if (!logged.matched) return;
    logged.step.number = own.root;
    logged.step.bytes = own.bytes;
    Order& order = orders[logged.step.subject];
    if (std::exchange(order.rank, rank) != rank) order.made = 0;
    if (own.place == no_id) own.place = order.made;
    if (own.place != order.made++) order.differs = true;
  });
  for_each([&](Rank /*rank*/, LoggedStep& logged, const Group& /*group*/) {
    Id& subject = logged.step.subject;
    if (logged.matched) subject = communicator_for(subject, orders[subject].differs ? logged.lineage : 0);
  });
}

Id StepMatching::communicator_for(Id group, std::uint32_t lineage) {
  const auto [entry, added] =
      communicator_ids_.try_emplace({group, lineage}, static_cast<Id>(communicators.size()));
  if (added) communicators.push_back(groups_[group]);
  return entry->second;
}

void StepMatching::match_calls(std::span<LoggedSteps> ranks) const {
  std::unordered_map<Id, Rank> arrived;
  for (const bool counting : {true, false}) {
    for (LoggedSteps& own : ranks) {
      for (auto& [step, lineage, sequence, matched] : own.steps) {
        if (step.kind.action != Action::call) continue;
        if (counting) ++arrived[step.subject = find_call_(step.subject, sequence)];
        matched = step.subject != no_id &&
                  arrived[step.subject] == trace_.group_of(trace_.calls[step.subject]).size();
      }
    }
  }
}

std::vector<std::string> StepMatching::join(std::vector<LoggedSteps> ranks) {
  match_messages(ranks);
  straighten_steps(ranks, trace_.processes, lines_);
  match_collectives(ranks);
  match_calls(ranks);
  std::vector<std::string> encoded(ranks.size());
  std::atomic<std::uint64_t> count = 0;
  in_parallel(ranks.size(), [&](std::size_t rank) {
    const std::vector<Step> kept = kept_steps(ranks[rank].steps);
    count += kept.size();
    encoded[rank] = encode_steps(kept);
    encoded[rank].shrink_to_fit();
    ranks[rank] = {};
  });
  steps += count;
  return encoded;
}

}  // namespace a2av
