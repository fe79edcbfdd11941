#include "preload/roll_call.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>

#include "base/clock.hpp"
#include "preload/process.hpp"

namespace a2av::preload {
namespace {

/// Rank 0 gives up long before. This is for the others, should it be stopped.
constexpr double longest_roll_call_s = 600;
/// What each rank's new file may cost a parallel file system, all in one folder.
constexpr double file_creation_s = 1e-3;

double seconds_since(std::int64_t start_ns) { return static_cast<double>(monotonic_ns() - start_ns) / 1e9; }

/// Ever more rarely, since thousands of ranks may be asking one server.
void pause_polling(std::int64_t start_ns) {
  usleep(static_cast<useconds_t>(1e6 * std::clamp(seconds_since(start_ns) / 4, 0.001, 0.5)));
}

bool create_empty(const std::string& path) {
  const int file = open(path.c_str(), O_CREAT | O_WRONLY | O_CLOEXEC, 0666);
  return file >= 0 && close(file) == 0;
}

}  // namespace

RollCall::RollCall(const std::string& shared_folder, const std::string& launch, int rank, int ranks,
                   double patience_s)
    : folder_(shared_folder + "/.roll-call-" + std::to_string(std::hash<std::string>{}(launch))),
      rank_(rank) {
  create_folders(folder_);
  const std::string mark = path_of(std::to_string(rank));
  if (create_empty(mark)) {
    if (rank == 0) count_marks(ranks, patience_s);
    if (rank != 0) await_verdict(patience_s + ranks * file_creation_s);
  }
  unlink(mark.c_str());
  unlink(path_of("open").c_str());
  all_present_ = has("all");
}

RollCall::~RollCall() {
  if (rank_ == 0) unlink(path_of("all").c_str());
  rmdir(folder_.c_str());  // only if it is empty
}

void RollCall::count_marks(int ranks, double patience_s) {
  if (!create_empty(path_of("open"))) return;
  std::vector<bool> present(static_cast<std::size_t>(ranks));
  int count = 0;
  const std::int64_t start_ns = monotonic_ns();
  for (std::int64_t last_came_ns = start_ns;; pause_polling(start_ns)) {
    DIR* folder = opendir(folder_.c_str());
    if (folder == nullptr) return;
    while (const dirent* entry = readdir(folder)) {
      const int rank =
          std::isdigit(static_cast<unsigned char>(entry->d_name[0])) != 0 ? std::atoi(entry->d_name) : ranks;
      if (rank >= ranks || present[rank]) continue;
      present[rank] = true;
      ++count;
      last_came_ns = monotonic_ns();
    }
    closedir(folder);
    if (count == ranks || seconds_since(last_came_ns) > patience_s) break;
  }
  if (count == ranks) std::rename(path_of("open").c_str(), path_of("all").c_str());
  for (int rank = 0; rank < ranks; ++rank) {
    if (!present[rank]) absent_.push_back(rank);
  }
}

void RollCall::await_verdict(double patience_s) const {
  const std::int64_t start_ns = monotonic_ns();
  for (bool was_open = false; !has("all"); pause_polling(start_ns)) {
    const bool is_open = has("open");
    if (seconds_since(start_ns) > (is_open ? longest_roll_call_s : patience_s) || (was_open && !is_open))
      return;
    was_open = is_open;
  }
}

bool RollCall::has(const char* name) const {
  // Opening the folder makes an NFS client drop what it remembers of names that were not there.
  const int folder = open(folder_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder < 0) return false;
  const bool found = faccessat(folder, name, F_OK, 0) == 0;
  close(folder);
  return found;
}

}  // namespace a2av::preload
