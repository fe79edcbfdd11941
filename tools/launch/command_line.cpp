#include "tools/launch/command_line.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <utility>

#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"

namespace a2av::launch {
namespace {

/// Options are listed only if their values could be taken for a program, as a number cannot.
struct ToolSyntax {
  Tool tool;
  std::string_view names;
  std::string_view with_value{};
  std::string_view with_pair{};  ///< a name and a value, unless they come as NAME=VALUE
  std::string_view subcommands{};
};

constexpr std::array tool_table{
    ToolSyntax{
        Tool::mpiexec, "mpirun mpiexec orterun prterun",
        // Open MPI 4 and 5
        "H add-host add-hostfile am app bind-to cartofile cf debugger default-hostfile display dvm "
        "forward-signals hnp host hostfile launch-agent machinefile map-by ompi-server output "
        "output-filename path personality ppr prefix preload-files rank-by rankfile report-events report-pid "
        "report-uri rf rtos runtime-options stdin tmpdir tune wd wdir x xml-file xterm "
        // Hydra, Intel MPI
        "bootstrap bootstrap-exec bootstrap-exec-args configfile demux envexcl envlist errfile-pattern f "
        "genvexcl genvlist gtool gtoolfile hosts hosts-group iface launcher launcher-exec localhost machine "
        "membind memory-alloc-kinds nameserver order-nodes outfile-pattern prepend-pattern rankmap rmk "
        "topolib usize "
        // PALS
        "arch cpu-bind file gpu-bind hostlist mem-bind pmi procinfo-file rlimits soft",
        "env genv gmca gpmixmca gprtemca mca omca pmixmca prtemca"},
    ToolSyntax{
        Tool::srun, "srun",
        "A account accel-bind acctg-freq b begin bb bbf bcast-exclude B extra-node-info C constraint "
        "cluster-constraint comment container container-id cpu-bind cpu_bind cpu-freq D chdir d dependency "
        "deadline e error epilog export expor expo extra F nodefile G gpus gpus-per-node gpus-per-socket "
        "gpus-per-task gpu-bind gpu-freq gres gres-flags hint i input J job-name L licenses M clusters m "
        "distribution mail-type mail-user mcs-label mem-bind mpi network o output open-mode p partition "
        "prefer priority profile prolog q qos reservation signal slurmd-debug switches task-epilog "
        "task-prolog tres-bind tres-per-task w nodelist wckey x exclude"},
    ToolSyntax{
        Tool::flux, "flux",
        "B bank cwd dependency env env-file env-remove error flags input job-name o setopt output q queue "
        "requires rlimit S setattr signal taskmap urgency",
        "", "run submit"},
    ToolSyntax{Tool::mpiexec, "aprun jsrun", "cc e E"},
    ToolSyntax{Tool::wrapper, "salloc",
               "A account C constraint J job-name p partition q qos w nodelist x exclude"},
    ToolSyntax{Tool::wrapper, "apptainer singularity", "B bind env env-file H home overlay pwd", "",
               "exec run"},
    ToolSyntax{Tool::wrapper, "env", "C chdir u unset"},
    ToolSyntax{Tool::wrapper, "time", "f format o output"},
    ToolSyntax{Tool::wrapper, "timeout", "s signal"},
    ToolSyntax{Tool::wrapper, "stdbuf", "e i o"},
    ToolSyntax{Tool::wrapper, "ionice nice nohup numactl setsid taskset"}};

bool listed(std::string_view list, std::string_view name) {
  return std::ranges::count(words(list), name) > 0;
}

const ToolSyntax* syntax_of(std::string_view program) {
  std::string_view name = program.substr(program.rfind('/') + 1);
  if (name.starts_with("mpirun.") || name.starts_with("mpiexec.")) name = "mpiexec";  // as in mpiexec.hydra
  const auto* row =
      std::ranges::find_if(tool_table, [&](const ToolSyntax& each) { return listed(each.names, name); });
  return row == tool_table.end() ? nullptr : row;
}

/// A number, a time, a range, a mask, a list or an assignment, as long as no program has that name.
bool is_plain_value(const std::string& word) {
  const bool numeric = !word.empty() && word[0] >= '0' && word[0] <= '9' &&
                       word.find_first_not_of("0123456789abcdefxABCDEFsmhKMGT.:-") == std::string::npos;
  const bool compound = word.find_first_of("=,") < word.find('/');
  return (numeric || compound) && find_program(word).empty();
}

using Word = std::vector<std::string>::const_iterator;

ToolOption read_option(const ToolSyntax& syntax, Word& word, Word end) {
  ToolOption option{*word++};
  if (const std::size_t equals = option.flag.find('='); equals != std::string::npos)
    return {option.flag.substr(0, equals), {option.flag.substr(equals + 1)}, true};
  const bool pair = option.is(syntax.with_pair);
  if (word != end && (pair || option.is(syntax.with_value))) option.values.push_back(*word++);
  if (word != end && pair && option.values[0].find('=') == std::string::npos)
    option.values.push_back(*word++);
  return option;
}

void read_tool_options(const ToolSyntax& syntax, Word& word, Word end, std::vector<ToolOption>& options) {
  while (word != end && (options.empty() || options.back().flag != "--")) {
    if (word->starts_with('-')) {
      options.push_back(read_option(syntax, word, end));
    } else if (is_plain_value(*word)) {
      options.push_back({"", {*word++}});
    } else {
      return;
    }
  }
}

}  // namespace

bool ToolOption::is(std::string_view names) const {
  return listed(names, std::string_view(flag).substr(std::min(flag.find_first_not_of('-'), flag.size())));
}

std::vector<CommandPart> split_command(const std::vector<std::string>& command) {
  std::vector<CommandPart> parts;
  const ToolSyntax* launcher = nullptr;  // the one that takes ":" for its own
  for (auto word = command.begin(); word != command.end();) {
    const ToolSyntax* syntax = *word == ":" ? launcher : syntax_of(*word);
    auto after = word + 1;
    if (syntax != nullptr && !syntax->subcommands.empty() &&
        (after == command.end() || !listed(syntax->subcommands, *after++))) {
      syntax = nullptr;
    }
    if (syntax == nullptr)
      after = launcher == nullptr ? command.end() : std::find(word + 1, command.end(), ":");
    parts.push_back({syntax == nullptr ? Tool::program : syntax->tool, {word, after}});
    word = after;
    if (syntax == nullptr) continue;
    read_tool_options(*syntax, word, command.end(), parts.back().options);
    if (launcher == nullptr && (syntax->tool == Tool::mpiexec || syntax->tool == Tool::srun))
      launcher = syntax;
  }
  return parts;
}

std::vector<std::string> join_command(const std::vector<CommandPart>& parts) {
  std::vector<std::string> command;
  for (const CommandPart& part : parts) {
    command.insert(command.end(), part.words.begin(), part.words.end());
    for (const ToolOption& option : part.options) {
      if (option.attached) {
        command.push_back(option.flag + "=" + option.values[0]);
        continue;
      }
      if (!option.flag.empty()) command.push_back(option.flag);
      command.insert(command.end(), option.values.begin(), option.values.end());
    }
  }
  return command;
}

std::optional<std::uint64_t> processes_asked_for(const std::vector<CommandPart>& parts) {
  std::optional<std::uint64_t> all;
  for (const CommandPart& part : parts) {
    if (part.tool == Tool::program || part.tool == Tool::wrapper) continue;
    std::optional<double> own;
    for (auto option = part.options.begin(); option != part.options.end(); ++option) {
      if (option->is("n np ntasks")) {
        const auto holder = option->values.empty() ? option + 1 : option;
        if (holder != part.options.end() && !holder->values.empty()) own = as_number(holder->values[0]);
      } else if (option->flag.starts_with("-n") && as_number(option->flag.substr(2))) {
        own = as_number(option->flag.substr(2));
      }
    }
    if (!own || *own < 1 || *own > 1e12) return std::nullopt;
    all = all.value_or(0) + static_cast<std::uint64_t>(*own);
  }
  return all;
}

std::string without_hosts(std::string_view line) {
  std::vector<std::string> kept;
  bool is_value = false;
  for (std::string_view word : words(line)) {
    if (std::exchange(is_value, false)) continue;
    if (word.starts_with("'-")) word.remove_prefix(1);
    const std::size_t equals = word.find('=');
    const std::string_view flag = word.substr(0, equals);
    if (flag.starts_with('-') &&
        ToolOption{std::string(flag)}.is(
            "H host hosts hostlist hostfile default-hostfile machinefile f w nodelist "
            "F nodefile exclude jobid")) {
      is_value = equals == std::string_view::npos;
    } else {
      kept.emplace_back(word);
    }
  }
  return join(kept, " ");
}

bool is_launcher(std::string_view name) {
  const ToolSyntax* syntax = syntax_of(name);
  return syntax != nullptr && syntax->tool != Tool::wrapper;
}

std::string find_program(const std::string& name) {
  const auto runnable = [](const std::string& path) {
    return is_regular_file(path) && access(path.c_str(), X_OK) == 0;
  };
  const char* path = name.find('/') == std::string::npos ? std::getenv("PATH") : nullptr;
  for (const std::string_view folder : words(path == nullptr ? "" : path, ":")) {
    if (std::string file = std::string(folder) + "/" + name; runnable(file)) return file;
  }
  return runnable(name) ? absolute_path(name) : "";  // launchers look in the working directory too
}

}  // namespace a2av::launch
