#pragma once

#include <string>
#include <string_view>
#include <vector>

// Temporary files and folders are named after the process that owns them. So what a killed one has left can
// be told from what is in use.

namespace a2av {

/// ".a2av-SYSTEM-PID-"
std::string temporary_prefix();
/// Removes the temporaries of processes that have ended. Those of other hosts go after 30 days.
void remove_leftovers(const std::string& folder);

/// A new temporary folder, which is removed with all in it.
class WorkFolder {
 public:
  /// `flag` is the one by which the user chooses another `parent`, if there is one.
  explicit WorkFolder(const std::string& parent, std::string_view flag = "");
  WorkFolder(const WorkFolder&) = delete;
  WorkFolder& operator=(const WorkFolder&) = delete;
  ~WorkFolder();

  /// Absolute.
  [[nodiscard]] const std::string& path() const { return path_; }

  /// The paths of all that this process has.
  static const std::vector<std::string>& all();

 private:
  std::string path_;
};

/// Removes a folder and all in it, if it is there. It is only for work folders, and what is inside them.
void remove_folder(const std::string& path);

}  // namespace a2av
