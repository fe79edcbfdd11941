#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace a2av {

std::string host_name();
std::string cpu_model(const std::string& cpuinfo = "/proc/cpuinfo");
/// What the batch system calls this job; empty outside one.
std::string job_id();
/// The logical CPUs that this process may run on.
std::vector<std::uint32_t> allowed_cpus();

/// Bytes that the processes of this job can still take on this host: free memory, within cgroup limits.
double available_memory();
/// What `ulimit -v` and `ulimit -d` leave this process alone. It may be infinite.
double own_memory_limit();
/// Refuses `what` before it takes more memory than there is. Small requests are not looked at.
void require_memory(double bytes, std::string_view what);

}  // namespace a2av
