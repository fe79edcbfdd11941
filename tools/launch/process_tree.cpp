#include "tools/launch/process_tree.hpp"

#include <cstdlib>

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "tools/launch/command_line.hpp"

namespace a2av::launch {

std::vector<RunningProcess> running_processes() {
  std::vector<RunningProcess> processes;
  for (const std::string& folder : is_folder("/proc") ? list_folder("/proc") : std::vector<std::string>()) {
    const pid_t id = std::atoi(file_name(folder).c_str());
    std::string stat;
    try {
      if (id > 0) stat = read_file(folder + "/stat");
    } catch (const Error&) {
      continue;  // it has just ended
    }
    // "id (name) state parent group session ...", and the name may hold anything.
    const std::size_t open = stat.find('(');
    const std::size_t close = stat.rfind(')');
    const auto fields = words(std::string_view(stat).substr(close + 1));
    if (fields.size() < 4 || fields[0] == "Z") continue;
    processes.push_back({id, std::atoi(fields[1].data()), std::atoi(fields[3].data()),
                         stat.substr(open + 1, close - open - 1)});
  }
  return processes;
}

std::vector<pid_t> launchers_under(pid_t root, const std::vector<RunningProcess>& processes) {
  std::vector<pid_t> found;
  for (const RunningProcess& process : processes) {
    if (process.id == root && is_launcher(process.name)) return {root};
    if (process.parent != root) continue;
    const std::vector<pid_t> below = launchers_under(process.id, processes);
    found.insert(found.end(), below.begin(), below.end());
  }
  return found;
}

}  // namespace a2av::launch
