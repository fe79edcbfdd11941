#include "core/trace/file/shipped.hpp"

#include <algorithm>
#include <set>

#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"

namespace a2av {
namespace {

constexpr const char* applications_folder = "share/a2av/patterns/applications";

struct ShippedFile {
  std::string name;
  Rank ranks = 0;
  std::string path;
};

/// Those that are called NAME-RANKS.a2av.
std::vector<ShippedFile> shipped_in(const char* folder) {
  std::vector<ShippedFile> files;
  if (!is_folder(installed_path(folder))) return files;
  for (const std::string& path : list_folder(installed_path(folder))) {
    const std::string name = file_name(path);
    const std::size_t dash = name.rfind('-');
    if (!name.ends_with(".a2av") || dash == std::string::npos) continue;
    if (const auto ranks = as_number(name.substr(dash + 1, name.rfind('.') - dash - 1)))
      files.push_back({name.substr(0, dash), static_cast<Rank>(*ranks), path});
  }
  std::ranges::stable_sort(files, {}, &ShippedFile::ranks);
  return files;
}

std::vector<ShippedFile> shipped_as(const std::string& name) {
  if (name.find_first_of("./") != std::string::npos || (path_exists(name) && !is_folder(name))) return {};
  for (const char* folder : {applications_folder, "share/a2av/patterns"}) {
    std::vector<ShippedFile> files = shipped_in(folder);
    std::erase_if(files, [&](const ShippedFile& file) {
      return file.name != lowercase(name) && file_name(file.path) != lowercase(name) + ".a2av";
    });
    if (!files.empty()) return files;
  }
  return {};
}

}  // namespace

bool is_shipped(const std::string& name) { return !shipped_as(name).empty(); }

std::string trace_file_for(const std::string& name, Rank ranks) {
  const std::vector<ShippedFile> files = shipped_as(name);
  std::vector<Rank> sizes;
  for (const ShippedFile& file : files) sizes.push_back(file.ranks);
  return files.empty() ? name : files[nearest_size(sizes, ranks)].path;
}

std::vector<std::string> trace_files_for(const std::string& name) {
  std::vector<std::string> paths;
  for (const ShippedFile& file : shipped_as(name)) paths.push_back(file.path);
  return paths.empty() ? std::vector{name} : paths;
}

std::string shipped_applications() {
  std::set<std::string> names;
  for (const ShippedFile& file : shipped_in(applications_folder)) names.insert(file.name);
  return join(std::vector(names.begin(), names.end()), ", ");
}

std::size_t nearest_size(std::span<const Rank> sizes, Rank ranks) {
  const auto distance = [&](Rank size) {
    return std::pair(static_cast<double>(std::max(size, ranks)) / std::min(size, ranks), size < ranks);
  };
  return static_cast<std::size_t>(std::ranges::min_element(sizes, {}, distance) - sizes.begin());
}

}  // namespace a2av
