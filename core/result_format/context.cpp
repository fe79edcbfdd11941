#include "core/result_format/context.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.hpp"
#include "core/base/units.hpp"

namespace a2av {

std::vector<Rank> ranks_by_host(std::span<const std::string> hosts, std::span<const Process> processes) {
  std::vector<Rank> ranks(hosts.size());
  for (const Process& process : processes) {
    if (process.host != no_host) ++ranks[number_of(process.host)];
  }
  return ranks;
}

std::string mpi_difference(const Context& earlier, const Context& later) {
  if (earlier.mpi != later.mpi) return "another MPI library, " + excerpt(earlier.mpi);
  std::vector<std::pair<std::string, std::string>> changed;
  const auto listed = [](const Context& context) {
    return decltype(changed)(context.tuning.begin(), context.tuning.end());
  };
  std::ranges::set_symmetric_difference(listed(earlier), listed(later), std::back_inserter(changed));
  if (changed.empty()) return {};
  const std::string& name = changed[0].first;
  const auto value = [&](const Context& context) {
    return context.tuning.contains(name) ? excerpt(context.tuning.at(name)) : "unset";
  };
  return fmt::format("other MPI settings: {} was {}, and now is {}", printable(name), value(earlier),
                     value(later));
}

std::vector<double> open_mpi_version(std::string_view mpi) {
  constexpr std::string_view open_mpi = "Open MPI v";
  if (!mpi.starts_with(open_mpi)) return {};
  std::vector<double> version;
  for (const std::string_view part : words(mpi.substr(open_mpi.size()), ".,abr "))
    version.push_back(as_number(part).value_or(0));
  version.resize(3);
  return version;
}

std::string empty_message_handling(std::string_view mpi) {
  if (mpi.starts_with("MPICH")) return "skipped";
  const std::vector<double> version = open_mpi_version(mpi);
  if (version.empty()) return "unknown";
  return version < std::vector<double>{4, 1, 6}   ? "sent"
         : version < std::vector<double>{5, 0, 3} ? "pairwise"
                                                  : "skipped";
}

}  // namespace a2av
