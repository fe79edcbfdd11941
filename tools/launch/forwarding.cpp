#include "tools/launch/forwarding.hpp"

#include <algorithm>
#include <utility>

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "tools/launch/command_line.hpp"

namespace a2av::launch {
namespace {

constexpr std::string_view preload_assignment = "LD_PRELOAD=";

struct Forwarded {
  std::string library;             ///< or several, or none
  std::vector<std::string> names;  ///< of the variables that must reach the ranks
  std::string tune_files;          ///< the same, for Open MPI 4
  bool user_preloads = false;      ///< in the environment that a2av was given
  bool goes_last = false;          ///< so that other tools see the calls before it

  [[nodiscard]] std::string beside(std::string_view preloads) const {
    if (preloads.empty() || library.empty()) return library + std::string(preloads);
    return goes_last ? std::string(preloads) + ":" + library : library + ":" + std::string(preloads);
  }
  /// Anything but an assignment to LD_PRELOAD stays as it is.
  [[nodiscard]] std::string added_to(std::string_view item) const {
    if (!item.starts_with(preload_assignment)) return std::string(item);
    return std::string(preload_assignment) + beside(item.substr(preload_assignment.size()));
  }
};

std::string* value_in(Environment& environment, const std::string& name) {
  const auto found = environment.find(name);
  return found == environment.end() ? nullptr : &found->second;
}

void append(std::string& list, char separator, std::string_view more) {
  list += (list.empty() ? "" : std::string(1, separator)) + std::string(more);
}

/// A preload that a tool's options set would replace ours.
void keep_preload(ToolOption& option, const Forwarded& forwarded) {
  if (option.values.empty() || !(option.flag.empty() || option.is("x e E env genv"))) return;
  std::string& first = option.values[0];
  first = forwarded.added_to(first);
  if (first == "LD_PRELOAD" && option.values.size() == 2)
    option.values[1] = forwarded.beside(option.values[1]);
}

/// Intel's launcher has a -tune of its own.
bool is_intel_launcher(const std::string& name) {
  const std::string path = absolute_path(find_program(name).empty() ? name : find_program(name));
  return path_exists(path.substr(0, path.rfind('/')) + "/hydra_bstrap_proxy");
}

/// Open MPI 4 also obeys a --tune among the application's arguments, and then forgets every other tune file.
bool hides_tune_files(const CommandPart& part) {
  return part.tool == Tool::program &&
         (std::ranges::count(part.words, "--tune") > 0 || std::ranges::count(part.words, "-tune") > 0);
}

void add_x_options(std::vector<CommandPart>& parts, const std::vector<std::string>& names) {
  for (CommandPart& part : parts) {
    if (part.tool != Tool::mpiexec) continue;
    // In front, so that a value that the user gives comes later, and counts.
    for (const std::string& name : names) part.options.insert(part.options.begin(), {"-x", {name}});
  }
}

/// Only OMPI_* variables travel by themselves. Open MPI 4 refuses a job that names others both with -x, as a
/// tune file does, and in mca_base_env_list; so the user's way is followed. Open MPI 5 asks PMIx.
void forward_under_open_mpi(std::vector<CommandPart>& parts, Environment& environment,
                            const Forwarded& forwarded) {
  std::string* list = value_in(environment, "OMPI_MCA_mca_base_env_list");
  std::string* delimiter = value_in(environment, "OMPI_MCA_mca_base_env_list_delimiter");
  std::string* files = nullptr;
  bool intel = false;
  bool uses_x = false;
  for (CommandPart& part : parts) {
    if (part.tool != Tool::mpiexec) continue;
    intel = intel || is_intel_launcher(part.words[0]);
    for (ToolOption& option : part.options) {
      if (option.is("tune") && !option.values.empty() && !intel) files = option.values.data();
      uses_x = uses_x || option.is("x");
      if (!option.is("mca gmca omca") || option.values.size() != 2) continue;
      if (option.values[0] == "mca_base_env_list") list = &option.values[1];
      if (option.values[0] == "mca_base_env_list_delimiter") delimiter = &option.values[1];
    }
  }
  const bool hidden = std::ranges::count(parts, Tool::mpiexec, &CommandPart::tool) > 0 &&
                      std::ranges::any_of(parts, hides_tune_files);
  if (list == nullptr && hidden && !uses_x && files == nullptr)
    list = &environment["OMPI_MCA_mca_base_env_list"];
  if (list == nullptr && hidden) {
    add_x_options(parts, forwarded.names);
  } else if (list == nullptr) {
    if (!forwarded.tune_files.empty())
      append(files != nullptr ? *files : environment[tune_files_variable], ',', forwarded.tune_files);
  } else {
    const char separator = delimiter == nullptr || delimiter->empty() ? ';' : delimiter->front();
    const std::string given = std::exchange(*list, "");
    std::vector<std::string> names = forwarded.names;
    for (const std::string_view item : words(given, {&separator, 1})) {
      if (item.starts_with(preload_assignment)) std::erase(names, "LD_PRELOAD");
      append(*list, separator, forwarded.added_to(item));
    }
    for (const std::string& name : names) append(*list, separator, name);
  }
  append(environment.try_emplace(pmix_list_variable, "OMPI_*").first->second, ',',
         join(forwarded.names, ","));
}

/// Hydra and PALS pass everything on, unless the user has narrowed that to a list, or to nothing.
void forward_under_mpiexec(CommandPart& part, const Forwarded& forwarded) {
  const std::string names = join(forwarded.names, ",");
  for (ToolOption& option : part.options) {
    if (option.is("envlist genvlist") && !option.values.empty()) append(option.values[0], ',', names);
  }
  for (ToolOption& option : part.options) {
    if (!option.is("envnone genvnone")) continue;
    const std::string list = option.flag.substr(0, option.flag.size() - 4) + "list";
    if (std::ranges::count(part.options, list, &ToolOption::flag) == 0) option = {list, {names}};
  }
}

void forward_under_pals(Environment& environment, const Forwarded& forwarded) {
  const std::string* all = value_in(environment, "PALS_ENVALL");
  const bool none = all != nullptr && std::ranges::count(words("0 false f no n off"), lowercase(*all)) > 0;
  const std::string* list = value_in(environment, "PALS_ENVLIST");
  if (none || (list != nullptr && !list->empty()))
    append(environment["PALS_ENVLIST"], ',', join(forwarded.names, ","));
}

/// Extends the value of srun's --export. Returns whether it has ALL and a preload that srun would use: with
/// ALL, srun's own environment goes before the list.
bool extend_export(std::string& list, const Forwarded& forwarded) {
  std::vector<std::string> items;
  std::vector<std::string> missing = forwarded.names;
  bool all = list.empty();
  bool preloads = false;
  for (const std::string_view item : split(list, ',')) {
    if (lowercase(item) == "none") break;  // as srun does
    all = all || lowercase(item) == "all";
    std::erase(missing, item.substr(0, item.find('=')));
    items.push_back(forwarded.added_to(item));
    preloads = preloads || item.starts_with(preload_assignment);
  }
  // The user's own preload was not to be exported.
  if (forwarded.user_preloads)
    std::ranges::replace(missing, "LD_PRELOAD", std::string(preload_assignment) + forwarded.library);
  if (!all) items.insert(items.end(), missing.begin(), missing.end());
  list = join(items, ",");
  return all && preloads && !forwarded.user_preloads && !forwarded.library.empty();
}

void forward_under_srun(std::vector<CommandPart>& parts, Environment& environment,
                        const Forwarded& forwarded) {
  std::vector<std::string*> lists;
  for (const char* name : {"SLURM_EXPORT_ENV", "SRUN_EXPORT_ENV"}) {
    if (std::string* list = value_in(environment, name); list != nullptr && !list->empty())
      lists.push_back(list);
  }
  const bool has_default = !lists.empty();
  for (CommandPart& part : parts) {
    for (ToolOption& option : part.options) {
      if (part.tool == Tool::srun && option.is("export expor expo") && !option.values.empty())
        lists.push_back(option.values.data());
    }
  }
  bool overridden = false;
  for (std::string* list : lists) overridden = extend_export(*list, forwarded) || overridden;
  if (!overridden || std::ranges::count(parts, Tool::srun, &CommandPart::tool) == 0) return;

  // Our LD_PRELOAD would displace the user's. So it leaves the environment, and every list gives it a value.
  environment.erase("LD_PRELOAD");
  if (!has_default) lists.push_back(&(environment["SRUN_EXPORT_ENV"] = "ALL"));
  for (std::string* list : lists) {
    if (list->find(preload_assignment) == std::string::npos)
      append(*list, ',', std::string(preload_assignment) + forwarded.library);
  }
}

/// Flux applies its rules in order, and a bare name brings a variable back unless a rule has set it.
void forward_under_flux(CommandPart& part, const Forwarded& forwarded) {
  const auto is_rule = [](const ToolOption& option) { return option.is("env env-file env-remove"); };
  auto after = std::find_if(part.options.rbegin(), part.options.rend(), is_rule).base();
  if (after == part.options.begin()) return;
  for (const std::string& name : forwarded.names)
    after = part.options.insert(after, {"--env", {name}, true}) + 1;
}

Launch forward_to_ranks(Launch launch, const Forwarded& forwarded) {
  Environment& environment = launch.environment;
  std::vector<CommandPart> parts = split_command(launch.command);
  for (CommandPart& part : parts) {
    for (ToolOption& option : part.options) keep_preload(option, forwarded);
    if (part.tool == Tool::mpiexec) forward_under_mpiexec(part, forwarded);
    if (part.tool == Tool::flux) forward_under_flux(part, forwarded);
  }
  // These three also act through the environment, for a launcher inside a script.
  forward_under_open_mpi(parts, environment, forwarded);
  forward_under_pals(environment, forwarded);
  forward_under_srun(parts, environment, forwarded);
  launch.command = join_command(parts);
  return launch;
}

}  // namespace

Environment default_capture_settings(const std::string& log_folder) {
  return {{"A2AV_OUTPUT", log_folder},
          {"A2AV_SYNC_CLOCKS", "1"},
          {"A2AV_COLLECTIVES", "0"},
          {"A2AV_START_PAUSED", "0"},
          {"A2AV_NO_PROBES", "0"},
          {"A2AV_NO_TIMELINE", "0"},
          {"A2AV_ALLOW_SHARED_CORES", "0"},
          {"A2AV_FIRST_CALL", "0"},
          {"A2AV_LAST_CALL", std::to_string(UINT64_MAX)},
          {"A2AV_MAX_LOG_BYTES", std::to_string(UINT64_MAX)},
          // A program built with the address sanitizer otherwise refuses to start behind any preload.
          {"ASAN_OPTIONS", "verify_asan_link_order=0"}};
}

Launch with_capture(Launch launch, const std::string& library_folder, const Environment& settings) {
  Environment& environment = launch.environment;
  const std::string own_folder = library_folder + "/a2av";
  Forwarded forwarded{library_folder + "/liba2av_capture.so",
                      {"LD_PRELOAD"},
                      own_folder + "/forward.conf",
                      !environment["LD_PRELOAD"].empty()};
  for (const auto& [name, value] : settings) {
    if (name != "ASAN_OPTIONS") environment[name].clear();
    append(environment[name], ':', value);
    forwarded.names.push_back(name);
  }
  // The loader splits LD_PRELOAD at spaces, and nothing escapes them.
  if (library_folder.find(' ') != std::string::npos) {
    forwarded.library = "liba2av_capture.so";
    append(environment["LD_LIBRARY_PATH"], ':', own_folder);
    forwarded.names.emplace_back("LD_LIBRARY_PATH");
    append(forwarded.tune_files, ',', own_folder + "/forward-library-path.conf");
  }
  environment["LD_PRELOAD"] = forwarded.beside(environment["LD_PRELOAD"]);

  return forward_to_ranks(std::move(launch), forwarded);
}

std::string tune_file_text(const std::vector<std::string>& names) {
  std::string text;
  for (const std::string& name : names) {
    if (!name.starts_with("OMPI_")) text += "-x " + name + "\n";
  }
  return text;
}

Launch with_variables(Launch launch, const Environment& variables, const std::string& shared_folder) {
  if (variables.empty()) return launch;
  const std::string* given = value_in(launch.environment, "LD_PRELOAD");
  const std::string preloads = given == nullptr ? "" : *given;
  Forwarded forwarded{"", {}, "", !preloads.empty(), true};
  for (const auto& [name, value] : variables) {
    launch.environment[name] = value;
    forwarded.names.push_back(name);
    if (name != "LD_PRELOAD") continue;
    for (const std::string_view library : words(value, ": ")) {
      if (std::ranges::count(words(preloads, ": "), library) == 0) append(forwarded.library, ':', library);
    }
  }
  if (const std::string text = tune_file_text(forwarded.names); !text.empty()) {
    if (shared_folder.find_first_of(",:") != std::string::npos)
      fail("mpirun cannot take a path with ':' or ',', such as {}; choose a --work-dir", shared_folder);
    forwarded.tune_files = shared_folder + "/forward.conf";
    write_file(forwarded.tune_files, text);
  }
  return forward_to_ranks(std::move(launch), forwarded);
}

}  // namespace a2av::launch
