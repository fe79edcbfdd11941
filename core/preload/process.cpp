#include "core/preload/process.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>

namespace a2av::preload {

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::string contents_of(const std::string& path) {
  std::string bytes(16384, '\0');
  std::FILE* file = std::fopen(path.c_str(), "re");
  if (file == nullptr) return {};
  bytes.resize(std::fread(bytes.data(), 1, bytes.size(), file));
  std::fclose(file);
  return bytes;
}

std::string command_line_of(const std::string& process) {
  return contents_of("/proc/" + process + "/cmdline");
}

void create_folders(const std::string& folder) {
  if (mkdir(folder.c_str(), 0777) == 0 || errno != ENOENT) return;
  for (std::size_t end = 0; end != std::string::npos;) {
    end = folder.find('/', end + 1);
    mkdir(folder.substr(0, end).c_str(), 0777);
  }
}

}  // namespace a2av::preload
