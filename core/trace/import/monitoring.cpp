// What Open MPI's monitoring components write, a file for each rank. A line such as
//   C  0  1  188 bytes  30 msgs sent
// has a kind of traffic, the sender, the receiver and the sums of the whole run, in world ranks.

#include <algorithm>
#include <set>

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "core/trace/builder.hpp"
#include "core/trace/import/formats.hpp"

namespace a2av {
namespace {

constexpr std::string_view first_heading = "# POINT TO POINT";

class Monitored {
 public:
  explicit Monitored(MonitoredTraffic traffic) : traffic_(traffic) {}

  void read(const std::string& path) {
    std::optional<Rank> own;
    std::size_t headings = 0;
    const auto read_line = [&](std::string_view line) {
      const auto fields = words(line);
      if (line.starts_with(first_heading) && ++headings > 1)
        fail("this is the output of several ranks, whose lines may be mixed up. {}", recording_advice);
      if (fields.empty() || line.starts_with('#')) return;
      if (fields[0] == "D") return read_communicator(line);
      const bool is_pair = fields[0].size() == 1;
      if (fields.size() < (is_pair ? 8 : 7) || fields[is_pair ? 4 : 3] != "bytes")
        fail("this is not a line of Open MPI's monitoring output, or it is cut off");
      const Rank rank = checked_rank(parse_count(fields[1]));
      if (own.value_or(rank) != rank) fail("this line is of rank {}, and those above of rank {}", rank, *own);
      own = rank;
      if (is_pair) add(fields[0][0], {rank, checked_rank(parse_count(fields[2])), parse_count(fields[3])});
    };
    for_each_line(read_text(path), path, read_line, [&] {
      if (!own) fail("the file ends before its first numbers");
    });
    if (!seen_.insert(*own).second)
      fail("{} is a second file of rank {}; name the files of one run", path, *own);
    ranks_ = std::max(ranks_, *own + 1);
  }

  Trace finish() {
    Group missing;
    std::ranges::set_difference(whole_group(ranks_), seen_, std::back_inserter(missing));
    if (!missing.empty())
      fail("the job had {}, and there is no file of rank {}", count_of(ranks_, "rank"),
           format_ranges(missing, 8));
    if (bytes_of(cells_) == 0) fail("the files count no such traffic; choose another --traffic");
    Trace trace = trace_of_matrices(ranks_, {std::move(cells_)});
    trace.provenance["source"] = "Open MPI monitoring of " + count_of(ranks_, "rank");
    trace.notes = {"the one call is the sum of the whole run; `a2av derive --scale-bytes` makes it smaller"};
    // Persistent requests, with which MPI_Alltoallv may send, count as the application's.
    if (traffic_ == MonitoredTraffic::point_to_point)
      trace.notes.emplace_back("Open MPI may count the messages inside some collectives among these");
    if (traffic_ == MonitoredTraffic::collectives)
      trace.notes.emplace_back(
          "it adds up all collectives, not only all-to-all calls, and leaves out bytes to self");
    return trace;
  }

 private:
  static constexpr std::string_view recording_advice =
      "Run with --mca pml_monitoring_enable_output 3 --mca pml_monitoring_filename FOLDER/run";

  void read_communicator(std::string_view line) {
    const std::size_t list = line.rfind("procs:");
    if (list != std::string_view::npos && line.find("MPI_COMM_WORLD") < list)
      ranks_ = std::max(ranks_, checked_rank_count(words(line.substr(list + 6), " \t,").size()));
  }

  /// E is the application's messages, I those inside collectives, C the collectives as the application called
  /// them, and S and R one-sided traffic.
  void add(char kind, Cell cell) {
    ranks_ = std::max(ranks_, cell.dst + 1);
    if (traffic_ == MonitoredTraffic::collectives
            ? kind == 'C'
            : kind == 'E' || (kind == 'I' && traffic_ == MonitoredTraffic::all))
      cells_.push_back(cell);
  }

  MonitoredTraffic traffic_;
  Rank ranks_ = 0;
  std::set<Rank> seen_;
  std::vector<Cell> cells_;
};

}  // namespace

bool is_monitoring_output(const std::string& path) {
  return read_file(path, 256).find(first_heading) != std::string::npos;
}

Trace read_monitoring_output(std::span<const std::string> paths, const ImportOptions& options) {
  Monitored monitored(options.traffic.value_or(MonitoredTraffic::collectives));
  for (const std::string& path : paths) monitored.read(path);
  return monitored.finish();
}

}  // namespace a2av
