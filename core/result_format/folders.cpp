// Folders of results.

#include <algorithm>
#include <cstdio>

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/outputs.hpp"
#include "core/base/units.hpp"
#include "core/result_format/result_folder.hpp"

namespace a2av {
namespace {

/// Deep enough for a folder of dated suite runs, and it ends a loop of links.
constexpr int max_depth = 6;

constexpr std::string_view unfinished_file = "/unfinished.txt";
constexpr std::string_view unfinished_mark = "a2av began to measure into this folder, and has not finished.";

bool is_unfinished(const std::string& folder) {
  return has_mark(folder + std::string(unfinished_file), unfinished_mark);
}

void add_folders_under(const std::string& path, int depth, bool (*wanted)(const std::string&),
                       std::vector<std::string>& found) {
  if (wanted(path)) return found.push_back(path);
  if (depth == max_depth || is_result_folder(path)) return;
  for (const std::string& entry : list_folder(path)) {
    if (is_folder(entry) && !file_name(entry).starts_with('.'))
      add_folders_under(entry, depth + 1, wanted, found);
  }
}

}  // namespace

void mark_unfinished(const std::string& folder) {
  if (folder.empty() || (path_exists(folder) && !is_folder(folder)) || has_files(folder)) return;
  make_folder(folder);
  write_file(folder + std::string(unfinished_file), fmt::format("{}\n", unfinished_mark));
}

void mark_finished(const std::string& folder) {
  if (is_unfinished(folder)) std::remove((folder + std::string(unfinished_file)).c_str());
}

bool is_unused(const std::string& folder) {
  if (!is_unfinished(folder)) return !has_files(folder);
  return std::ranges::count_if(list_folder(folder), [](const std::string& path) {
           return !file_name(path).starts_with(".a2av");
         }) == 1;
}

bool same_cases(const Result& a, const Result& b) {
  return same_trace(a, b) && method_difference(a, b).empty() && a.source.pages == b.source.pages &&
         a.ranks == b.ranks && a.conditions == b.conditions && a.mode == b.mode && a.memory == b.memory &&
         a.timed.index() == b.timed.index() && a.patterns.size() == b.patterns.size() &&
         a.sweep.points == b.sweep.points &&
         (!a.model() || !a.whole_run || !b.whole_run ||
          a.whole_run->compute_ratio == b.whole_run->compute_ratio) &&
         std::ranges::equal(a.cases, b.cases, [&](const Case& x, const Case& y) {
           // The model gives one platform the same times again.
           return x.pattern == y.pattern && a.patterns[x.pattern].point == b.patterns[y.pattern].point &&
                  x.condition == y.condition && x.form == y.form &&
                  (!a.model() || x.time.value == y.time.value);
         });
}

std::vector<std::string> find_results(const std::string& path) {
  std::vector<std::string> found;
  add_folders_under(path, 0, is_result_folder, found);
  if (found.empty()) fail("{} is not a result, and holds none: there is no run.json", path);
  return found;
}

std::vector<std::string> find_abandoned(const std::string& path) {
  const auto is_abandoned = [](const std::string& folder) {
    return !is_result_folder(folder) &&
           (!has_files(folder) || is_unfinished(folder) || has_mark(folder + "/samples.csv", "case,round,"));
  };
  std::vector<std::string> found;
  add_folders_under(path, 0, is_abandoned, found);
  return found;
}

}  // namespace a2av
