#include "core/trace/join/launches.hpp"

#include <algorithm>
#include <set>

#include "core/base/files.hpp"
#include "core/base/parallel.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"

namespace a2av {

std::vector<std::string> find_rank_logs(const std::string& folder) {
  std::vector<std::string> paths;
  for (std::string& path : list_folder(folder)) {
    const std::string name = file_name(path);
    if (name.ends_with(rank_log::extension) && !name.starts_with('.')) {
      paths.push_back(std::move(path));
    } else if (name.starts_with(rank_log::host_prefix) && is_folder(path)) {
      std::ranges::move(find_rank_logs(path), std::back_inserter(paths));
    }
  }
  std::ranges::sort(paths);
  return paths;
}

std::vector<LaunchLogs> sort_into_launches(const std::vector<std::string>& paths) {
  LaunchLogs launch(paths.size());
  for (const std::string& path : paths) {
    const std::string name = file_name(path);
    const std::vector<std::string_view> parts = words(name, "-.");
    const double rank = parts.size() > 2 && parts[0] == "rank" ? as_number(parts[1]).value_or(-1) : -1;
    if (!(rank >= 0 && rank < static_cast<double>(paths.size())) ||
        !launch[static_cast<Rank>(rank)].path.empty())
      return sort_by_headers(paths);
    LogHeader& header = launch[static_cast<Rank>(rank)];
    header.path = path;
    header.rank = static_cast<Rank>(rank);
    header.ranks = static_cast<Rank>(paths.size());
  }
  const auto first = paths.empty() ? std::nullopt : read_log_header(launch[0].path);
  if (!first || first->rank != 0 || first->ranks != paths.size()) return sort_by_headers(paths);
  launch[0] = *first;
  return {std::move(launch)};
}

std::string date_of(const LogHeader& header) { return utc_date(header.wall_ns / 1'000'000'000); }

std::vector<LaunchLogs> sort_by_headers(const std::vector<std::string>& paths) {
  std::vector<LogHeader> headers(paths.size());
  in_parallel(paths.size(), [&](std::size_t index) {
    headers[index] = read_log_header(paths[index]).value_or(LogHeader());
  });
  std::erase_if(headers, [](const LogHeader& header) { return !header.was_read; });
  std::ranges::stable_sort(headers, {}, &LogHeader::wall_ns);

  // Where the launcher gives jobs no name, a rank that comes again starts the next one.
  struct Open {
    std::size_t launch = 0;
    std::set<Rank> ranks;
  };
  std::map<std::pair<std::string, Rank>, Open> open;
  std::vector<LaunchLogs> launches;
  for (LogHeader& header : headers) {
    Open& latest = open[{header.job, header.ranks}];
    if (latest.ranks.empty() || latest.ranks.contains(header.rank)) {
      latest = {launches.size(), {}};
      launches.emplace_back();
    }
    latest.ranks.insert(header.rank);
    launches[latest.launch].push_back(std::move(header));
  }
  for (LaunchLogs& launch : launches) std::ranges::sort(launch, {}, &LogHeader::rank);
  return launches;
}

std::string describe_launch(const LaunchLogs& launch) {
  const LogHeader& first = launch.front();
  return fmt::format("{} of {}, {}", count_of(first.ranks, "rank"), excerpt(shell_line(first.command)),
                     date_of(first));
}

}  // namespace a2av
