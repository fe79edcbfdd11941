#include "cli/launch_environment.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace a2av::cli {
namespace {

/// The value that follows one of `flags` in the command, or null.
std::string* value_after(std::vector<std::string>& command, std::initializer_list<std::string_view> flags) {
  const auto flag = std::ranges::find_first_of(command, flags);
  return flag == command.end() || flag + 1 == command.end() ? nullptr : &flag[1];
}

std::string* value_in(Environment& environment, const std::string& name) {
  const auto found = environment.find(name);
  return found == environment.end() ? nullptr : &found->second;
}

void append(std::string& list, char separator, const std::string& more) {
  list += (list.empty() ? "" : std::string(1, separator)) + more;
}

void add_preload(Launch& launch, const std::string& library) {
  const auto in_front_of = [&](std::string_view others) {
    return others.empty() ? library : library + ":" + std::string(others);
  };
  launch.environment["LD_PRELOAD"] = in_front_of(launch.environment["LD_PRELOAD"]);
  // A preload that the command sets for itself would replace ours.
  constexpr std::string_view assignment = "LD_PRELOAD=";
  for (std::size_t i = 1; i < launch.command.size(); ++i) {
    std::string& word = launch.command[i];
    const std::string& before = launch.command[i - 1];
    if (word.starts_with(assignment))
      word = std::string(assignment) + in_front_of(word.substr(assignment.size()));
    if (word == "LD_PRELOAD" && (before == "-genv" || before == "-env") && i + 1 < launch.command.size()) {
      launch.command[i + 1] = in_front_of(launch.command[i + 1]);
    }
  }
}

/// Only OMPI_* variables travel by themselves. Open MPI 4 refuses a job that names others both with -x, as a
/// tune file does, and in mca_base_env_list; so the user's way is followed. Open MPI 5 asks PMIx.
void forward_under_open_mpi(Launch& launch, const std::vector<std::string>& names,
                            const std::string& tune_files) {
  std::string* list = value_after(launch.command, {"mca_base_env_list"});
  if (list == nullptr) list = value_in(launch.environment, "OMPI_MCA_mca_base_env_list");
  if (list != nullptr) {
    const std::string* delimiter = value_in(launch.environment, "OMPI_MCA_mca_base_env_list_delimiter");
    for (const std::string& name : names)
      append(*list, delimiter == nullptr || delimiter->empty() ? ';' : delimiter->front(), name);
  } else {
    std::string* files = value_after(launch.command, {"-tune", "--tune"});
    append(files != nullptr ? *files : launch.environment["OMPI_MCA_mca_base_envar_file_prefix"], ',',
           tune_files);
  }
  append(launch.environment.try_emplace("PMIX_MCA_pmdl_ompi_include_envars", "OMPI_*").first->second, ',',
         join(names, ","));
}

/// mpiexec and srun pass everything on, unless the user has narrowed that to a list.
void extend_export_lists(Launch& launch, const std::string& names) {
  const auto extend = [&](std::string& list, std::size_t start) {
    const std::string value = lowercase(list.substr(start));
    if (value == "none") list.resize(start);
    if (value != "all" && !value.starts_with("all,")) list += (list.size() == start ? "" : ",") + names;
  };
  if (std::string* list = value_in(launch.environment, "SLURM_EXPORT_ENV")) extend(*list, 0);
  if (std::string* list = value_after(launch.command, {"-genvlist", "-envlist"})) append(*list, ',', names);
  const auto srun = std::ranges::find_if(
      launch.command, [](const std::string& word) { return word == "srun" || word.ends_with("/srun"); });
  const auto flag = std::find_if(srun, launch.command.end(), [](const std::string& word) {
    return word == "--export" || word.starts_with("--export=");
  });
  if (flag == launch.command.end()) return;
  if (*flag != "--export") extend(*flag, flag->find('=') + 1);
  if (*flag == "--export" && flag + 1 != launch.command.end()) extend(flag[1], 0);
}

}  // namespace

bool may_preload_unevenly(const std::vector<std::string>& command) {
  const auto mentions = [&](std::string_view text) {
    return std::ranges::any_of(command,
                               [&](const std::string& word) { return word.find(text) != std::string::npos; });
  };
  return std::ranges::count(command, ":") > 0 &&
         (mentions("LD_PRELOAD") || mentions("-envnone") || mentions("-envlist") ||
          std::ranges::count(command, "env") > 0);
}

Launch with_capture(Launch launch, const std::string& library_folder, const Environment& settings) {
  const std::string own_folder = library_folder + "/a2av";
  std::vector<std::string> names{"LD_PRELOAD"};
  std::string tune_files = own_folder + "/forward.conf";
  for (const auto& [name, value] : settings) {
    launch.environment[name] = value;
    names.push_back(name);
  }
  // The loader splits LD_PRELOAD at spaces, and nothing escapes them.
  if (library_folder.find(' ') == std::string::npos) {
    add_preload(launch, library_folder + "/liba2av_capture.so");
  } else {
    add_preload(launch, "liba2av_capture.so");
    append(launch.environment["LD_LIBRARY_PATH"], ':', own_folder);
    names.emplace_back("LD_LIBRARY_PATH");
    append(tune_files, ',', own_folder + "/forward-library-path.conf");
  }
  forward_under_open_mpi(launch, names, tune_files);
  extend_export_lists(launch, join(names, ","));
  return launch;
}

}  // namespace a2av::cli
