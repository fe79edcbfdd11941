#include "capture/log/settings.hpp"

#include <sched.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <climits>
#include <cstdio>

#include "core/base/secrets.hpp"
#include "core/preload/process.hpp"

namespace a2av::capture {
namespace {

using preload::variable;

std::vector<int> allowed_cpus() {
  std::vector<int> allowed;
  cpu_set_t cpus{};
  if (sched_getaffinity(0, sizeof cpus, &cpus) != 0) return allowed;
  for (std::size_t cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &cpus)) allowed.push_back(static_cast<int>(cpu));
  }
  return allowed;
}

std::int64_t interrupted_ns() {
  const std::vector<int> cpus = allowed_cpus();
  const std::string table = preload::contents_of("/proc/stat");
  long long ticks = 0;
  for (std::size_t at = 0; (at = table.find("\ncpu", at)) != std::string::npos; ++at) {
    int cpu = 0;
    long long hard = 0;
    long long soft = 0;
    const std::string line = table.substr(at + 1, 256);
    if (std::sscanf(line.c_str(), "cpu%d %*d %*d %*d %*d %*d %lld %lld", &cpu, &hard, &soft) == 3 &&
        std::ranges::binary_search(cpus, cpu))
      ticks += hard + soft;
  }
  return cpus.empty() ? 0 : ticks / std::ssize(cpus) * (1'000'000'000 / sysconf(_SC_CLK_TCK));
}

bool switched_on(const char* name) { return !variable(name).empty() && variable(name) != "0"; }

void read_number(const char* name, std::uint64_t& number, std::string& problem) {
  const std::string_view text = variable(name);
  if (text.empty()) return;
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error == std::errc{} && end == text.end()) {
    number = value;
  } else {
    problem = std::string(name) + " is ignored: '" + std::string(text) + "' is not a plain whole number";
  }
}

}  // namespace

Settings settings_from_environment() {
  Settings settings;
  settings.folder = variable("A2AV_OUTPUT").empty() ? "a2av-logs" : variable("A2AV_OUTPUT");
  // The log is opened again as it grows, and the application may change its directory meanwhile.
  std::array<char, PATH_MAX> directory{};
  if (settings.folder[0] != '/' && getcwd(directory.data(), directory.size()) != nullptr) {
    settings.folder = std::string(directory.data()) + "/" + settings.folder;
  }
  settings.sync_clocks = switched_on("A2AV_SYNC_CLOCKS");
  settings.collectives = switched_on("A2AV_COLLECTIVES");
  settings.start_paused = switched_on("A2AV_START_PAUSED");
  settings.probes = !switched_on("A2AV_NO_PROBES");
  settings.timeline = !switched_on("A2AV_NO_TIMELINE");
  settings.allow_shared_cores = switched_on("A2AV_ALLOW_SHARED_CORES");
  read_number("A2AV_FIRST_CALL", settings.first_call, settings.problem);
  read_number("A2AV_LAST_CALL", settings.last_call, settings.problem);
  read_number("A2AV_MAX_LOG_BYTES", settings.max_log_bytes, settings.problem);
  return settings;
}

ProcessInfo describe_process() {
  ProcessInfo process;
  utsname names{};
  uname(&names);
  process.host = names.nodename;
  process.clock = clock_identity(std::hash<std::string>{}(process.host));
  std::vector<std::string> words;
  const std::string line = preload::command_line_of("self");
  for (std::size_t at = 0; at < line.size(); at += words.back().size() + 1)
    words.emplace_back(line.c_str() + at);
  for (const std::string& word : shown_command(words)) process.command += word + '\0';
  process.job = variable("PMIX_NAMESPACE");
  process.cpus = allowed_cpus();
  return process;
}

CoreUse core_use() {
  CoreUse use{monotonic_ns(), clock_ns(CLOCK_PROCESS_CPUTIME_ID), {}, interrupted_ns()};
  const std::string figures = preload::contents_of("/proc/self/schedstat");
  long long ran = 0;
  long long queued = 0;
  if (std::sscanf(figures.c_str(), "%lld %lld", &ran, &queued) == 2 && ran > 0) use.queued_ns = queued;
  return use;
}

std::optional<std::int64_t> queued_between(const CoreUse& start, const CoreUse& now) {
  if (!now.queued_ns || !start.queued_ns) return std::nullopt;
  // The kernel's thread for a network's packets is no other program.
  const std::int64_t queued = std::max<std::int64_t>(
      0, *now.queued_ns - *start.queued_ns - (now.interrupted_ns - start.interrupted_ns));
  const auto cpus = std::ssize(allowed_cpus());
  if (cpus == 0) return queued;
  // A wait for the process's own threads is part of the application.
  const std::int64_t left_to_others =
      cpus * (now.now_ns - start.now_ns) - (now.running_ns - start.running_ns);
  return std::max<std::int64_t>(0, std::min(queued, left_to_others));
}

}  // namespace a2av::capture
