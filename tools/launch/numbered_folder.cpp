#include "tools/launch/numbered_folder.hpp"

#include <algorithm>

#include "core/base/files.hpp"
#include "core/base/outputs.hpp"
#include "core/base/secrets.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "core/base/work_folder.hpp"
#include "core/result_format/result_folder.hpp"
#include "core/trace/file/shipped.hpp"
#include "tools/launch/command_line.hpp"
#include "tools/launch/queue.hpp"

namespace a2av::launch {
namespace {

/// It says what the launches have in common.
constexpr std::string_view terms_file = "launches.txt";
constexpr std::string_view terms_mark = "Launches of a2av replay";

constexpr std::string_view launcher_term = "launch line: ";

std::string launcher_line(std::span<const std::string> launcher) {
  return fmt::format("{}{}", launcher_term,
                     printable(without_hosts(shell_line(shown_launch_line(launcher)))));
}

std::string terms_of(const LaunchesOptions& options) {
  return fmt::format("{}\ntrace: {}\nits other traffic: {}\nflags: {}\n{}\n", terms_mark,
                     format_identity(options.trace_identity), format_identity(options.rest_identity),
                     printable(shell_line(options.flags)), launcher_line(options.launcher));
}

/// Relative to the folder.
std::vector<std::string> launch_files_in(const std::string& folder) {
  std::vector<std::string> names;
  if (is_launches_folder(folder)) names.emplace_back(terms_file);
  for (const std::string& path : list_folder(folder)) {
    if (!is_folder(path) || !as_number(file_name(path))) continue;
    for (const std::string& name : result_files_in(path))
      names.push_back(fmt::format("{}/{}", file_name(path), name));
  }
  return names;
}

class Launcher {
 public:
  explicit Launcher(const LaunchesOptions& options) : options_(options), lock_(options.folder) {
    const std::string& folder = options.folder;
    if (is_result_folder(folder)) fail("{} is the result of one launch; choose another folder", folder);
    check_replacement(folder, std::array{std::string(terms_file)}, launch_files_in(folder));
    replaces_ = options.force && !launch_files_in(folder).empty();
    if (options.force || is_unused(folder)) return;
    if (!is_launches_folder(folder))
      fail("{} exists; choose another folder, or add --force to replace the launches in it", folder);

    const std::string earlier = read_text(fmt::format("{}/{}", folder, terms_file));
    const std::string terms = terms_of(options);
    for (const std::string_view stored : words(earlier, "\r\n")) {
      // Earlier releases stored the launch line whole.
      const std::string line = stored.starts_with(launcher_term)
                                   ? launcher_line(shell_words(stored.substr(launcher_term.size())))
                                   : std::string(stored);
      if (terms.find(fmt::format("{}\n", line)) == std::string::npos)
        refuse(fmt::format("other terms ({})", printable(line)));
    }
    for (std::uint64_t number = 1; is_result_folder(path_of(number)); ++number)
      made_.push_back(read_result(path_of(number)));
    if (!made_.empty() && !same_rest(made_[0].rest_identity, options.rest_identity) &&
        made_[0].trace_identity == options.trace_identity)
      refuse("another capture, whose other traffic differs");
    if (!made_.empty()) note(fmt::format("{} has {} already", folder, count_of(made_.size(), "launch")));
  }

  std::vector<Result> run() {
    const WorkFolder successor(options_.folder);
    const auto keep = [&](Result result, const std::string& draft, const std::string& name) {
      if (const std::string difference = made_.empty() ? "" : mpi_difference(made_[0], result);
          !difference.empty())
        refuse(difference);
      if (!made_.empty() && !same_cases(made_[0], result)) refuse("other ranks or calls");
      write_file(fmt::format("{}/{}", draft, terms_file), terms_of(options_));
      replace_files(replaces_ ? successor.path() : options_.folder, draft,
                    std::array{std::string(terms_file)});
      made_.emplace_back(std::move(result)).folder = options_.folder + "/" + name;
    };
    Series series{file_name(options_.trace),
                  {options_.launcher, own_environment()},
                  numbers_between(made_.size() + 1, options_.launches),
                  [&](std::uint64_t number) { return arguments_of(number); },
                  keep};
    queue_.make({&series, 1}, options_.folder);
    if (!series.failure.empty()) fail("launch {}: {}", made_.size() + 1, series.failure);
    if (replaces_ && !series.missing.empty()) return {};
    if (replaces_) replace_files(options_.folder, successor.path(), launch_files_in(options_.folder));
    return std::move(made_);
  }

 private:
  [[nodiscard]] std::vector<std::string> arguments_of(std::uint64_t number) const {
    std::vector<std::string> flags = options_.flags;
    flags.insert(flags.begin(), is_shipped(options_.trace) ? options_.trace : absolute_path(options_.trace));
    if (options_.own_seeds) flags.insert(flags.end(), {"--seed", std::to_string(number)});
    if (std::ranges::count(flags, "--label") == 0)
      flags.push_back("--label=" + file_name(absolute_path(options_.folder)));
    return flags;
  }

  [[noreturn]] void refuse(std::string_view difference) const {
    fail("{} has launches of {}; choose another folder, or add --force to replace them", options_.folder,
         difference);
  }

  [[nodiscard]] std::string path_of(std::uint64_t number) const {
    return fmt::format("{}/{}", options_.folder, number);
  }

  const LaunchesOptions& options_;
  Queue queue_{options_.limit, static_cast<double>(options_.launches) + 1};
  FolderLock lock_;
  bool replaces_ = false;
  std::vector<Result> made_;
};

}  // namespace

std::vector<Result> make_launches(const LaunchesOptions& options) { return Launcher(options).run(); }

bool is_launches_folder(const std::string& folder) {
  finish_replacing(folder);
  return has_mark(fmt::format("{}/{}", folder, terms_file), terms_mark);
}

}  // namespace a2av::launch
