#include "tuning/settings_file.hpp"

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "capture/launcher/forwarding.hpp"
#include "capture/launcher/linked_mpi.hpp"
#include "tuning/settings.hpp"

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
std::string sourcing_lines(const std::string& path, const Tuning& tuning) {
  std::vector<std::string> names;
  for (const Candidate& candidate : tuning.chosen()) {
    for (const Assignment& assignment : candidate.assignments) {
      if (candidate.file.empty()) names.push_back(assignment.name);
    }
  }
  const std::string tune_file = capture::tune_file_text(names);
  if (!tuning.launched.mpi.starts_with("Open MPI") || tune_file.empty()) return {};
  if (tuning.launched.hosts.size() == 1)
    return "\n# On several hosts, use `a2av run`: Open MPI does not pass these variables on by itself.\n";
  const std::string heading =
      fmt::format("\n{}: Open MPI is to pass the variables on to other hosts.\n", sourcing_comment);
  if (tuning.launched.mpi >= "Open MPI v5") {
    return heading + fmt::format("export {0}=\"${{{0}:-OMPI_*}},{1}\"\n", capture::pmix_list_variable,
                                 join(names, ","));
  }
  write_file(forwarding_beside(path), tune_file);
  return heading + export_line({capture::tune_files_variable, forwarding_beside(path), ','});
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
    for (const Assignment& assignment : assignments_of(candidate, placement_path))
      text += export_line(assignment);
  }
  return text;
}

std::string placement_beside(const std::string& settings_path) {
  return absolute_path(settings_path) + ".placement";
}

void check_settings_output(const std::string& path, bool force) {
  if (path == "-") fail_usage("the settings need a file, since others may go beside it");
  for (const std::string& each : {path, placement_beside(path), forwarding_beside(path)})
    check_output(each, force);
}

void write_settings(const std::string& path, const Tuning& tuning, const std::string& summary) {
  const std::vector<Candidate> chosen = tuning.chosen();
  for (const Candidate& candidate : chosen) {
    if (!candidate.file.empty()) write_file(placement_beside(path), candidate.file);
  }
  const std::string heading = fmt::format("{}{}.\nApply them with `a2av run`, or source this file.\n\n{}\n",
                                          tuned_comment, printable(file_name(tuning.options.trace)), summary);
  write_file(path,
             fmt::format("{}{}{}\n{}{}\n{}{}{}", as_comment(heading), ranks_comment, tuning.launched.ranks,
                         mpi_comment, printable(capture::short_version(tuning.launched.mpi)),
                         tuning.collectives ? std::string(collectives_comment) + "\n" : "",
                         export_lines(chosen, placement_beside(path)), sourcing_lines(path, tuning)));
}

}  // namespace a2av::tuning
