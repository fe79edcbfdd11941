#include "core/base/text.hpp"
#include "core/base/text_table.hpp"
#include "report/document/document.hpp"

namespace a2av::report {
namespace {

constexpr std::size_t widest_line = 112;

/// Its heading, as `TextTable` takes it, and then its cells.
using Cells = std::vector<std::string>;

/// The two ends of an interval make one column.
std::vector<Cells> columns_of(const Figure& figure) {
  std::vector<Cells> all;
  for (auto column = figure.columns.begin(); column != figure.columns.end(); ++column) {
    const bool is_interval = column->role.ends_with("low");
    if (column->role.ends_with("high") || (column->is_blank() && (!is_interval || column[1].is_blank())))
      continue;
    const std::string unit = column->unit == "ratio" && figure.threshold >= 0 ? "fine ratio" : column->unit;
    Cells& cells = all.emplace_back(
        Cells{is_interval ? figure.bounds.name() : (unit == "text" ? "<" : "") + column->name});
    cells.insert(cells.end(), column->texts.begin(), column->texts.end());
    for (std::size_t row = 0; const double number : column->numbers) {
      cells.push_back(is_interval
                          ? interval_text({column[-1].numbers[row], number, column[1].numbers[row]}, unit)
                          : formatted(number, unit));
      ++row;
    }
  }
  return all;
}

/// Numbers that do not fit beside the others go on below, after the first column again.
std::string table_text(const Figure& figure) {
  const std::vector<Cells> columns = columns_of(figure);
  const auto width_of = [](const Cells& cells) {
    return 2 + std::ranges::max(cells, {}, &std::string::size).size();
  };
  std::vector<std::string> tables;
  for (std::size_t next = 1; tables.empty() || next < columns.size();) {
    std::vector<const Cells*> shown{columns.data()};
    for (std::size_t width = width_of(columns[0]); next < columns.size(); shown.push_back(&columns[next++])) {
      width += width_of(columns[next]);
      if (width > widest_line && shown.size() > 1 && !columns[next][0].starts_with('<') &&
          columns[next][0] != figure.bounds.name())
        break;
    }
    const auto line = [&](std::size_t number) {
      Cells cells;
      for (const Cells* column : shown) cells.push_back((*column)[number]);
      return cells;
    };
    TextTable table(line(0));
    for (std::size_t row = 1; row <= figure.rows(); ++row) table.add(line(row));
    tables.push_back(table.text());
  }
  return (figure.title.empty() ? "" : printable(figure.title) + ":\n") + join(tables, "\n") +
         (figure.omitted.empty() ? "" : "  " + figure.omitted + "\n");
}

std::string facts_text(const Figure& facts) {
  std::string text;
  for (std::size_t row = 0; row < facts.rows(); ++row)
    text += fmt::format("  {:<11} {}\n", printable(facts.columns[0].texts[row]),
                        printable(facts.columns[1].texts[row]));
  return text;
}

}  // namespace

std::string terminal_text(const Document& document) {
  std::vector<std::string> blocks{
      document.subtitle.empty() ? "" : printable(document.title + ": " + document.subtitle) + "\n", ""};
  for (const auto& part : document.parts) {
    if (const Figure* figure = std::get_if<Figure>(&part)) {
      blocks.insert(blocks.end(), {figure->kind == "facts" ? facts_text(*figure) : table_text(*figure), ""});
      continue;
    }
    const auto& [text, role, next] = std::get<Sentence>(part);
    if (role == Sentence::Role::lead || role == Sentence::Role::detail)
      blocks.back() += (next ? "  - " : "") + printable(text) + "\n";
    if (next && !next->empty()) blocks.back() += "    Next: " + printable(*next) + "\n";
  }
  for (const std::string& warning : document.warnings)
    blocks.back() += fmt::format("Note: {}.\n", printable(warning));
  std::erase(blocks, "");
  return join(blocks, "\n");
}

std::string terminal_text(std::span<const Document> documents) {
  std::vector<std::string> texts;
  for (const Document& document : documents) texts.push_back(terminal_text(document));
  return join(texts, "\n");
}

}  // namespace a2av::report
