#include "tools/tuning/settings.hpp"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <utility>

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/secrets.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "tools/launch/command_line.hpp"
#include "tools/launch/forwarding.hpp"
#include "tools/launch/installation.hpp"
#include "tools/launch/linked_mpi.hpp"
#include "tools/tuning/candidates.hpp"
#include "tools/tuning/placing.hpp"

namespace a2av::tuning {
namespace {

/// The kernel's limit for one variable.
constexpr std::size_t max_value_bytes = 128 << 10;

/// The part of the shell's language that gives a variable a value: quotes, `~`, $NAME, ${NAME}, ${NAME:+text}
/// and ${NAME:-text}.
class AssignmentReader {
 public:
  AssignmentReader(std::string_view line, launch::Environment& environment)
      : rest_(line), environment_(environment) {}

  /// Carries out the line's assignments in the environment, and returns their names.
  std::vector<std::string> run() {
    std::vector<std::string> names;
    for (bool exporting = false; skip_blanks(), !rest_.empty() && !take('#');) {
      if (take(';')) {
        exporting = false;
        continue;
      }
      const std::string name = read_name();
      const bool spaced = skip_blanks();
      if (!name.empty() && take('=')) {
        if (spaced) skip_blanks();
        environment_[name] = read_value();
        names.push_back(name);
      } else if (!exporting && lowercase(name) == "export") {
        exporting = true;
      } else if (exporting && environment_.contains(name)) {
        names.push_back(name);
      } else {
        fail(
            "the line is not of the form: export NAME=value. A value with blanks needs quotes, and commands "
            "are not run");
      }
    }
    return names;
  }

 private:
  bool take(char wanted) {
    const bool found = rest_.starts_with(wanted);
    if (found) rest_.remove_prefix(1);
    return found;
  }

  bool skip_blanks() {
    const std::size_t before = rest_.size();
    while (take(' ') || take('\t')) continue;
    return rest_.size() < before;
  }

  char next(char closing) {
    if (rest_.empty()) fail("the line ends where {} is missing", closing);
    const char letter = rest_.front();
    rest_.remove_prefix(1);
    return letter;
  }

  std::string read_name() {
    std::string name;
    for (; !rest_.empty(); rest_.remove_prefix(1)) {
      const auto letter = static_cast<unsigned char>(rest_.front());
      if (letter != '_' && (name.empty() ? std::isalpha(letter) : std::isalnum(letter)) == 0) break;
      name += rest_.front();
    }
    return name;
  }

  [[nodiscard]] std::string value_of(const std::string& name) const {
    return environment_.contains(name) ? environment_.at(name) : "";
  }

  static void grow(std::string& value, const std::string& more) {
    if ((value += more).size() > max_value_bytes) fail("the value is longer than 128 KiB");
  }

  std::string read_value() {
    std::string value;
    for (bool at_start = true;
         !rest_.empty() && std::string_view(" \t;").find(rest_.front()) == std::string_view::npos;) {
      const char letter = next(' ');
      if (letter == '\'') {
        for (char quoted = 0; (quoted = next('\'')) != '\'';) grow(value, {quoted});
      } else if (letter == '"') {
        grow(value, read_until('"'));
      } else if (letter == '\\') {
        if (rest_.empty()) fail("a value cannot go on in the next line");
        grow(value, {next(' ')});
      } else if (letter == '~' && at_start && (rest_.empty() || rest_.starts_with('/'))) {
        grow(value, value_of("HOME"));
      } else if (std::string_view("|&<>()").find(letter) != std::string_view::npos) {
        fail("a shell would take {} for part of a command; put the value in quotes", letter);
      } else {
        grow(value, expanded(letter));
      }
      at_start = letter == ':';
    }
    return value;
  }

  std::string read_until(char closing) {
    std::string text;
    for (char letter = 0; (letter = next(closing)) != closing;) {
      const bool escapes = letter == '\\' && rest_.find_first_of("$`\"\\") == 0;
      if (closing == '}' &&
          (letter == '"' || letter == '\'' || (letter == '$' && rest_.starts_with('{') && depth_ > 1)))
        fail("quotes and deeper ${{...}} are not read inside ${{...}}");
      grow(text, escapes ? std::string{next(closing)} : expanded(letter));
    }
    return text;
  }

  std::string expanded(char letter) {
    if (letter == '`' || (letter == '$' && rest_.starts_with('(')))
      fail("settings are data, and the command in this line is not run; write its result instead");
    if (letter != '$' || rest_.empty() || rest_.find_first_of(" /:") == 0) return {letter};
    const bool braced = take('{');
    const std::string name = read_name();
    if (!name.empty() && (!braced || take('}'))) return value_of(name);
    if (name.empty() || !take(':') || rest_.find_first_of("+-") != 0)
      fail(
          "only $NAME, ${{NAME}}, ${{NAME:+text}} and ${{NAME:-text}} are read; a plain $ goes in single "
          "quotes");
    const bool if_set = next('}') == '+';
    ++depth_;
    const std::string text = read_until('}');
    --depth_;
    return if_set == value_of(name).empty() ? value_of(name) : text;
  }

  std::string_view rest_;
  launch::Environment& environment_;
  int depth_ = 0;
};

/// For settings that name an exchange, and not the library that carries it out.
void add_exchange_preload(launch::Environment& variables, launch::Environment environment) {
  for (const auto& [name, value] : variables) environment[name] = value;
  if (environment["LD_PRELOAD"].find("liba2av_exchange.so") != std::string::npos) {
    variables["LD_PRELOAD"] = environment["LD_PRELOAD"];
    return;
  }
  for (const Assignment& assignment : exchange_preload(launch::library_folder())) {
    const std::string& earlier = environment[assignment.name];
    variables[assignment.name] = (earlier.empty() ? "" : earlier + ':') + assignment.value;
  }
}

/// A user may have added any variable to the file.
std::string shown_setting(std::string_view line) {
  const std::size_t equals = std::min(line.find('='), line.size());
  const std::vector<std::string_view> before = words(line.substr(0, equals));
  if (before.empty() || equals == line.size()) return std::string(line);
  const std::string_view name = before.back();
  const bool is_ours = name.starts_with("LD_") || line.find(".placement") != std::string_view::npos;
  return is_ours ? std::string(line)
                 : fmt::format("{}={}", line.substr(0, equals), shown_value(name, line.substr(equals + 1)));
}

}  // namespace

bool is_tuned_settings(const std::string& path) {
  return is_regular_file(path) && read_file(path, 100).find(tuned_comment) != std::string::npos;
}

Settings parse_settings(std::string_view text, std::string_view name, launch::Environment environment) {
  Settings settings;
  bool for_sourcing = false;
  // The summary is the paragraph of comments below the first lone "#".
  bool in_summary = false;
  std::vector<std::string> comment;
  for_each_line(text, name, [&](std::string_view line) {
    if (line.empty() || line == "#") {
      in_summary = line == "#" && settings.summary.empty();
      comment.clear();
    } else if (const std::size_t at = line.find(tuned_comment); at != std::string_view::npos) {
      settings.trace = line.substr(at + tuned_comment.size());
      if (settings.trace.ends_with('.')) settings.trace.pop_back();
    } else if (line.starts_with('#')) {
      (in_summary ? settings.summary : comment).emplace_back(trim(line.substr(1)));
    } else if (!for_sourcing) {
      settings.lines.push_back({shown_setting(line), join(std::exchange(comment, {}), " ")});
    }
    if (line.starts_with(ranks_comment)) {
      const auto ranks = as_number(line.substr(ranks_comment.size()));
      if (ranks >= 1 && ranks < 1e12) settings.ranks = static_cast<std::uint64_t>(*ranks);
    }
    if (line.starts_with(mpi_comment)) settings.mpi = line.substr(mpi_comment.size());
    settings.collectives = settings.collectives || line == collectives_comment;
    for_sourcing = for_sourcing || line.starts_with(sourcing_comment);
    for (const std::string& variable : AssignmentReader(line, environment).run()) {
      if (!for_sourcing ||
          (variable != launch::tune_files_variable && variable != launch::pmix_list_variable))
        settings.variables[variable] = environment[variable];
    }
  });
  return settings;
}

launch::Launch with_settings(launch::Launch launch, const Settings& settings,
                             const std::string& work_folder) {
  launch::Environment variables = settings.variables;
  if (variables.contains("A2AV_EXCHANGE")) {
    variables.try_emplace("A2AV_EXCHANGE_DIR", work_folder);
    add_exchange_preload(variables, launch.environment);
  }
  launch.command = placing_command(launch.command, variables);
  return launch::with_variables(std::move(launch), variables, work_folder);
}

std::vector<std::string> mismatches(const Settings& settings, const launch::Launch& launch) {
  const std::vector<launch::CommandPart> parts = launch::split_command(launch.command);
  std::vector<std::string> found;
  std::optional<std::uint64_t> ranks = launch::processes_asked_for(parts);
  if (!ranks && launch.environment.contains("SLURM_NTASKS") && parts.size() == 2 &&
      parts[0].options.empty() && parts[0].tool != launch::Tool::wrapper)
    ranks = std::strtoull(launch.environment.at("SLURM_NTASKS").c_str(), nullptr, 10);
  if (ranks && settings.ranks && ranks != settings.ranks)
    found.push_back(fmt::format("the settings were tuned for {}, and this launch has {}",
                                count_of(*settings.ranks, "rank"), *ranks));
  for (const launch::CommandPart& part : parts) {
    const auto mpi = part.tool == launch::Tool::program && !settings.mpi.empty()
                         ? launch::linked_mpi(part.words[0])
                         : std::nullopt;
    if (mpi && mpi->found && mpi->version != settings.mpi)
      found.push_back(fmt::format("the settings were tuned for {}, and the application uses {}",
                                  printable(settings.mpi), mpi->version));
  }
  return found;
}

}  // namespace a2av::tuning
