#include "model/engine/script.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "core/base/machine.hpp"
#include "model/engine/queues.hpp"

namespace a2av::model {
namespace {

using exchange::Method;

/// In the script, in the engine, and on the way there.
constexpr double bytes_per_transfer = 160;

/// 0 unless the call is a plain MPI_Alltoall, left to the library.
Bytes block_of(const exchange::Listing& entry, const ScriptedCall& call) {
  const bool plain =
      on_host(call.form) == Form{.collective = Collective::alltoall, .large_count = call.form.large_count};
  return entry.method == Method::as_recorded && plain && !call.inter &&
                 call.cells->size() == call.players.size() * call.players.size()
             ? (call.cells->block() > 0 ? call.cells->block() : (*call.cells)[0].bytes)
             : 0;
}

/// None for an exchange with a schedule of its own, and for Bruck's algorithm.
std::optional<LibrarySteps> library_steps(const exchange::Listing& entry, Library library,
                                          const ScriptedCall& call) {
  const auto size = static_cast<Rank>(call.players.size());
  if (const Bytes block = block_of(entry, call); block > 0) return all_to_all_steps(library, size, block);
  Form form = call.form;
  switch (entry.method) {
    case Method::direct:
    case Method::forwarding: return std::nullopt;
    case Method::as_recorded: break;
    case Method::nonblocking: form = {Collective::alltoallv, Mode::nonblocking, form.in_place}; break;
    case Method::neighborhood: form = {.neighbor = true}; break;
    case Method::open_mpi:
      form = {.in_place = form.in_place};
      library.algorithm = entry.open_mpi_algorithm == 1 ? Algorithm::linear : Algorithm::pairwise;
  }
  return steps_of(library, form, call.inter, size);
}

/// In a dense call, a window of messages is one of distances.
std::optional<LibrarySteps> swept_steps(const exchange::Listing& entry, const Library& library,
                                        const ScriptedCall& call) {
  if (entry.method != Method::direct) return library_steps(entry, library, call);
  const auto size = static_cast<Rank>(call.players.size());
  return LibrarySteps{{entry.schedule == exchange::pairwise_schedule ? 1
                       : entry.window > 0                            ? entry.window
                                                                     : size}};
}

/// Each rank has one cell in each round.
exchange::Schedule bruck_schedule(Rank own, const CollectiveRounds& rounds) {
  exchange::Schedule schedule;
  for (const WeightedPattern& round : rounds.patterns) {
    const auto size = static_cast<Rank>(round.cells.size());
    const Cell& sent = round.cells[own];
    const auto copied = static_cast<Bytes>(rounds.copied) / rounds.patterns.size();
    schedule.stages.push_back({{{{}, {}, copied}},
                               {{(2 * own + size - sent.dst) % size, {}, sent.bytes}},
                               {{sent.dst, {}, sent.bytes}}});
  }
  return schedule;
}

class ScriptWriter {
 public:
  explicit ScriptWriter(const Wiring& wiring) : script_{&wiring}, paths_(wiring), reaches_(wiring.hosts) {}

  void add(const ScriptedCall& call, const exchange::Listing& entry, const Library& library) {
    const auto size = static_cast<Rank>(call.players.size());
    const std::optional<LibrarySteps> steps = library_steps(entry, library, call);
    const Id first = add_roles(call, entry, steps);
    if (const Bytes block = block_of(entry, call); block > 0 && !steps) {
      const CollectiveRounds rounds = bruck_rounds(size, block);
      for (Rank own = 0; own < size; ++own) add_stages(first + own, bruck_schedule(own, rounds));
      return;
    }
    const double hops = entry.method == Method::forwarding ? std::bit_width(size) : 1;
    require_memory(bytes_per_transfer * hops * static_cast<double>(call.cells->size()), "simulating a call");
    std::vector<std::uint64_t> hosts;
    for (const Player& player : call.players) hosts.push_back(player.host);
    const exchange::Nodes nodes(hosts);

    std::vector<exchange::Call> parts(size);
    std::vector<std::vector<Cell>> relayed(size);
    for (const Cell& cell : *call.cells) {
      parts[cell.src].sends.push_back({cell.dst, cell.bytes});
      parts[cell.dst].receives.push_back({cell.src, cell.bytes});
      if (entry.route == nullptr || cell.src == cell.dst) continue;
      for (const exchange::Hop hop : entry.route({cell.src, size, &nodes}, cell.src, cell.dst)) {
        if (hop.to != cell.dst) relayed[hop.to].push_back(cell);
      }
    }
    for (Rank own = 0; own < size; ++own) {
      const exchange::Members members{own, size, &nodes};
      add_stages(first + own, steps ? stepped_schedule(members, parts[own], steps->steps)
                              : entry.route == nullptr
                                  ? entry.schedule(members, parts[own])
                                  : forwarding_schedule(*entry.route, members, parts[own], relayed[own]));
    }
  }

  void add_sweep(const ScriptedCall& call, const exchange::Listing& entry, const LibrarySteps& steps) {
    const auto size = static_cast<Rank>(call.players.size());
    Script::Sweep& sweep = script_.sweeps.emplace_back(Script::Sweep{add_roles(call, entry, steps), steps});
    const auto distance = [&](const Cell& cell) {
      const auto [from, to] =
          steps.steps.downwards ? std::pair(cell.dst, cell.src) : std::pair(cell.src, cell.dst);
      return to >= from ? to - from : to + size - from;
    };
    sweep.begins.resize(size + 1);
    std::vector<double> partners(size);
    for (const Cell& cell : *call.cells) {
      ++sweep.begins[distance(cell) + 1];
      const Id from = call.players[cell.src].host;
      const Id to = call.players[cell.dst].host;
      partners[cell.src] += from == to ? 0 : 1;
      reaches_.add_message(from, to);
    }
    for (Rank own = 0; own < size && !steps.sends_empty; ++own)
      reaches_.add_rank(call.players[own].host, partners[own], steps.steps.window);
    std::partial_sum(sweep.begins.begin(), sweep.begins.end(), sweep.begins.begin());
    require_memory(static_cast<double>(sizeof(Script::Sweep::Message) * call.cells->size()),
                   "simulating a call");
    sweep.messages.resize(call.cells->size());
    std::vector<std::size_t> next = sweep.begins;
    for (const Cell& cell : *call.cells)
      sweep.messages[next[distance(cell)]++] = {cell.src, static_cast<float>(cell.bytes)};
  }

  /// Between two ranks, sends and receives match in order.
  Script finish() {
    std::vector<Id> sends = script_.sends;
    std::ranges::stable_sort(sends, {}, [&](Id id) {
      return std::pair(script_.transfers[id].receiver, script_.transfers[id].sender);
    });
    std::ranges::sort(awaited_);
    script_.receives.resize(sends.size());
    for (std::size_t i = 0; i < sends.size(); ++i) script_.receives[awaited_[i][2]] = sends[i];
    script_.paths = std::move(paths_.links);
    script_.reaches = reaches_.finish();
    return std::move(script_);
  }

 private:
  /// Returns the first.
  Id add_roles(const ScriptedCall& call, const exchange::Listing& entry,
               const std::optional<LibrarySteps>& steps) {
    const auto first = static_cast<Id>(script_.roles.size());
    const auto size = static_cast<Rank>(call.players.size());
    std::vector<double> received(size, static_cast<double>(call.cells->block()) * size);
    for (const Cell& cell : call.cells->block() > 0 ? std::span<const Cell>() : *call.cells)
      received[cell.dst] += static_cast<double>(cell.bytes);
    std::unordered_map<Id, Rank> on_host;
    for (const Player& player : call.players) ++on_host[player.host];
    for (Rank own = 0; own < size; ++own) {
      Script::Role& role = script_.roles.emplace_back(Script::Role{call.players[own], first, size});
      role.faults_per_byte = received[own] > 0 ? role.faults / received[own] : 0;
      role.blocks = steps && steps->blocks;
      role.block = block_of(entry, call);
      if (!steps || !steps->sends_empty) continue;
      role.empty_messages = steps->steps;
      reaches_.add_rank(role.host, size - on_host[role.host], steps->steps.window);
      reaches_.add_hosts(role.host, static_cast<double>(on_host.size()));
    }
    return first;
  }

  void add_stages(Id own, const exchange::Schedule& schedule) {
    Script::Role& role = script_.roles[own];
    role.stages_begin = static_cast<Id>(script_.stages.size());
    double partners = 0;
    double window = 0;
    for (const exchange::Stage& stage : schedule.stages) {
      window = std::max(window, static_cast<double>(stage.sends.size()));
      Bytes copied = 0;
      for (const exchange::Copy& copy : stage.copies) copied += copy.bytes;
      const Id copy = copied > 0 ? add_transfer(own, own, copied) : no_id;
      for (const exchange::Wire& wire : stage.sends) {
        script_.sends.push_back(add_transfer(own, role.first + wire.peer, wire.bytes));
        const Id host = script_.roles[role.first + wire.peer].host;
        partners += host == role.host ? 0 : 1;
        reaches_.add_message(role.host, host);
      }
      for (const exchange::Wire& wire : stage.receives)
        awaited_.push_back({own, role.first + wire.peer, static_cast<Id>(awaited_.size())});
      script_.stages.push_back({stage.step, copy, static_cast<Id>(script_.sends.size()),
                                static_cast<Id>(awaited_.size()), stage.leaves_receives});
    }
    role.stages_end = static_cast<Id>(script_.stages.size());
    if (!role.empty_messages) reaches_.add_rank(role.host, partners, window);
  }

  Id add_transfer(Id sender, Id receiver, Bytes bytes) {
    script_.transfers.push_back({sender, receiver, static_cast<double>(bytes),
                                 paths_.between(script_.roles[sender].host, script_.roles[receiver].host)});
    return static_cast<Id>(script_.transfers.size() - 1);
  }

  Script script_;
  std::vector<std::array<Id, 3>> awaited_;  ///< the receiver, the sender, and the place in `Script::receives`
  Paths paths_;
  ReachCounter reaches_;
};

}  // namespace

bool is_worth_sweeping(double messages, double pairs, bool sends_empty) {
  return (sends_empty && pairs > 4e6) || (messages > 2e5 && messages > pairs / 8);
}

Script script_for(std::span<const ScriptedCall> calls, const exchange::Listing& exchange,
                  const Library& library, const Wiring& wiring) {
  double messages = 0;
  double pairs = 0;
  bool stepped = true;
  bool sends_empty = true;
  for (const ScriptedCall& call : calls) {
    const auto steps = swept_steps(exchange, library, call);
    stepped = stepped && steps;
    sends_empty = sends_empty && steps && steps->sends_empty;
    messages += static_cast<double>(call.cells->size());
    pairs += static_cast<double>(call.players.size() * call.players.size());
  }
  const bool sweeps = stepped && is_worth_sweeping(messages, pairs, sends_empty);
  ScriptWriter writer(wiring);
  for (const ScriptedCall& call : calls) {
    sweeps ? writer.add_sweep(call, exchange, swept_steps(exchange, library, call).value())
           : writer.add(call, exchange, library);
  }
  return writer.finish();
}

}  // namespace a2av::model
