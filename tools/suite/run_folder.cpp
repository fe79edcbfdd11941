#include "tools/suite/run_folder.hpp"

#include <algorithm>
#include <utility>

#include "core/base/files.hpp"
#include "core/base/secrets.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "core/base/work_folder.hpp"
#include "core/result_format/result_folder.hpp"
#include "tools/launch/command_line.hpp"

namespace a2av::suite {
namespace {

constexpr const char* successor_name = "/.next";
constexpr std::string_view report_mark = "<title>a2av report</title>";

std::vector<std::string> folders_in(const std::string& folder) {
  std::vector<std::string> folders = is_folder(folder) ? list_folder(folder) : std::vector<std::string>();
  std::erase_if(folders,
                [](const std::string& path) { return !is_folder(path) || !as_number(file_name(path)); });
  return folders;
}

/// Relative to the folder.
std::vector<std::string> suite_files_in(const std::string& folder) {
  std::vector<std::string> names{std::string(record_file)};
  if (has_mark(fmt::format("{}/{}", folder, report_file), report_mark)) names.emplace_back(report_file);
  std::vector<std::string> results = folders_in(folder + "/links");
  const Record record = read_record(folder);
  for (const Member& member : record.manifest.members) {
    for (const std::string& entry : folders_in(folder + "/" + member.name))
      std::ranges::copy(folders_in(entry), std::back_inserter(results));
  }
  for (const std::string& result : results) {
    for (const std::string& name : result_files_in(result))
      names.push_back(fmt::format("{}/{}", result.substr(folder.size() + 1), name));
  }
  return names;
}

std::string for_ranks(std::string line, Rank ranks) {
  for (const std::string_view mark : {"'{ranks}'", "{ranks}"}) {
    for (std::size_t at = 0; (at = line.find(mark)) != std::string::npos;)
      line.replace(at, mark.size(), std::to_string(ranks));
  }
  return launch::without_hosts(line);
}

bool same_launcher(const Record& earlier, const std::string& line) {
  return std::ranges::all_of(earlier.manifest.requirements.ranks, [&](Rank ranks) {
    return for_ranks(earlier.launcher, ranks) == for_ranks(line, ranks);
  });
}

std::string without_last_slashes(std::string path) {
  while (path.size() > 1 && path.ends_with('/')) path.pop_back();
  if (path.empty()) fail_usage("the output's name is empty");
  return path;
}

}  // namespace

RunFolder::RunFolder(const Kit& kit, const RunOptions& options, const Requirements& requirements)
    : record{kit.manifest, shell_line(shown_launch_line(options.launcher))},
      output_(without_last_slashes(options.output)),
      lock_(output_),
      path_(output_) {
  record.manifest.requirements = requirements;
  check_manifest(record.manifest);
  const bool has_results = is_suite_results(output_);
  if (!has_results && !is_unused(output_) && !options.force)
    fail("{} exists; choose another folder, or add --force to write the results beside its files", output_);
  check_derived_output(fmt::format("{}/{}", output_, report_file), true, report_mark);
  if (!has_results) return;
  const std::string successor = output_ + successor_name;
  starts_again_ = options.force;
  if (starts_again_ ||
      (is_suite_results(successor) && same_launcher(read_record(successor), record.launcher)))
    path_ = successor;
  if (!starts_again_) go_on_with(read_record(path_));
}

void RunFolder::go_on_with(const Record& earlier) {
  if (earlier.manifest.members != record.manifest.members)
    refuse(fmt::format("another suite, {} version {}", excerpt(earlier.manifest.name),
                       earlier.manifest.version));
  if (!same_launcher(earlier, record.launcher) && read_suite_results(path_, earlier).any_launch() != nullptr)
    refuse("another launch line, " + printable(earlier.launcher));
  Requirements& all = record.manifest.requirements;
  for (const Rank ranks : earlier.manifest.requirements.ranks) {
    if (std::ranges::count(all.ranks, ranks) == 0) all.ranks.push_back(ranks);
  }
  std::ranges::sort(all.ranks);
  all.launches = std::max(all.launches, earlier.manifest.requirements.launches);
  record.traffic = earlier.traffic;
  record.uncounted = earlier.uncounted;
}

void RunFolder::refuse(std::string_view difference) const {
  throw OtherResults(fmt::format(
      "{} has results of {}; choose another folder, or add --force to replace them", output_, difference));
}

SuiteResults RunFolder::earlier() const {
  return read_suite_results(starts_again_ ? path_ + "/.none" : path_, record);
}

void RunFolder::require_same_mpi(const Result& launch, const LinkCheck& check) const {
  if (const std::string difference = mpi_difference(launch, check); !difference.empty()) refuse(difference);
}

void RunFolder::save_record() {
  if (std::exchange(starts_again_, false)) remove_folder(path_);
  make_folder(path_);
  write_file(fmt::format("{}/{}", path_, record_file), encode_record(record));
}

void RunFolder::add_result(const std::string& draft, const std::string& name) {
  save_record();
  std::vector<std::string> earlier = result_files_in(path_ + "/" + name);
  for (std::string& file : earlier) file = fmt::format("{}/{}", name, file);
  replace_files(path_, draft, earlier);
}

void RunFolder::complete() {
  if (path_ == output_) return;
  replace_files(output_, path_, suite_files_in(output_));
  path_ = output_;
}

}  // namespace a2av::suite
