#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Splits a command such as `time mpirun -np 4 env X=1 ./app -v : -np 2 ./io` into the tools whose options
// a2av may extend, and the programs whose arguments it must leave alone. In doubt, a word is a program.

namespace a2av::launch {

enum class Tool {
  program,
  wrapper,  ///< runs the command that follows its options, as env and timeout do
  mpiexec,  ///< Open MPI's, Hydra, PALS, and others that pass on the whole environment
  srun,
  flux
};

struct ToolOption {
  std::string flag;  ///< as typed; empty for a bare value, such as env's assignments
  std::vector<std::string> values{};
  bool attached = false;  ///< as in --flag=value

  /// Whether it is one of `names`, which are separated by spaces and have no dashes.
  [[nodiscard]] bool is(std::string_view names) const;
};

struct CommandPart {
  Tool tool = Tool::program;
  /// A tool's name and subcommand, or the ":" before a launcher's next program; or a program and its
  /// arguments.
  std::vector<std::string> words;
  std::vector<ToolOption> options{};
};

std::vector<CommandPart> split_command(const std::vector<std::string>& command);
std::vector<std::string> join_command(const std::vector<CommandPart>& parts);

/// How many processes its launcher is told to start, if the command says.
std::optional<std::uint64_t> processes_asked_for(const std::vector<CommandPart>& parts);

/// The line without the options that name hosts or an allocation, which differ from job to job.
std::string without_hosts(std::string_view line);

/// Whether a program of that name starts ranks, and passes its signals on to them.
bool is_launcher(std::string_view name);
/// The file that a shell would run for `name`, or nothing.
std::string find_program(const std::string& name);

}  // namespace a2av::launch
