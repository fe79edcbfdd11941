#pragma once

#include <span>
#include <string>
#include <string_view>

// One rule serves every command: a2av replaces only a file that the user named, or one that it wrote itself.
// It never replaces an input. And the old output goes only once the new one is complete.

namespace a2av {

/// Notes a file that this process, or a command that it runs, may read. Fails if it is to be replaced.
void note_input(const std::string& path);
[[noreturn]] void refuse_input(const std::string& path);

/// Fails now if `write_file` would fail later, or would replace an input, or any file without `force`.
void check_output(const std::string& path, bool force);
/// The same for a name that a2av chose. Its own files have `mark` near their start.
void check_derived_output(const std::string& path, bool force, std::string_view mark);
/// Whether it is a file with `mark` near its start, as one that a2av wrote.
bool has_mark(const std::string& path, std::string_view mark);

/// Fails if one of `names` is in the folder, and is not among `earlier`, which a2av wrote.
void check_replacement(const std::string& folder, std::span<const std::string> names,
                       std::span<const std::string> earlier);
/// Moves the files under `draft` into `folder`, and removes the `earlier` ones, all as one step. `draft` is a
/// folder inside `folder`. Names are relative to `folder`, and its other files stay as they are.
void replace_files(const std::string& folder, const std::string& draft, std::span<const std::string> earlier);
/// Completes such a step, if a kill has interrupted it. Call it before reading from the folder.
void finish_replacing(const std::string& folder);

/// Keeps other commands out of a folder, on any host, until this one ends in any way. A folder that
/// it has made goes again if it stays empty.
class FolderLock {
 public:
  explicit FolderLock(const std::string& folder);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

 private:
  std::string path_;
  bool made_folder_;
  int file_ = -1;
};

/// Whether it holds anything but a2av's temporary files.
bool has_files(const std::string& folder);

}  // namespace a2av
