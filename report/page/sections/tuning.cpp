#include <utility>

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/secrets.hpp"
#include "core/base/text.hpp"
#include "report/page/sections/assembly.hpp"
#include "report/page/sections/sections.hpp"
#include "tools/tuning/settings.hpp"

namespace a2av::page {

namespace {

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
  return is_regular_file(path) && read_file(path, 100).find(tuning::tuned_comment) != std::string::npos;
}

void add_tuning(Page& page, const std::string& path) {
  const std::string text = read_text(path);
  const tuning::Settings settings = tuning::parse_settings(text, path, {});
  Answer answer{Topic::tuning, file_name(path)};
  Figure table{
      "table", "Settings", "As the file has them now.", {{"setting", "text"}, {"why", "text"}}, true};
  // Its first comments hold the prediction, below a lone "#". Each later one explains the lines after it.
  bool in_prediction = false;
  std::vector<std::string> comment;
  for (Lines lines(text); lines.next() && !lines.line().starts_with(tuning::sourcing_comment);) {
    const std::string_view line = trim(lines.line());
    if (line.empty() || line == "#") {
      in_prediction = line == "#" && answer.sentences.empty();
      comment.clear();
    } else if (const std::size_t at = line.find(tuning::tuned_comment); at != std::string_view::npos) {
      answer.trace = line.substr(at + tuning::tuned_comment.size());
      if (answer.trace.ends_with('.')) answer.trace.pop_back();
    } else if (line.starts_with('#')) {
      (in_prediction ? answer.sentences : comment).emplace_back(trim(line.substr(1)));
    } else {
      table.add({shown_setting(line), join(std::exchange(comment, {}), " ")});
    }
  }
  if (table.rows() > 0) {
    answer.advice =
        fmt::format("Prove the gain on the application: a2av run {} --confirm 5 -- mpirun -np {} PROGRAM",
                    shell_line(std::vector{path}), settings.ranks.value_or(1));
  } else {
    answer.advice = "Run the application as it is, or tune again with a longer --max-time.";
  }
  page.tuning.push_back({.title = answer.about,
                         .subtitle = "What a2av tune found, under " + settings.mpi,
                         .findings = answer.sentences,
                         .figures = {table}});
  page.answers.push_back(std::move(answer));
}

}  // namespace a2av::page
