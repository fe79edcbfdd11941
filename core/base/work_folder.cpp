#include "core/base/work_folder.hpp"

#include <unistd.h>

#include <chrono>
#include <csignal>
#include <filesystem>

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/machine.hpp"

namespace a2av {
namespace {

/// Equal for processes that can see each other's ids.
std::uint32_t system_number() {
  std::error_code ignored;
  const std::string ids = std::filesystem::read_symlink("/proc/self/ns/pid", ignored);
  return static_cast<std::uint32_t>(std::hash<std::string>{}(host_name() + ids));
}

bool is_leftover(const std::filesystem::path& path) {
  unsigned system = 0;
  int process = 0;
  int length = 0;
  if (std::sscanf(path.filename().c_str(), ".a2av-%8x-%9d-%n", &system, &process, &length) != 2 ||
      length == 0)
    return false;
  if (system == system_number()) return kill(process, 0) != 0 && errno == ESRCH;
  std::error_code error;
  const auto changed = std::filesystem::last_write_time(path, error);
  return !error && std::filesystem::file_time_type::clock::now() - changed > std::chrono::days(30);
}

std::vector<std::string> work_folders;

}  // namespace

std::string temporary_prefix() { return fmt::format(".a2av-{:08x}-{}-", system_number(), getpid()); }

void remove_leftovers(const std::string& folder) {
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error); !error && entry != end(entry);
       entry.increment(error)) {
    if (is_leftover(entry->path())) remove_folder(entry->path());
  }
}

WorkFolder::WorkFolder(const std::string& parent, std::string_view flag)
    : path_(fmt::format("{}/{}XXXXXX", absolute_path(parent), temporary_prefix())) {
  make_folder(parent);
  remove_leftovers(parent);
  if (mkdtemp(path_.data()) == nullptr)
    fail_errno(fmt::format("cannot write in {}{}{}", parent, flag.empty() ? "" : "; choose a ", flag));
  work_folders.push_back(path_);
}

WorkFolder::~WorkFolder() {
  remove_folder(path_);
  std::erase(work_folders, path_);
}

const std::vector<std::string>& WorkFolder::all() { return work_folders; }

void remove_folder(const std::string& path) {
  std::error_code ignored;
  std::filesystem::remove_all(path, ignored);
}

}  // namespace a2av
