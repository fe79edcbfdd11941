#include <algorithm>

#include "core/base/files.hpp"
#include "core/base/progress.hpp"
#include "core/base/units.hpp"
#include "core/placement/fabric/flags.hpp"
#include "report/page/figure_files.hpp"
#include "tools/cli/assembly.hpp"
#include "tools/cli/commands.hpp"

namespace a2av::cli {
namespace {

Usage report_usage() {
  return {"a2av report TRACE-or-RESULT... -o FILE [options]",
          "Writes one HTML file that opens without a server or a network. An input is a trace, a result, a\n"
          "folder of results, a suite's results, or the settings that `a2av tune` wrote. Each result is\n"
          "compared with the first earlier one that has its patterns, and with its timed trace. Captures of\n"
          "the same traffic are compared too, and suites are scored against the first.",
          "a2av report wrf.a2av results/old-cluster results/new-cluster -o report.html",
          {{"output,o", "FILE", "the page (default: report.html, unless --figures is given)"},
           {"figures", "FOLDER", "write each chart there as an SVG file"},
           force_flag(),
           {"title", "TEXT", "its title (default: the inputs' names)"},
           threshold_flag(),
           ranks_per_node_flag(),
           fabric_flag(),
           name_map_flag()}};
}

std::string checked_page_path(const Arguments& arguments) {
  const std::string name = lowercase(arguments.text("output").value_or(""));
  for (const char* ending : {".pdf", ".png", ".svg", ".jpg", ".jpeg", ".eps", ".docx", ".pptx", ".xlsx"}) {
    if (name.ends_with(ending)) {
      fail_usage(
          "a report is HTML, not {}: name it .html. For a PDF, print the page from a browser; for "
          "pictures, use --figures FOLDER",
          ending);
    }
  }
  return checked_output(arguments, "report.html");
}

void write_figures(const report::Page& page, const std::string& folder, bool force) {
  const std::vector<FigureFile> files = figure_files(page);
  make_folder(folder);
  for (const FigureFile& file : files) check_derived_output(folder + "/" + file.name, force, figure_mark);
  for (const FigureFile& file : files) write_file(folder + "/" + file.name, file.svg);
  tell("wrote " + printable(folder), count_of(files.size(), "figure"));
}

int run_report(const Arguments& arguments) {
  const std::vector<std::string>& paths = arguments.operands();
  if (paths.empty()) fail_usage("name at least one trace or result; see --help");
  const auto figures = arguments.text("figures");
  const std::string output = figures && !arguments.has("output") ? "" : checked_page_path(arguments);
  ReportInputs inputs{paths, threshold_of(arguments), {}, arguments.get("ranks-per-node", parse_rank_count)};
  if (const auto source = fabric_source(arguments)) inputs.fabric = source->read();
  std::vector<std::string> names;
  std::ranges::transform(paths, std::back_inserter(names), file_name);
  if (names.size() > 3) names = {names[0], fmt::format("{} more", names.size() - 1)};
  std::optional<Activity> activity("making the page");
  const report::Page page = report::page_of(
      arguments.text("title").value_or(join(names, names.size() == 2 ? " and " : ", ")), assemble(inputs));
  activity.reset();
  if (figures) write_figures(page, *figures, arguments.has("force"));
  if (output.empty()) return 0;
  const std::string html = report::page_html(page);
  write_file(output, html);
  tell("wrote " + printable(output), format_bytes(static_cast<double>(html.size())));
  return 0;
}

}  // namespace

const Command report_command{"report", "write traces and results as one HTML page", report_usage, run_report};

}  // namespace a2av::cli
