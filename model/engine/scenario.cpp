#include "model/engine/scenario.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "core/base/random.hpp"
#include "core/trace/cohorts.hpp"
#include "core/trace/traffic.hpp"

namespace a2av::model {
namespace {

/// With more batches, like ones stand for each other.
constexpr std::size_t few_batches = 24;
/// What a message with bytes costs the engine, in empty ones.
constexpr double work_per_message = 20;
constexpr double work_per_swept_message = 3;
constexpr double work_per_swept_pair = 0.05;

/// The call that is nearest to the usual in both its longest and its mean wait. None if no arrivals are
/// known.
std::span<const Span> typical_arrivals(const Trace& trace, const CallKind& kind) {
  std::vector<Id> calls;
  std::array<std::vector<double>, 2> waits;
  for (const Id call : kind.calls) {
    if (!trace.timed() || !trace.timings.calls[call].arrivals) continue;
    const auto spans = trace.spans_of(call);
    const auto [first, last] = std::ranges::minmax(spans, {}, &Span::enter_ns);
    double sum = 0;
    for (const Span& span : spans) sum += static_cast<double>(last.enter_ns - span.enter_ns);
    calls.push_back(call);
    waits[0].push_back(static_cast<double>(last.enter_ns - first.enter_ns));
    waits[1].push_back(sum / static_cast<double>(spans.size()));
  }
  if (calls.empty()) return {};
  const std::array usual{median(waits[0]), median(waits[1])};
  return trace.spans_of(calls[std::ranges::min(whole_group(static_cast<Id>(calls.size())), {}, [&](Id i) {
    return std::abs(waits[0][i] - usual[0]) + std::abs(waits[1][i] - usual[1]);
  })]);
}

double typical_faults(const Trace& trace, const CallKind& kind, Rank position) {
  const Timings& timings = trace.timings;
  std::vector<double> counts;
  for (const Id call : timings.page_faults.empty() ? std::span<const Id>() : kind.calls) {
    const std::uint64_t span = timings.calls[call].first + position;
    if (timings.calls[call].any() && (timings.faults_counted.empty() || timings.faults_counted[span]))
      counts.push_back(timings.page_faults[span]);
  }
  return std::fmax(median(std::move(counts)), 0);
}

}  // namespace

Setting recorded_setting(const Trace& trace, const Wiring& wiring) {
  return {recorded_hosts(trace), &wiring, 0, {Arrival::Kind::recorded}, true, true};
}

Scenario::Scenario(const Trace& trace, std::span<const CallKind> kinds, Setting setting)
    : trace_(trace), kinds_(kinds), setting_(std::move(setting)) {
  find_batches();
  find_likes();
}

/// A call's level is one more than that of its ranks' last calls. Those of one level run side by side, and a
/// kind is simulated at the level of its first call.
void Scenario::find_batches() {
  if (!setting_.side_by_side || trace_.groups.size() == 1) {
    for (Id kind = 0; kind < kinds_.size(); ++kind) batches_.push_back({{kind}, 1});
    return;
  }
  std::vector<Id> reached(trace_.ranks);
  std::vector<Id> levels;
  for (const Call& call : trace_.calls) {
    Id level = 0;
    for (const Rank rank : trace_.group_of(call)) level = std::max(level, reached[rank]);
    for (const Rank rank : trace_.group_of(call)) reached[rank] = level + 1;
    levels.push_back(level);
  }
  std::map<Id, Batch> by_level;
  for (Id kind = 0; kind < kinds_.size(); ++kind) {
    Batch& batch = by_level[levels[kinds_[kind].calls[0]]];
    batch.kinds.push_back(kind);
    ++batch.own;
  }
  for (Id kind = 0; kind < kinds_.size(); ++kind) {
    for (const Id call : std::span(kinds_[kind].calls).subspan(1)) {
      if (const auto batch = by_level.find(levels[call]); batch != by_level.end())
        batch->second.kinds.push_back(kind);
    }
  }
  for (auto& [level, batch] : by_level) batches_.push_back(std::move(batch));
}

/// Of the batches whose own kinds are of the same cohorts, the one with the median bytes stands for all.
void Scenario::find_likes() {
  for (Id id = 0; id < batches_.size(); ++id) batches_[id].like = id;
  if (batches_.size() <= few_batches || !trace_.sweep.names.empty()) return;
  const Cohorts cohorts = cohorts_of(trace_, kinds_);
  std::map<std::vector<Id>, std::vector<std::pair<double, Id>>> alike;
  for (Batch& batch : batches_) {
    const std::span own = std::span(batch.kinds).first(batch.own);
    std::ranges::sort(own, {}, [&](Id kind) { return cohorts.of_kind[kind]; });
    std::vector<Id> key;
    double bytes = 0;
    for (const Id kind : own) {
      key.push_back(cohorts.of_kind[kind]);
      bytes += static_cast<double>(trace_.patterns[kinds_[kind].pattern].cells.bytes());
    }
    alike[key].emplace_back(bytes, batch.like);
  }
  for (auto& [key, members] : alike) {
    std::ranges::sort(members);
    for (const auto& [bytes, id] : members) batches_[id].like = members[members.size() / 2].second;
  }
}

double Scenario::work(const Batch& batch, const Library& library, bool may_sweep) const {
  const exchange::Method method = exchange::catalogue()[setting_.exchange].method;
  bool to_all = method == exchange::Method::as_recorded || method == exchange::Method::open_mpi;
  double messages = 0;
  double ranks = 0;
  double pairs = 0;
  for (const Id kind : batch.kinds) {
    const Pattern& pattern = trace_.patterns[kinds_[kind].pattern];
    const auto size = static_cast<Rank>(trace_.group_of(pattern).size());
    const Bytes block = method == exchange::Method::as_recorded ? pattern.cells.block() : 0;
    const bool by_bruck = block > 0 && !all_to_all_steps(library, size, block);
    to_all = to_all && !by_bruck && steps_of(library, kinds_[kind].form, false, size).sends_empty;
    messages +=
        static_cast<double>(by_bruck ? std::size_t{size} * std::bit_width(size) : pattern.cells.size());
    ranks += size;
    pairs += static_cast<double>(size) * size;
  }
  if (may_sweep && method != exchange::Method::forwarding && is_worth_sweeping(messages, pairs, to_all))
    return work_per_swept_message * messages + work_per_swept_pair * pairs;
  return work_per_message * (messages + ranks) + (to_all ? pairs : 0);
}

double Scenario::least_work(const Library& library, bool may_sweep) const {
  double all = 0;
  for (Id id = 0; id < batches_.size(); ++id)
    all += batches_[id].like == id ? work(batches_[id], library, may_sweep) : 0;
  return all;
}

/// The last rank arrives at 0, so that calls which run side by side move their bytes together.
std::vector<Player> Scenario::players_of(Id id) const {
  const CallKind& kind = kinds_[id];
  const Arrival& arrival = setting_.arrival;
  const auto spans =
      arrival.kind == Arrival::Kind::recorded ? typical_arrivals(trace_, kind) : std::span<const Span>();
  const double delay = static_cast<double>(arrival.delay_ns) / 1e9;
  std::optional<Random> random;
  if (arrival.kind == Arrival::Kind::random) random.emplace(id);

  std::vector<Player> players;
  for (const Rank rank : trace_.group_of(trace_.patterns[kind.pattern])) {
    const auto position = static_cast<Rank>(players.size());
    Player& player = players.emplace_back(Player{number_of(setting_.host_of_rank[rank])});
    if (!spans.empty())
      player.arrival = static_cast<double>(spans[position].enter_ns - spans[0].enter_ns) / 1e9;
    if (arrival.kind == Arrival::Kind::late && rank == arrival.rank) player.arrival = delay;
    if (random) player.arrival = delay * random->uniform();
    if (setting_.page_faults) player.faults = typical_faults(trace_, kind, position);
  }
  const double last = std::ranges::max(players, {}, &Player::arrival).arrival;
  for (Player& player : players) player.arrival -= last;
  return players;
}

Script Scenario::script(const Batch& batch, const Library& library) const {
  std::vector<ScriptedCall> calls;
  double first = 0;
  for (const Id id : batch.kinds) {
    const CallKind& kind = kinds_[id];
    calls.push_back({&trace_.patterns[kind.pattern].cells, kind.form, kind.first_side != 0, players_of(id)});
    first = std::min(first, std::ranges::min(calls.back().players, {}, &Player::arrival).arrival);
  }
  // The engine's time starts at 0.
  for (ScriptedCall& call : calls) {
    for (Player& player : call.players) player.arrival -= first;
  }
  return script_for(calls, exchange::catalogue()[setting_.exchange], library, *setting_.wiring);
}

std::vector<SimulatedCall> Scenario::run(const Batch& batch, const Script& script,
                                         const Parameters& parameters) {
  const std::vector<double> exits = exits_of(script, parameters);
  std::vector<SimulatedCall> calls;
  for (Id first = 0; calls.size() < batch.own; first += script.roles[first].size) {
    const std::span roles = std::span(script.roles).subspan(first, script.roles[first].size);
    const double last = std::ranges::max_element(roles, {}, &Player::arrival)->arrival;
    const auto ranks = static_cast<double>(roles.size());
    SimulatedCall& call = calls.emplace_back(SimulatedCall{{0, 0, 0, 0}, INFINITY});
    const double factor =
        roles[0].block > 0 ? parameters.factor_on("alltoall", roles[0].block, script.wiring->hosts) : 1;
    for (Id id = first; const Player& role : roles) {
      const double plain = exits[id++];
      const double exit = plain + (factor - 1) * std::max(0.0, plain - last);
      const double duration = exit - role.arrival;
      const double wait = std::min(exit, last) - role.arrival;
      call.times = {std::max(call.times.time, duration), call.times.mean + duration / ranks,
                    call.times.wait + wait / ranks, std::max(call.times.transfer, exit - last)};
      call.shortest = std::min(call.shortest, duration);
      call.durations.push_back(static_cast<float>(duration));
      call.waits.push_back(static_cast<float>(wait));
    }
  }
  return calls;
}

double Scenario::total(std::span<const double> seconds) const {
  std::vector<double> of_group(trace_.groups.size());
  for (Id id = 0; id < kinds_.size(); ++id)
    of_group[trace_.patterns[kinds_[id].pattern].group] +=
        static_cast<double>(kinds_[id].calls.size()) * seconds[id];
  return largest_rank_total(trace_.groups, of_group);
}

}  // namespace a2av::model
