#include "core/base/outputs.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <mutex>
#include <set>

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/work_folder.hpp"

namespace a2av {
namespace {

/// A draft becomes the output by being renamed to this. Anyone may then move its files into place.
constexpr const char* ready_name = "/.a2av-ready";
/// In a draft: the files that go without a successor, one to a line.
constexpr const char* obsolete_name = "/.a2av-obsolete";

/// A command may read a file before or after it checks its output, so both are kept.
struct KnownPaths {
  std::mutex mutex;
  std::set<std::string> inputs;
  std::set<std::string> outputs;
} known_paths;

void add_path(std::set<std::string>& own, const std::set<std::string>& others, const std::string& path) {
  if (!is_regular_file(path)) return;
  const std::string resolved = absolute_path(path);
  const std::lock_guard lock(known_paths.mutex);
  if (others.contains(resolved)) refuse_input(path);
  own.insert(resolved);
}

[[noreturn]] void refuse_foreign(const std::string& path) {
  fail("{} is not from a2av, so it is not replaced; move it, or choose another output", path);
}

/// A link that leads nowhere counts.
bool is_taken(const std::string& path) {
  struct stat status {};
  return lstat(path.c_str(), &status) == 0;
}

/// Relative to it. Another process may be moving them meanwhile.
std::vector<std::string> files_under(const std::string& folder) {
  std::vector<std::string> names;
  std::error_code error;
  for (std::filesystem::recursive_directory_iterator entry(folder, error); !error && entry != end(entry);
       entry.increment(error)) {
    if (is_regular_file(entry->path())) names.push_back(entry->path().lexically_relative(folder));
  }
  if (error && error != std::errc::no_such_file_or_directory)
    fail("cannot read {}: {}", folder, error.message());
  return names;
}

/// A folder may have come from a stranger, with links and names that lead elsewhere.
bool is_inside(const std::string& folder, const std::string& name) {
  const std::filesystem::path parent = absolute_path(parent_folder(folder + "/" + name));
  return (parent / "").string().starts_with((std::filesystem::path(absolute_path(folder)) / "").string());
}

void remove_empty_folders(const std::string& folder) {
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
    if (entry.is_directory(ignored) && !entry.is_symlink(ignored)) remove_empty_folders(entry.path());
  }
  rmdir(folder.c_str());
}

/// Removes the folders on the way to `name` that are empty.
void prune(const std::string& folder, std::filesystem::path name) {
  while (!(name = name.parent_path()).empty() && rmdir((folder / name).c_str()) == 0) continue;
}

}  // namespace

void refuse_input(const std::string& path) {
  fail("{} is an input, so it is not replaced; choose another output", path);
}

void note_input(const std::string& path) { add_path(known_paths.inputs, known_paths.outputs, path); }

void check_output(const std::string& path, bool force) {
  if (path.empty()) fail_usage("the output's name is empty");
  if (path == "-" || is_stream(path)) return;
  if (is_folder(path)) fail("{} is a folder; name a file", path);
  add_path(known_paths.outputs, known_paths.inputs, path);
  if (path_exists(path) && !force) fail("{} exists; choose another name, or add --force to replace it", path);
  remove_leftovers(parent_folder(path));
  check_writable(path);
}

void check_derived_output(const std::string& path, bool force, std::string_view mark) {
  if (is_regular_file(path) && !has_mark(path, mark)) refuse_foreign(path);
  check_output(path, force);
}

bool has_mark(const std::string& path, std::string_view mark) {
  if (!is_regular_file(path)) return false;
  std::string start(64 << 10, '\0');
  std::ifstream(path).read(start.data(), std::ssize(start));
  return start.find(mark) != std::string::npos;
}

void check_replacement(const std::string& folder, std::span<const std::string> names,
                       std::span<const std::string> earlier) {
  const std::set<std::string_view> ours(earlier.begin(), earlier.end());
  for (const std::string& name : names) {
    if (const std::string path = fmt::format("{}/{}", folder, name); is_taken(path) && !ours.contains(name))
      refuse_foreign(path);
  }
}

void replace_files(const std::string& folder, const std::string& draft,
                   std::span<const std::string> earlier) {
  finish_replacing(folder);
  const std::vector<std::string> names = files_under(draft);
  check_replacement(folder, names, earlier);
  for (const std::string& name : names) {
    if (!is_inside(folder, name)) fail("{0}/{1} leads out of {0}", folder, name);
    make_folder(parent_folder(fmt::format("{}/{}", folder, name)));
  }
  std::string obsolete;
  for (const std::string& name : earlier)
    obsolete += is_taken(fmt::format("{}/{}", draft, name)) ? "" : name + '\n';
  if (!obsolete.empty()) write_file(draft + obsolete_name, obsolete);
  if (std::rename(draft.c_str(), (folder + ready_name).c_str()) != 0) fail_errno("cannot write in " + folder);
  finish_replacing(folder);
}

void finish_replacing(const std::string& folder) {
  const std::string ready = folder + ready_name;
  std::error_code ignored;
  if (!is_directory(std::filesystem::symlink_status(ready, ignored))) return;
  const auto require = [&](int code) {
    if (code != 0 && errno != ENOENT)
      fail_errno(
          fmt::format("the newest files of {} are in {}, and cannot be moved into place", folder, ready));
  };
  std::ifstream obsolete(ready + obsolete_name);
  for (std::string name; std::getline(obsolete, name);) {
    if (!is_inside(folder, name)) continue;
    require(unlink(fmt::format("{}/{}", folder, name).c_str()));
    prune(folder, name);
  }
  obsolete.close();
  require(unlink((ready + obsolete_name).c_str()));
  for (const std::string& name : files_under(ready)) {
    const std::string target = fmt::format("{}/{}", folder, name);
    if (!is_inside(folder, name)) continue;
    make_folder(parent_folder(target));
    require(std::rename(fmt::format("{}/{}", ready, name).c_str(), target.c_str()));
  }
  // What is left is empty. A newer draft may take its place at any moment, so no file is removed.
  remove_empty_folders(ready);
}

FolderLock::FolderLock(const std::string& folder)
    : path_(folder + "/.a2av-lock"), made_folder_(!path_exists(folder)) {
  make_folder(folder);
  struct stat status {};
  // The last owner may have removed the file between our two steps.
  while (file_ < 0 || (fstat(file_, &status) == 0 && status.st_nlink == 0)) {
    if (file_ >= 0) close(file_);
    file_ = open(path_.c_str(), O_CREAT | O_RDWR | O_CLOEXEC, 0666);
    if (file_ < 0) fail_errno("cannot write in " + folder);
    // Unlike flock, this reaches other hosts on GPFS too. A file system without locks gives another error.
    if (lockf(file_, F_TLOCK, 0) != 0 && (errno == EAGAIN || errno == EACCES)) {
      close(file_);
      fail("another a2av is writing in {}; wait for it, or choose another folder", folder);
    }
  }
}

FolderLock::~FolderLock() {
  unlink(path_.c_str());
  close(file_);
  if (made_folder_) rmdir(parent_folder(path_).c_str());
}

bool has_files(const std::string& folder) {
  finish_replacing(folder);
  return is_folder(folder) && std::ranges::any_of(list_folder(folder), [](const std::string& path) {
           return !file_name(path).starts_with(".a2av-");
         });
}

}  // namespace a2av
