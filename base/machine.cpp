#include "base/machine.hpp"

#include <sched.h>
#include <sys/utsname.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <optional>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/units.hpp"

namespace a2av {
namespace {

/// What follows `key` on the first line that starts with it.
std::string system_value(const std::string& path, std::string_view key) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (!line.starts_with(key)) continue;
    return line.substr(std::min(line.size(), line.find_first_not_of(" \t:", key.size())));
  }
  return {};
}

/// Batch systems set the limit on an ancestor of the process's own cgroup, so every level counts.
/// Page cache is left out of the use, because the kernel reclaims it.
double cgroup_room(const std::string& root, std::string group, std::string_view limit_file,
                   std::string_view used_key) {
  double room = INFINITY;
  for (;; group.erase(group.rfind('/'))) {
    const std::string folder = root + group + "/";
    if (const auto limit = as_number(system_value(folder + std::string(limit_file), ""))) {
      room = std::min(room, *limit - as_number(system_value(folder + "memory.stat", used_key)).value_or(0));
    }
    if (group.find('/') == std::string::npos) return room;
  }
}

}  // namespace

std::string host_name() {
  utsname names{};
  uname(&names);
  return names.nodename;
}

std::string cpu_model() { return system_value("/proc/cpuinfo", "model name"); }

std::string job_id() {
  // Slurm, PBS, LSF, Flux and Grid Engine.
  for (const char* name : {"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", "FLUX_JOB_ID", "JOB_ID"}) {
    if (const char* id = std::getenv(name); id != nullptr) return id;
  }
  return {};
}

std::vector<std::uint32_t> allowed_cpus() {
  cpu_set_t set{};
  std::vector<std::uint32_t> cpus;
  if (sched_getaffinity(0, sizeof set, &set) != 0) return cpus;
  for (std::uint32_t cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &set)) cpus.push_back(cpu);
  }
  return cpus;
}

double available_memory() {
  const std::string free = system_value("/proc/meminfo", "MemAvailable");
  double room = as_number(free.substr(0, free.find(' '))).value_or(INFINITY) * 1024;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const auto fields = split(line, ':');
    if (fields.size() != 3) continue;
    const std::string group(fields[2]);
    if (fields[1].empty()) room = std::min(room, cgroup_room("/sys/fs/cgroup", group, "memory.max", "anon "));
    if (fields[1] == "memory") {
      room =
          std::min(room, cgroup_room("/sys/fs/cgroup/memory", group, "memory.limit_in_bytes", "total_rss "));
    }
  }
  return room;
}

void require_memory(double bytes, std::string_view what) {
  if (bytes < 64e6) return;
  const double room = available_memory();
  if (bytes > room) {
    fail("{} needs {} of memory, and {} is available", what, format_bytes(bytes), format_bytes(room));
  }
}

}  // namespace a2av
