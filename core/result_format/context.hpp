#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/base/quantile.hpp"
#include "core/trace/device.hpp"
#include "core/trace/trace.hpp"

namespace a2av {

/// What a host delivered to a plain stream of large messages, in bytes per second.
struct HostRates {
  double on_node = unknown;
  double sent = unknown;
  double received = unknown;
  double to_self = unknown;  ///< all its ranks together, each to itself

  /// In the slower direction.
  [[nodiscard]] double link() const { return std::fmin(sent, received); }
};

/// Where, when and on what something ran.
struct Context {
  std::string label;
  std::string command;
  std::string date;
  std::string job;     ///< the batch system's id
  std::string folder;  ///< that it was read from
  bool complete = false;
  Rank ranks = 0;
  std::string mpi;
  std::string collectives;  ///< the library's component that took MPI_Alltoallv, if it can be told
  std::string transport;    ///< likewise, the one that carried the messages
  std::map<std::string, std::string> tuning;
  std::string cpu;
  MemoryKind memory = MemoryKind::host;  ///< of the buffers
  std::string gpu;                       ///< process 0's, if they were on one
  std::vector<std::string> hosts;
  std::vector<Process> processes;
  std::vector<HostRates> rates;  ///< per host, if they were probed
  bool oversubscribed = false;
  double elapsed_s = unknown;  ///< in the replay, without the launch's start-up
  std::vector<std::string> warnings;

  /// The MPI library's name and version.
  [[nodiscard]] std::string library() const { return mpi.substr(0, mpi.find(',')); }
};

/// What `--links` finds: the rates, and no times.
struct LinkCheck : Context {};

std::vector<Rank> ranks_by_host(std::span<const std::string> hosts, std::span<const Process> processes);
inline std::vector<Rank> ranks_by_host(const Context& context) {
  return ranks_by_host(context.hosts, context.processes);
}

/// How a later launch's MPI library or settings are not the earlier one's, in a few words. Empty if they are.
std::string mpi_difference(const Context& earlier, const Context& later);

/// Three numbers; none for another library.
std::vector<double> open_mpi_version(std::string_view mpi);
/// "sent", "skipped" or "unknown": what that library's MPI_Alltoallv does with an empty message. With
/// "pairwise", only that algorithm sends it.
std::string empty_message_handling(std::string_view mpi);

}  // namespace a2av
