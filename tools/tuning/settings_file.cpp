#include "tools/tuning/settings_file.hpp"

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/outputs.hpp"
#include "core/base/text.hpp"
#include "core/base/work_folder.hpp"
#include "tools/launch/forwarding.hpp"
#include "tools/launch/linked_mpi.hpp"
#include "tools/tuning/settings.hpp"

namespace a2av::tuning {
namespace {

std::string as_comment(std::string_view text) {
  std::string comment;
  for (Lines lines(text); lines.next();)
    comment += lines.line().empty() ? "#\n" : "# " + printable(lines.line()) + "\n";
  return comment;
}

std::string export_line(const Assignment& assignment) {
  const std::string earlier =
      assignment.joined_by == 0 ? ""
                                : fmt::format("\"${{{0}:+${0}{1}}}\"", assignment.name, assignment.joined_by);
  return fmt::format("export {}={}{}\n", assignment.name, earlier, shell_line(std::vector{assignment.value}));
}

std::string forwarding_beside(const std::string& settings_path) {
  return absolute_path(settings_path) + ".forward";
}

/// Open MPI's launcher passes only its own variables on to other hosts. The others pass on all.
std::string sourcing_lines(const std::string& path, const std::string& draft, const Tuning& tuning) {
  std::vector<std::string> names;
  for (const Candidate& candidate : tuning.chosen()) {
    for (const Assignment& assignment : candidate.assignments) {
      if (candidate.file.empty()) names.push_back(assignment.name);
    }
  }
  const std::string tune_file = launch::tune_file_text(names);
  if (!tuning.launched.mpi.starts_with("Open MPI") || tune_file.empty()) return {};
  if (tuning.launched.hosts.size() == 1)
    return "\n# On several hosts, use `a2av run`: Open MPI does not pass these variables on by itself.\n";
  const std::string heading =
      fmt::format("\n{}: Open MPI is to pass the variables on to other hosts.\n", sourcing_comment);
  if (tuning.launched.mpi >= "Open MPI v5") {
    return heading +
           fmt::format("export {0}=\"${{{0}:-OMPI_*}},{1}\"\n", launch::pmix_list_variable, join(names, ","));
  }
  write_file(forwarding_beside(draft), tune_file);
  return heading + export_line({launch::tune_files_variable, forwarding_beside(path), ','});
}

const std::array<std::string, 3> endings{".placement", ".forward", std::string(unproven_ending)};

/// The names of a settings file, and of those beside it that it names.
std::vector<std::string> files_of_settings(const std::string& path) {
  std::vector<std::string> names{file_name(absolute_path(path))};
  for (const std::string& ending : endings) {
    if (has_mark(path, tuned_comment) && has_mark(path, ending)) names.push_back(names[0] + ending);
  }
  return names;
}

}  // namespace

std::vector<Assignment> assignments_of(const Candidate& candidate, const std::string& placement_path) {
  std::vector<Assignment> assignments = candidate.assignments;
  if (!candidate.file.empty()) assignments[0].value += placement_path;
  return assignments;
}

std::string export_lines(std::span<const Candidate> candidates, const std::string& placement_path) {
  std::string text;
  for (const Candidate& candidate : candidates) {
    text += "\n" + as_comment(candidate.comment);
    if (!candidate.cost.empty()) text += as_comment("Cost: " + candidate.cost);
    for (const Assignment& assignment : assignments_of(candidate, placement_path))
      text += export_line(assignment);
  }
  return text;
}

std::string placement_beside(const std::string& settings_path) {
  return absolute_path(settings_path) + ".placement";
}

void check_settings_output(const std::string& path, bool force) {
  if (path == "-" || is_stream(path)) fail_usage("the settings need a file, since others may go beside it");
  finish_replacing(parent_folder(absolute_path(path)));
  check_output(path, force);
  std::array beside = endings;
  for (std::string& name : beside) name.insert(0, file_name(absolute_path(path)));
  check_replacement(parent_folder(absolute_path(path)), beside, files_of_settings(path));
}

void write_settings(const std::string& path, const Tuning& tuning, const std::string& summary) {
  const std::string folder = parent_folder(absolute_path(path));
  const WorkFolder work(folder);
  const std::string draft = work.path() + "/" + file_name(absolute_path(path));
  const std::vector<Candidate> chosen = tuning.chosen();
  for (const Candidate& candidate : chosen) {
    if (!candidate.file.empty()) write_file(placement_beside(draft), candidate.file);
  }
  const std::string heading = fmt::format("{}{}.\nApply them with `a2av run`, or source this file.\n\n{}\n",
                                          tuned_comment, printable(file_name(tuning.options.trace)), summary);
  const std::string settings = fmt::format("{}{}\n{}{}\n{}{}", ranks_comment, tuning.launched.ranks,
                                           mpi_comment, printable(launch::short_version(tuning.launched.mpi)),
                                           tuning.collectives ? std::string(collectives_comment) + "\n" : "",
                                           export_lines(chosen, placement_beside(path)));
  std::string text = as_comment(heading) + settings + sourcing_lines(path, draft, tuning);
  if (tuning.unproven) {
    const std::string other = draft + std::string(unproven_ending);
    text += "\n" + as_comment(fmt::format("{} adds a setting that may help too.", file_name(other)));
    write_file(other, as_comment("The last setting is unproven. Decide it with `a2av run --confirm`.\n\n") +
                          settings + export_lines(std::span(&*tuning.unproven, 1), ""));
  }
  write_file(draft, text);
  replace_files(folder, work.path(), files_of_settings(path));
}

}  // namespace a2av::tuning
