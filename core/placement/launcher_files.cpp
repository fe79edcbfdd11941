#include "core/placement/launcher_files.hpp"

#include <algorithm>
#include <map>

#include "core/base/table.hpp"
#include "core/base/units.hpp"
#include "core/placement/launchers/host_list.hpp"

namespace a2av {
namespace {

std::string cray_file(const Placement& placement) {
  std::map<std::pair<HostId, Rank>, Rank> by_slot;
  for (Rank rank = 0; rank < placement.hosts.size(); ++rank)
    by_slot[{placement.hosts[rank], placement.slots[rank]}] = rank;
  std::string text;
  for (const auto& [place, rank] : by_slot)
    text += (text.empty() ? "" : place.second == 0 ? "\n" : ",") + std::to_string(rank);
  return text + "\n";
}

using HostRows = std::vector<std::pair<std::uint64_t, std::string_view>>;

/// An address such as 10.0.0.1 is a host.
bool is_rank_field(std::string_view field) {
  return looks_numeric(field) && std::ranges::count(field, '.') < 2;
}

/// Of a table with a column of ranks and one of hosts, whatever they are called. Empty for another text.
HostRows rows_of_two(std::string_view text, std::string_view name) {
  HostRows rows;
  for_each_line(text, name, [&](std::string_view line) {
    const auto fields = words(line.substr(0, line.find('#')), " \t,;\"");
    const auto ranks = std::ranges::count_if(fields, is_rank_field);
    if (fields.size() == 2 && ranks == 1) {
      const bool rank_leads = is_rank_field(fields[0]);
      rows.emplace_back(field_count(fields[rank_leads ? 0 : 1], ','), fields[rank_leads ? 1 : 0]);
    } else if (!fields.empty() && (!rows.empty() || (fields.size() > 2 && is_rank_field(fields[0])))) {
      fail("the row is not one rank and one host; in a wider table, call those two columns rank and host");
    }
  });
  return rows;
}

class PlacementReader {
 public:
  PlacementReader(Rank ranks, std::span<const Node> nodes)
      : placement_{{}, std::vector<HostId>(ranks, no_host), std::vector<std::uint64_t>(ranks)},
        packed_(packed_hosts(nodes, ranks)) {}

  void put(std::uint64_t rank, std::string_view host, std::uint64_t order) {
    if (rank >= placement_.hosts.size())
      fail("there is no rank {}: the trace has {}", rank, count_of(placement_.hosts.size(), "rank"));
    if (placement_.hosts[rank] != no_host) fail("rank {} is placed twice", rank);
    if (host.empty()) fail("rank {} has no host", rank);
    const auto [known, added] =
        hosts_.try_emplace(lowercase(host), static_cast<HostId>(placement_.names.size()));
    if (added) placement_.names.emplace_back(host);
    placement_.hosts[rank] = known->second;
    placement_.order[rank] = order;
    ++placed_;
  }

  /// "rank 3=host slot=1:0-2", where a socket may come before the cores.
  void read_rankfile_line(const std::string& line) {
    const auto parts = words(line, " =");
    if (parts.empty() || (placed_ == 0 && lowercase(parts[0]) != "rank")) return;
    if (parts.size() < 3 || lowercase(parts[0]) != "rank")
      fail("the line is not of the form: rank N=HOST slot=S");
    std::uint64_t order = 0;
    for (const std::string_view level :
         parts.size() > 4 ? split(parts[4], ':') : std::vector<std::string_view>()) {
      const std::string_view first = level.substr(0, level.find_first_not_of("0123456789"));
      order = order << 20 | (first.empty() ? 0 : parse_count(first));
    }
    put(parse_count(parts[1]), parts[2].substr(parts[2].find('@') + 1), order);
  }

  /// Ranks and ranges of them, in the order of the slots.
  void read_cray_line(const std::string& line) {
    for (const std::string_view item : host_list_items(line)) {
      for (const Rank rank : parse_ranges(item, max_ranks))
        put(rank, fmt::format("+n{}", number_of(packed_[std::min(placed_, packed_.size() - 1)])), placed_);
    }
  }

  /// Hosts in the order of the ranks. "host*4" stands for four of them.
  void read_slurm_line(const std::string& line) {
    for (const std::string_view item : host_list_items(line)) {
      const std::size_t star = item.find('*');
      const std::uint64_t times = star == std::string_view::npos ? 1 : parse_count(item.substr(star + 1));
      if (times == 0) fail("{} places no rank", excerpt(item));
      for (const std::string& host : expand_host_list(item.substr(0, star))) {
        for (std::uint64_t i = 0; i < times; ++i) put(placed_, host, 0);
      }
    }
  }

  NamedPlacement finish(std::string_view name) {
    if (placed_ < placement_.hosts.size()) {
      fail("{} places {} of the trace's {}; rank {} is missing", name, placed_,
           count_of(placement_.hosts.size(), "rank"),
           std::ranges::find(placement_.hosts, no_host) - placement_.hosts.begin());
    }
    return std::move(placement_);
  }

 private:
  NamedPlacement placement_;
  std::vector<HostId> packed_;
  std::map<std::string, HostId> hosts_;
  std::size_t placed_ = 0;
};

}  // namespace

std::vector<Node> usable_nodes(Launcher launcher, std::vector<Node> nodes, Rank ranks) {
  if (launcher != Launcher::cray) return nodes;
  const std::vector<HostId> packed = packed_hosts(nodes, ranks);
  nodes.resize(number_of(packed.back()) + 1);
  nodes.back().slots = static_cast<Rank>(std::ranges::count(packed, packed.back()));
  if (std::any_of(nodes.begin(), nodes.end() - 1,
                  [&](const Node& node) { return node.slots != nodes[0].slots; }) ||
      nodes.back().slots > nodes[0].slots)
    fail("--format cray needs the same number of slots on every node; use --format slurm");
  return nodes;
}

std::string launcher_file(Launcher launcher, const Placement& placement, std::span<const Node> nodes,
                          Rank cpus_per_rank) {
  if (launcher == Launcher::cray) return cray_file(placement);
  std::string text;
  for (Rank rank = 0; rank < placement.hosts.size(); ++rank) {
    const std::string& host = nodes[number_of(placement.hosts[rank])].name;
    const std::uint64_t first = std::uint64_t{placement.slots[rank]} * cpus_per_rank;
    text += launcher == Launcher::slurm
                ? host + "\n"
                : fmt::format("rank {}={} slot={}{}\n", rank, host, first,
                              cpus_per_rank == 1 ? "" : fmt::format("-{}", first + cpus_per_rank - 1));
  }
  return text;
}

std::string launch_lines(Launcher launcher, const std::string& path, Rank ranks, std::span<const Node> nodes,
                         Rank cpus_per_rank) {
  const std::string file = shell_line(std::vector{path});
  const std::string tasks =
      std::to_string(ranks) + (cpus_per_rank == 1 ? "" : fmt::format(" -c {}", cpus_per_rank));
  switch (launcher) {
    case Launcher::openmpi: {
      // Open MPI 5 misreads a path that has one of these.
      const bool is_plain = path.find_first_of("-:") == std::string::npos;
      return fmt::format(
          "  mpirun -np {0} -rf {1} PROGRAM                        # Open MPI 4\n"
          "  mpirun -np {0} --map-by rankfile:file={2} PROGRAM{3}     # Open MPI 5\n",
          ranks, file, is_plain ? file : "/dev/fd/7", is_plain ? "" : " 7<" + file);
    }
    case Launcher::slurm:
      return fmt::format("  SLURM_HOSTFILE={} srun -n {} --distribution=arbitrary PROGRAM\n", file, tasks);
    case Launcher::cray: break;
  }
  return fmt::format(
      "  MPICH_RANK_REORDER_METHOD=3 MPICH_RANK_REORDER_FILE={} srun -N {} -n {} --distribution=plane={} "
      "PROGRAM\n",
      file, nodes.size(), tasks, nodes[0].slots);
}

NamedPlacement parse_launcher_file(std::string_view text, std::string_view name, Rank ranks,
                                   std::span<const Node> nodes) {
  PlacementReader reader(ranks, nodes);
  bool is_rankfile = false;
  bool all_numbers = true;
  for (Lines lines(text); lines.next() && !is_rankfile;) {
    const std::string line = lowercase(setting_line(lines.line()));
    is_rankfile = line.starts_with("rank ") && line.find('=') != std::string::npos;
    all_numbers = all_numbers && line.find_first_not_of("0123456789,;- ") == std::string::npos;
  }
  const std::array columns{Column{{"rank", "mpirank", "worldrank"}},
                           Column{{"host", "hostname", "node", "nodename"}}};
  if (!is_rankfile && find_header(text, name, columns)) {
    read_table(text, name, columns, [&](const TableRow& row) { reader.put(row.count(0), row.text(1), 0); });
  } else if (const auto rows = is_rankfile || all_numbers ? HostRows() : rows_of_two(text, name);
             !rows.empty()) {
    for (const auto& [rank, host] : rows) reader.put(rank, host, 0);
  } else {
    const auto read = is_rankfile   ? &PlacementReader::read_rankfile_line
                      : all_numbers ? &PlacementReader::read_cray_line
                                    : &PlacementReader::read_slurm_line;
    for_each_line(text, name, [&](std::string_view line) { (reader.*read)(setting_line(line)); });
  }
  return reader.finish(name);
}

}  // namespace a2av
