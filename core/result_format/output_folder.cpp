#include "core/result_format/output_folder.hpp"

#include <algorithm>
#include <ctime>

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/machine.hpp"
#include "core/base/outputs.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "core/base/work_folder.hpp"
#include "core/result_format/result_folder.hpp"

namespace a2av {
namespace {

/// Under results/, and no other replay can take it.
std::string claim_new_folder(const std::string& name) {
  std::string date = utc_date(std::time(nullptr)).substr(0, 19);
  std::erase_if(date, [](char c) { return c == '-' || c == ':'; });
  std::ranges::replace(date, ' ', '-');
  const std::string base = fmt::format("results/{}-{}", name.substr(0, name.rfind('.')), date);
  std::string folder = base;
  for (int attempt = 2; !make_new_folder(folder); ++attempt) folder = fmt::format("{}-{}", base, attempt);
  return folder;
}

}  // namespace

void check_output_folder(const OutputOptions& options) {
  if (!options.folder.empty()) check_result_folder(options.folder, options.force);
}

void open_output_folder(const OutputOptions& options, const std::string& name, Context& result) {
  result.folder = options.folder.empty() ? claim_new_folder(name) : options.folder;
  result.label = options.label.empty() ? default_label(result.folder) : options.label;
  result.command = options.command;
  result.date = utc_date(std::time(nullptr));
  result.job = job_id();
  make_folder(result.folder);
  check_writable(result.folder + "/run.json");
}

void save_result(const std::string& folder, bool publish,
                 const std::function<void(const std::string&)>& write) {
  const WorkFolder draft(folder);
  write(draft.path());
  if (publish) replace_files(folder, draft.path(), result_files_in(folder));
}

std::string default_label(const std::string& folder) {
  const std::vector<std::string_view> parts = words(folder, "/");
  const std::string_view parent = parts.size() < 2 ? "." : parts[parts.size() - 2];
  if (parent == "." || parent == ".." || parent == "results" || parts.back().starts_with('.'))
    return file_name(folder);
  return fmt::format("{}/{}", parent, parts.back());
}

}  // namespace a2av
