#include "core/base/machine.hpp"

#include <sched.h>
#include <sys/resource.h>
#include <sys/utsname.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <fstream>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"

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

std::string cpu_model(const std::string& cpuinfo) {
  if (std::string name = system_value(cpuinfo, "model name"); !name.empty()) return name;
  // Arm's kernel has only numbers.
  const std::string maker = system_value(cpuinfo, "CPU implementer");
  const std::string part = system_value(cpuinfo, "CPU part");
  constexpr auto known =
      std::to_array<std::array<std::string_view, 3>>({{"0x41", "0xd0c", "Arm Neoverse N1"},
                                                      {"0x41", "0xd40", "Arm Neoverse V1"},
                                                      {"0x41", "0xd49", "Arm Neoverse N2"},
                                                      {"0x41", "0xd4f", "Arm Neoverse V2"},
                                                      {"0x43", "0x0af", "Cavium ThunderX2"},
                                                      {"0x46", "0x001", "Fujitsu A64FX"}});
  for (const auto& [its_maker, its_part, name] : known) {
    if (maker == its_maker && part == its_part) return std::string(name);
  }
  return maker.empty() ? "" : fmt::format("Arm, implementer {}, part {}", maker, part);
}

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

double own_memory_limit() {
  double room = INFINITY;
  for (const auto& [resource, used] : {std::pair(RLIMIT_AS, "VmSize"), std::pair(RLIMIT_DATA, "VmData")}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) continue;
    const std::string text = system_value("/proc/self/status", used);
    room = std::min(room, static_cast<double>(limit.rlim_cur) -
                              as_number(text.substr(0, text.find(' '))).value_or(0) * 1024);
  }
  return std::max(room, 0.0);
}

void require_memory(double bytes, std::string_view what) {
  if (bytes < 64e6) return;
  if (const double own = own_memory_limit(); bytes > own)
    fail("{} needs {} of memory, and `ulimit` leaves this process {}", what, format_bytes(bytes),
         format_bytes(own));
  const double room = available_memory();
  if (bytes > room) {
    fail("{} needs {} of memory, and {} is available", what, format_bytes(bytes), format_bytes(room));
  }
}

}  // namespace a2av
