// A pair of hosts is as fast as its slower link. So each host meets two others, one direction at a time, and
// keeps its best rate. One that still looks slow then meets the fastest hosts, since its partners may have
// been the slow ones.

#include "replay/links/link_probes.hpp"

#include <algorithm>

#include "analysis/hosts/rates.hpp"
#include "core/base/clock.hpp"
#include "replay/world/world.hpp"

namespace a2av::replay {
namespace {

constexpr int first_bytes = 128 << 10;
constexpr int max_link_bytes = 16 << 20;
constexpr int max_node_bytes = 4 << 20;
/// Long enough that latency and a link's burst allowance do not show.
constexpr double enough_seconds = 0.02;
/// A pair that takes this long gains nothing from repeats, and would hold up the others.
constexpr double ample_seconds = 10 * enough_seconds;
constexpr int repeats = 3;
/// Below this share of the usual rate, a host gets further partners.
constexpr double doubtful_share = 0.85;
constexpr std::size_t further_partners = 3;

/// A sending host and a receiving one. They are the same for the ring within a node.
using Pairs = std::vector<std::pair<Id, Id>>;

std::vector<Pairs> link_rounds(Id hosts) {
  std::vector<Pairs> rounds(2);
  for (Id host = 0; host + 1 < hosts; ++host) rounds[host % 2].emplace_back(host, host + 1);
  if (hosts > 2) rounds.push_back({{0, 2}});
  if (hosts > 3) rounds.push_back({{hosts - 3, hosts - 1}});
  std::erase(rounds, Pairs());
  for (std::size_t round = 0, count = rounds.size(); round < count; ++round) {
    Pairs back;
    for (const auto& [from, to] : rounds[round]) back.emplace_back(to, from);
    rounds.push_back(std::move(back));
  }
  return rounds;
}

class Prober {
 public:
  Prober(std::span<const HostId> host_of_process, Streams streams, exchange::Memory& memory)
      : members_(number_of(std::ranges::max(host_of_process)) + 1),
        rates_(members_.size()),
        host_(number_of(host_of_process[number_of(own_process())])) {
    for (Id process = 0; process < host_of_process.size(); ++process)
      members_[number_of(host_of_process[process])].push_back(ProcessId{process});
    for (const auto& members : members_) {
      if (streams == Streams::equal) link_streams_ = std::min(link_streams_, members.size());
    }
    slot_ =
        static_cast<std::size_t>(std::ranges::find(members_[host_], own_process()) - members_[host_].begin());
    together([&] {
      const Bytes bytes =
          slot_ < std::size_t{max_link_streams} && members_.size() > 1 ? max_link_bytes : max_node_bytes;
      out_ = memory.allocate(bytes);
      in_ = memory.allocate(bytes);
    });
  }

  std::vector<HostRates> run() {
    Pairs all;
    Pairs rings;
    for (Id host = 0; host < members_.size(); ++host) {
      all.emplace_back(host, host);
      if (members_[host].size() > 1) rings.emplace_back(host, host);
    }
    for (int bytes = first_bytes; bytes <= max_node_bytes; bytes *= 2) {
      measure(all, bytes, 0);
      if (!rings.empty()) measure(rings, bytes);
    }
    const std::vector<Pairs> rounds = link_rounds(static_cast<Id>(members_.size()));
    int bytes = first_bytes;
    while (!rounds.empty() && bytes < max_link_bytes && !lasts_long_enough(rounds[0], bytes)) bytes *= 2;
    for (const Pairs& pairs : rounds) measure(pairs, bytes);
    for (std::size_t turn = 0; turn < further_partners; ++turn) {
      for (const bool sends : {true, false}) measure(doubtful_pairs(sends, turn), bytes);
    }
    return rates_;
  }

 private:
  /// Each host that is doubtful in that direction, with one of the best in the other. Every process has the
  /// same rates, and so finds the same pairs.
  [[nodiscard]] Pairs doubtful_pairs(bool sends, std::size_t turn) const {
    const auto own = sends ? &HostRates::sent : &HostRates::received;
    const auto theirs = sends ? &HostRates::received : &HostRates::sent;
    Group partners = whole_group(static_cast<Rank>(rates_.size()));
    std::ranges::stable_sort(partners, std::greater(),
                             [&](Id host) { return std::fmax(rates_[host].*theirs, 0); });
    // The upper quartile, since slow partners may have dragged the median down.
    const double usual = rates_[partners[partners.size() / 4]].*theirs;
    const auto doubtful = [&](Id host) { return rates_[host].*own < doubtful_share * usual; };
    std::erase_if(partners, doubtful);
    std::vector<Id> hosts;
    for (Id host = 0; host < rates_.size(); ++host) {
      // Two sound partners have shown that it is far slower. Each further one would take long.
      const auto shown = std::ranges::count_if(long_pairs_, [&](const std::pair<Id, Id>& pair) {
        return (sends ? pair.first : pair.second) == host &&
               rates_[sends ? pair.second : pair.first].*theirs >= doubtful_share * usual;
      });
      if (doubtful(host) && shown < 2) hosts.push_back(host);
    }
    Pairs pairs;
    const std::size_t count = std::min(hosts.size(), partners.size());
    for (std::size_t i = 0; i < count; ++i) {
      const Id host = hosts[(turn * count + i) % hosts.size()];
      const Id partner = partners[(turn + i) % partners.size()];
      pairs.push_back(sends ? std::pair(host, partner) : std::pair(partner, host));
    }
    return pairs;
  }

  [[nodiscard]] std::size_t streams(Id from, Id to) const {
    return from == to ? members_[from].size()
                      : std::min({members_[from].size(), members_[to].size(), link_streams_});
  }

  /// Per pair, until the last sender hears that its bytes have come. That needs only the sending host's
  /// clock. A rank sends to the one `shift` slots on.
  std::vector<double> time(const Pairs& pairs, int bytes, std::size_t shift = 1) {
    int target = MPI_PROC_NULL;
    int source = MPI_PROC_NULL;
    std::size_t own_pair = 0;
    for (std::size_t pair = 0; pair < pairs.size(); ++pair) {
      const auto [from, to] = pairs[pair];
      const std::size_t count = streams(from, to);
      if (slot_ >= count) continue;
      if (to == host_) source = static_cast<int>(members_[from][(slot_ + count - shift) % count]);
      if (from == host_) target = static_cast<int>(members_[to][(slot_ + shift) % count]);
      if (from == host_) own_pair = pair;
    }
    MPI_Barrier(MPI_COMM_WORLD);
    const std::int64_t began_ns = monotonic_ns();
    MPI_Sendrecv(out_.data.get(), bytes, MPI_BYTE, target, 3, in_.data.get(), bytes, MPI_BYTE, source, 3,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv(out_.data.get(), 0, MPI_BYTE, source, 4, in_.data.get(), 0, MPI_BYTE, target, 4,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    // Per pair, the first start negated and the last end. Senders that start apart would each look too fast.
    std::vector<std::int64_t> ends_ns(2 * pairs.size(), INT64_MIN);
    if (target != MPI_PROC_NULL) {
      ends_ns[2 * own_pair] = -began_ns;
      ends_ns[2 * own_pair + 1] = monotonic_ns();
    }
    MPI_Allreduce(MPI_IN_PLACE, ends_ns.data(), static_cast<int>(ends_ns.size()), MPI_INT64_T, MPI_MAX,
                  MPI_COMM_WORLD);
    std::vector<double> seconds;
    for (std::size_t i = 0; i < ends_ns.size(); i += 2)
      seconds.push_back(static_cast<double>(ends_ns[i] + ends_ns[i + 1]) / 1e9);
    return seconds;
  }

  /// Every time, since a new connection or an interruption makes one look long.
  bool lasts_long_enough(const Pairs& pairs, int bytes) {
    for (int repeat = 0; repeat < repeats; ++repeat) {
      const auto [shortest, longest] = std::ranges::minmax(time(pairs, bytes));
      if (shortest < enough_seconds && longest < ample_seconds) return false;
      if (longest >= ample_seconds && repeat > 0) break;
    }
    return true;
  }

  void measure(Pairs pairs, int bytes, std::size_t shift = 1) {
    const auto raise = [](double& best, double rate) { best = std::fmax(best, rate); };
    if (!pairs.empty()) time(pairs, 1, shift);  // makes the connections
    for (int repeat = 0; repeat < repeats && !pairs.empty(); ++repeat) {
      const std::vector<double> seconds = time(pairs, bytes, shift);
      Pairs again;
      for (std::size_t pair = 0; pair < pairs.size(); ++pair) {
        const auto [from, to] = pairs[pair];
        const double rate = static_cast<double>(streams(from, to)) * bytes / seconds[pair];
        raise(shift == 0   ? rates_[from].to_self
              : from == to ? rates_[from].on_node
                           : rates_[from].sent,
              rate);
        if (from != to) raise(rates_[to].received, rate);
        (seconds[pair] < ample_seconds ? again : long_pairs_).push_back(pairs[pair]);
      }
      pairs = std::move(again);
    }
  }

  std::vector<std::vector<ProcessId>> members_;
  std::vector<HostRates> rates_;
  Pairs long_pairs_;  ///< that took `ample_seconds`
  Id host_ = 0;
  std::size_t slot_ = 0;
  std::size_t link_streams_ = max_link_streams;
  exchange::Block out_;
  exchange::Block in_;
};

}  // namespace

std::vector<HostRates> probe_hosts(std::vector<HostId> host_of_process, Streams streams,
                                   exchange::Memory& memory) {
  broadcast(host_of_process);
  return Prober(host_of_process, streams, memory).run();
}

}  // namespace a2av::replay
