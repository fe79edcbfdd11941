#include "preload/process.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

namespace a2av::preload {

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::string command_line_of(const std::string& process) {
  std::string words(16384, '\0');
  std::FILE* file = std::fopen(("/proc/" + process + "/cmdline").c_str(), "re");
  if (file == nullptr) return {};
  words.resize(std::fread(words.data(), 1, words.size(), file));
  std::fclose(file);
  return words;
}

void create_folders(const std::string& folder) {
  if (access(folder.c_str(), F_OK) == 0) return;
  for (std::size_t end = 0; end != std::string::npos;) {
    end = folder.find('/', end + 1);
    mkdir(folder.substr(0, end).c_str(), 0777);
  }
}

}  // namespace a2av::preload
