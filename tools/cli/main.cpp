#include <algorithm>
#include <array>

#include "core/base/files.hpp"
#include "tools/cli/commands.hpp"

namespace {

using namespace a2av;
using namespace a2av::cli;

constexpr std::array commands{&capture_command,  &import_command,   &export_command, &info_command,
                              &heatmap_command,  &generate_command, &derive_command, &sweep_command,
                              &replay_command,   &compare_command,  &place_command,  &calibrate_command,
                              &simulate_command, &tune_command,     &run_command,    &suite_command,
                              &trend_command,    &report_command,   &doctor_command};

std::string overview() {
  std::string text =
      "a2av captures, generates and compares the traffic of MPI_Alltoallv.\n\nUsage: a2av COMMAND "
      "[options]\n\n";
  for (const Command* command : commands)
    text += fmt::format("  {:<11}{}\n", command->name, command->summary);
  return text +
         "\n`a2av COMMAND --help` has the options.\n\n"
         "Example:\n  a2av capture -o wrf.a2av -- mpirun -np 160 ./wrf.exe\n"
         "  a2av replay wrf.a2av -o replayed -- mpirun -np 160\n"
         "  a2av compare wrf.a2av replayed\n";
}

int run_command_with(const Command& command, std::span<const std::string> words) {
  if (command.subcommands.empty()) {
    const Usage usage = command.usage();
    const Arguments arguments(usage, words);
    for (const std::string& operand : arguments.operands()) note_input(operand);
    if (!arguments.has("help")) return command.run(arguments);
    write_file("-", help_text(usage));
    return 0;
  }
  if (words.empty()) fail_usage("{} takes one of: {}", command.name, names_of(command.subcommands));
  if (words[0] != "--help" && words[0] != "-h")
    return run_command_with(row_named(command.subcommands, words[0]), words.subspan(1));
  std::string text = fmt::format("Usage: a2av {} COMMAND [options]\n\n", command.name);
  for (const Command& each : command.subcommands)
    text += fmt::format("  {:<10}{}\n", each.name, each.summary);
  write_file("-", text + fmt::format("\n`a2av {} COMMAND --help` has the options.\n", command.name));
  return 0;
}

int run(std::vector<std::string> words) {
  if (words.empty()) {
    std::fputs(overview().c_str(), stderr);
    return 2;
  }
  if (words.size() > 1 && words[0] == "help") {
    words.erase(words.begin());
    words.emplace_back("--help");
  }
  if (words[0] == "--help" || words[0] == "-h" || words[0] == "help" || words[0] == "--version") {
    write_file("-", words[0] == "--version" ? "a2av " A2AV_VERSION "\n" : overview());
    return 0;
  }
  const auto* command = std::ranges::find(commands, words[0], &Command::name);
  if (command == commands.end()) fail_usage("{} is not a command; see a2av --help", excerpt(words[0]));
  return run_command_with(**command, std::span(words).subspan(1));
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return run({argv + 1, argv + argc});
  } catch (const std::exception&) {
    const Failure failure = current_failure();
    tell("error", failure.message);
    return failure.status;
  }
}
