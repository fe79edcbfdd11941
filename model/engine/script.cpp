#include "model/engine/script.hpp"

#include <algorithm>
#include <bit>

#include "core/base/machine.hpp"
#include "model/engine/queues.hpp"

namespace a2av::model {
namespace {

using exchange::Method;

/// In the script, in the engine, and on the way there.
constexpr double bytes_per_transfer = 160;

/// None for an exchange with a schedule of its own.
std::optional<LibrarySteps> library_steps(const exchange::Listing& entry, Library library,
                                          const ScriptedCall& call) {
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
  return steps_of(library, form, call.inter, static_cast<Rank>(call.players.size()));
}

/// Per position, the lowest one on its host.
std::vector<Rank> leaders_of(std::span<const Player> players) {
  std::unordered_map<Id, Rank> of_host;
  std::vector<Rank> leaders;
  for (const Player& player : players)
    leaders.push_back(of_host.try_emplace(player.host, static_cast<Rank>(leaders.size())).first->second);
  return leaders;
}

class ScriptWriter {
 public:
  explicit ScriptWriter(const Wiring& wiring) : script_{&wiring}, paths_(wiring) {}

  void add(const ScriptedCall& call, const exchange::Listing& entry, const Library& library) {
    const auto size = static_cast<Rank>(call.players.size());
    const double hops = entry.method == Method::forwarding ? std::bit_width(size) : 1;
    require_memory(bytes_per_transfer * hops * static_cast<double>(call.cells.size()), "simulating a call");
    const std::optional<LibrarySteps> steps = library_steps(entry, library, call);
    const std::vector<Rank> leaders = leaders_of(call.players);

    std::vector<exchange::Call> parts(size);
    std::vector<std::vector<Cell>> relayed(size);
    for (const Cell& cell : call.cells) {
      parts[cell.src].sends.push_back({cell.dst, cell.bytes});
      parts[cell.dst].receives.push_back({cell.src, cell.bytes});
      if (entry.route == nullptr || cell.src == cell.dst) continue;
      for (const exchange::Hop hop : entry.route({cell.src, size, leaders}, cell.src, cell.dst)) {
        if (hop.to != cell.dst) relayed[hop.to].push_back(cell);
      }
    }

    const auto first = static_cast<Id>(script_.roles.size());
    for (const Player& player : call.players) script_.roles.push_back({player, first, size});
    for (Rank own = 0; own < size; ++own) {
      const exchange::Members members{own, size, leaders};
      add_stages(first + own, steps ? stepped_schedule(members, parts[own], steps->steps)
                              : entry.route == nullptr
                                  ? entry.schedule(members, parts[own])
                                  : forwarding_schedule(*entry.route, members, parts[own], relayed[own]));
      Script::Role& role = script_.roles[first + own];
      if (steps && steps->sends_empty) role.empty_messages = steps->steps;
      double received = 0;
      for (const exchange::Message& message : parts[own].receives)
        received += static_cast<double>(message.bytes);
      role.faults_per_byte = received > 0 ? role.faults / received : 0;
    }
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
    return std::move(script_);
  }

 private:
  void add_stages(Id own, const exchange::Schedule& schedule) {
    Script::Role& role = script_.roles[own];
    role.stages_begin = static_cast<Id>(script_.stages.size());
    for (const exchange::Stage& stage : schedule.stages) {
      Bytes copied = 0;
      for (const exchange::Copy& copy : stage.copies) copied += copy.bytes;
      const Id copy = copied > 0 ? add_transfer(own, own, copied) : no_id;
      for (const exchange::Wire& wire : stage.sends)
        script_.sends.push_back(add_transfer(own, role.first + wire.peer, wire.bytes));
      for (const exchange::Wire& wire : stage.receives)
        awaited_.push_back({own, role.first + wire.peer, static_cast<Id>(awaited_.size())});
      script_.stages.push_back({stage.step, copy, static_cast<Id>(script_.sends.size()),
                                static_cast<Id>(awaited_.size()), stage.leaves_receives});
    }
    role.stages_end = static_cast<Id>(script_.stages.size());
  }

  Id add_transfer(Id sender, Id receiver, Bytes bytes) {
    script_.transfers.push_back({sender, receiver, static_cast<double>(bytes),
                                 paths_.between(script_.roles[sender].host, script_.roles[receiver].host)});
    return static_cast<Id>(script_.transfers.size() - 1);
  }

  Script script_;
  std::vector<std::array<Id, 3>> awaited_;  ///< the receiver, the sender, and the place in `Script::receives`
  Paths paths_;
};

}  // namespace

Script script_for(std::span<const ScriptedCall> calls, const exchange::Listing& exchange,
                  const Library& library, const Wiring& wiring) {
  ScriptWriter writer(wiring);
  for (const ScriptedCall& call : calls) writer.add(call, exchange, library);
  return writer.finish();
}

}  // namespace a2av::model
