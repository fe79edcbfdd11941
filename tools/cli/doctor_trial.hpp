#pragma once

#include <string>
#include <vector>

namespace a2av::cli {

struct Check {
  std::string name;
  bool ok = false;
  std::string detail;
  std::string remedy{};
};

/// Tries a launcher three times: with a shell, with a small replay, and with a capture of that replay.
/// It works in a new folder inside `folder`, and removes that. Each launch may take `limit_s`.
std::vector<Check> try_launcher(const std::vector<std::string>& launcher, const std::string& folder,
                                double limit_s);

}  // namespace a2av::cli
