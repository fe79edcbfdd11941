// Puts collective_profiler's files together. Each kind comes from a run of its own, so they are matched by
// lead rank and call number, never by job.

#include <algorithm>
#include <set>

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/machine.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "core/trace/builder.hpp"
#include "core/trace/import/formats.hpp"
#include "core/trace/import/profiler_files.hpp"

namespace a2av {
namespace {

using namespace profiler;

/// The digits that follow `key` in a file's name.
std::optional<std::uint32_t> number_after(const std::string& path, std::string_view key) {
  const std::string name = file_name(path);
  const std::size_t at = name.rfind(key);
  if (at == std::string::npos) return std::nullopt;
  const std::string rest = name.substr(at + key.size());
  const auto number = as_number(rest.substr(0, rest.find_first_not_of("0123456789")));
  return number && *number < UINT32_MAX ? std::optional(static_cast<std::uint32_t>(*number)) : std::nullopt;
}

struct File {
  std::string path;
  Rank lead = 0;
};

std::vector<File> files_of(const std::string& path, std::string_view prefix) {
  std::vector<File> files;
  for (const std::string& each : is_folder(path) ? list_folder(path) : std::vector{path}) {
    const auto lead = number_after(each, "rank");
    const bool text = each.ends_with(".md") || each.ends_with(".txt");
    if (lead && text && file_name(each).starts_with(prefix)) files.push_back({each, checked_rank(*lead)});
  }
  return files;
}

class Assembly {
 public:
  Assembly(const std::string& path, const ImportOptions& options)
      : path_(path), options_(options), builder_(trace_) {}

  Trace run() {
    read_matrices();
    if (calls_.empty())
      fail(
          "the counters in {} are empty: the application made no MPI_Alltoallv, or did not reach "
          "MPI_Finalize",
          path_);
    read_members();
    make_calls();
    read_sites();
    read_timings();
    trace_.provenance["source"] = "collective_profiler " + file_name(path_);
    trace_.notes.assign(notes_.begin(), notes_.end());
    return std::move(trace_);
  }

 private:
  /// A call's number, then its lead rank. Sorting by that restores the order of the calls.
  using Key = std::pair<std::uint32_t, Rank>;
  struct Found {
    Id matrix = 0;
    Id location = no_id;
    Id call = 0;
  };

  /// The files beside the counters are named after the collective.
  [[nodiscard]] std::string own_prefix(std::string_view kind) const {
    return fmt::format("alltoall{}_{}", std::ranges::any_of(matrices_, &Counts::of_alltoall) ? "" : "v",
                       kind);
  }

  void add_matrix(Counts counts, const File& file) {
    require_memory(200 * static_cast<double>(counts.calls.size()), file.path);
    for (const std::uint32_t call : counts.calls) {
      if (!calls_.try_emplace({call, file.lead}, Found{static_cast<Id>(matrices_.size())}).second) {
        fail("{}: call {} of rank {} is there twice; keep the counters of only one run in the folder",
             file.path, call, file.lead);
      }
    }
    matrices_.push_back(std::move(counts));
  }

  /// Receive counts check the send counts, or stand in where those are missing.
  void add_received(Counts counts, const File& file) {
    counts.cells = transposed(std::move(counts.cells));
    std::set<Id> sent;
    std::erase_if(counts.calls, [&](std::uint32_t call) {
      const auto known = calls_.find({call, file.lead});
      if (known != calls_.end()) sent.insert(known->second.matrix);
      return known != calls_.end();
    });
    if (std::ranges::any_of(sent, [&](Id matrix) { return matrices_[matrix].cells != counts.cells; })) {
      notes_.insert(fmt::format(
          "the receive counts of lead rank {} do not match its send counts, which are used", file.lead));
    }
    if (counts.calls.empty()) return;
    notes_.insert("some calls have receive counts only, which are used for them");
    add_matrix(std::move(counts), file);
  }

  void read_matrices() {
    for (const File& file : files_of(path_, "send-counters")) {
      for (Counts& counts : read_counters(file.path)) add_matrix(std::move(counts), file);
    }
    for (const File& file : files_of(path_, "counts.rank")) {
      const auto call = number_after(file.path, "call");
      if (!call || calls_.contains({*call, file.lead})) continue;
      auto [sent, received] = read_call_counts(file.path);
      sent.calls = received.calls = CallNumbers(1, *call);
      add_matrix(std::move(sent), file);
      if (received.ranks != 0) add_received(std::move(received), file);
    }
    for (const File& file : files_of(path_, "recv-counters")) {
      for (Counts& counts : read_counters(file.path)) add_received(std::move(counts), file);
    }
  }

  void read_members() {
    for (const File& file : files_of(path_, own_prefix("locations"))) {
      for (RankLocation& location : read_locations(file.path)) {
        if (std::set(location.ranks.begin(), location.ranks.end()).size() != location.ranks.size())
          fail("{} lists a rank twice", file.path);
        for (const std::uint32_t call : location.calls) {
          const auto known = calls_.find({call, file.lead});
          if (known == calls_.end() || matrices_[known->second.matrix].ranks != location.ranks.size())
            continue;
          known->second.location = static_cast<Id>(locations_.size());
        }
        for (const Rank rank : location.ranks) trace_.ranks = std::max(trace_.ranks, rank + 1);
        locations_.push_back(std::move(location));
      }
    }
  }

  /// Without a locations file: blocks of neighbouring ranks, unless the leads are too close together for
  /// that.
  Group assume_members(Rank lead, Rank size) {
    const std::set<Rank>& leads = leads_of_size_[size];
    const bool interleaved =
        leads.size() > 1 && *leads.rbegin() - *leads.begin() + 1 == leads.size() && size > 1;
    Group ranks;
    for (std::uint64_t i = 0; i < size; ++i)
      ranks.push_back(checked_rank(lead + i * (interleaved ? leads.size() : 1)));
    const auto located = std::ranges::find_if(locations_, [&](const RankLocation& each) {
      return each.ranks.size() == size && each.ranks[0] == lead;
    });
    if (located != locations_.end()) ranks = located->ranks;
    notes_.insert(
        fmt::format("no locations file gives the members of rank {}'s communicator of {}; assumed ranks {}",
                    lead, size, format_ranges(ranks, 8)));
    return ranks;
  }

  void make_calls() {
    for (const auto& [key, found] : calls_) leads_of_size_[matrices_[found.matrix].ranks].insert(key.second);
    std::map<std::pair<Id, Id>, Id> patterns;
    for (auto& [key, found] : calls_) {
      const auto [entry, added] = patterns.try_emplace({found.matrix, found.location});
      if (added) {
        const Counts& counts = matrices_[found.matrix];
        const Group ranks = found.location == no_id ? assume_members(key.second, counts.ranks)
                                                    : locations_[found.location].ranks;
        trace_.ranks = std::max({trace_.ranks, std::ranges::max(ranks) + 1, options_.ranks.value_or(0)});
        entry->second = builder_.pattern(builder_.group(ranks), counts.cells);
      }
      found.call = static_cast<Id>(trace_.calls.size());
      Call& call = builder_.call(entry->second);
      if (matrices_[found.matrix].of_alltoall) call.form.collective = Collective::alltoall;
    }
    std::map<std::string, Id> hosts;
    for (const RankLocation& location : locations_) {
      for (std::size_t i = 0; i < std::min(location.ranks.size(), location.hosts.size()); ++i) {
        const HostId host{interned(hosts, location.hosts[i], trace_.hosts, location.hosts[i])};
        trace_.processes.resize(trace_.ranks);
        trace_.processes[location.ranks[i]].host = host;
      }
    }
  }

  void read_sites() {
    for (const File& file : files_of(path_, own_prefix("backtrace"))) {
      const Backtrace backtrace = read_backtrace(file.path, file.lead);
      if (backtrace.site.empty()) continue;
      const auto site =
          static_cast<Id>(std::ranges::find(trace_.sites, backtrace.site) - trace_.sites.begin());
      if (site == trace_.sites.size()) trace_.sites.push_back(backtrace.site);
      for (const auto& [lead, calls] : backtrace.calls) {
        for (const std::uint32_t call : calls) {
          if (const auto known = calls_.find({call, lead}); known != calls_.end())
            trace_.calls[known->second.call].site = site;
        }
      }
    }
  }

  /// Per call of the trace; empty where the files lack it or hold only part of it.
  std::vector<std::vector<std::int64_t>> times_from(std::string_view prefix, std::string_view what) {
    std::vector<std::vector<std::int64_t>> times(trace_.calls.size());
    for (const File& file : files_of(path_, prefix)) {
      for (auto& [call, values] : read_times(file.path)) {
        const auto known = calls_.find({call, file.lead});
        if (known == calls_.end() || values.size() != matrices_[known->second.matrix].ranks) continue;
        if (!times[known->second.call].empty())
          notes_.insert(fmt::format("there are {} of several runs, and the last by name are used", what));
        times[known->second.call] = std::move(values);
      }
    }
    const auto missing = static_cast<std::size_t>(
        std::ranges::count_if(times, [](const auto& values) { return values.empty(); }));
    if (missing > 0 && missing < times.size())
      notes_.insert(fmt::format("{} of the {} calls have no {}", missing, times.size(), what));
    return times;
  }

  void read_timings() {
    const auto durations = times_from(own_prefix("execution_times"), "execution times");
    const auto in_barrier = times_from(own_prefix("late_arrival_times"), "late-arrival times");
    Timings& timings = trace_.timings;
    for (Id call = 0; call < trace_.calls.size(); ++call) {
      const CallTiming timing{timings.spans.size(), !durations[call].empty(), !in_barrier[call].empty()};
      timings.calls.push_back(timing.any() ? timing : CallTiming());
      // The rank that spent longest in the added barrier came first.
      const std::int64_t longest = timing.arrivals ? std::ranges::max(in_barrier[call]) : 0;
      for (std::size_t i = 0; i < std::max(durations[call].size(), in_barrier[call].size()); ++i) {
        const std::int64_t enter_ns = timing.arrivals ? longest - in_barrier[call][i] : 0;
        timings.spans.push_back({enter_ns, enter_ns + (timing.durations ? durations[call][i] : 0)});
      }
    }
    if (timings.spans.empty()) timings = {};
    if (trace_.timed())
      notes_.insert("the times are durations from separate runs, not timestamps, so transfer is unknown");
  }

  const std::string& path_;
  const ImportOptions& options_;
  Trace trace_;
  TraceBuilder builder_;
  std::vector<Counts> matrices_;
  std::vector<RankLocation> locations_;
  std::map<Key, Found> calls_;
  std::map<Rank, std::set<Rank>> leads_of_size_;
  std::set<std::string> notes_;
};

}  // namespace

bool is_collective_profiler(const std::string& path) {
  return std::ranges::any_of(std::array{"send-counters", "recv-counters", "counts.rank"},
                             [&](const char* prefix) { return !files_of(path, prefix).empty(); });
}

Trace read_collective_profiler(const std::string& path, const ImportOptions& options) {
  return Assembly(path, options).run();
}

}  // namespace a2av
