#include "report/document/figure.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/units.hpp"

namespace a2av::report {

bool Series::is_blank() const {
  return std::ranges::all_of(texts, &std::string::empty) &&
         std::ranges::all_of(numbers, [](double number) { return std::isnan(number); });
}

Figure::Figure(std::string its_kind, std::string its_title, std::string its_note,
               const std::vector<Series>& its_columns, Bounds its_bounds)
    : kind(std::move(its_kind)),
      title(std::move(its_title)),
      note(std::move(its_note)),
      bounds(its_bounds),
      wide(kind != "rows" && kind != "bars" && kind != "curves" && kind != "lanes") {
  for (const Series& column : its_columns) {
    const bool drawn = column.role == "estimate";
    if (!drawn && column.role != "other") {
      columns.push_back(column);
      continue;
    }
    columns.push_back({column.name, column.unit, drawn ? "value" : ""});
    for (const std::string end : {"low", "high"})
      columns.push_back(
          {(drawn ? bounds.word() : column.name) + " " + end, column.unit, drawn ? end : "other-" + end});
  }
}

void Figure::add(const std::vector<Value>& row) {
  auto next = columns.begin();
  for (const Value& cell : row) {
    if (const auto* text = std::get_if<std::string>(&cell.value)) (next++)->texts.push_back(*text);
    if (const auto* number = std::get_if<double>(&cell.value)) (next++)->numbers.push_back(*number);
    if (const auto* estimate = std::get_if<Estimate>(&cell.value)) {
      for (const double number : {estimate->value, estimate->low, estimate->high})
        (next++)->numbers.push_back(number);
    }
  }
}

void Figure::keep(std::string_view which, std::size_t shown, std::size_t all, std::string_view noun) {
  if (shown < all) omitted = fmt::format("{} {} of {}.", which, format_count(shown), count_of(all, noun));
}

void Figure::bin(std::size_t ranks) {
  if (ranks > 1) omitted = fmt::format("Binned: a bar is the highest of {} ranks.", format_count(ranks));
}

std::size_t Figure::rows() const {
  return columns.empty() ? 0 : columns[0].numbers.size() + columns[0].texts.size();
}

const Series* Figure::column(std::string_view role) const {
  const auto found = std::ranges::find(columns, role, &Series::role);
  return found == columns.end() ? nullptr : &*found;
}

std::vector<double> Figure::numbers(std::string_view role) const {
  std::vector<double> all = column(role) == nullptr ? std::vector<double>() : column(role)->numbers;
  all.resize(rows(), unknown);
  return all;
}

std::vector<std::string> Figure::texts(std::string_view role) const {
  std::vector<std::string> all = column(role) == nullptr ? std::vector<std::string>() : column(role)->texts;
  all.resize(rows());
  return all;
}

std::vector<double> Figure::lengths() const {
  std::vector<double> all = numbers("value");
  for (const Series& part : columns) {
    for (std::size_t row = 0; part.role == "stack" && row < all.size(); ++row)
      all[row] = std::fmax(all[row], 0) + std::fmax(part.numbers[row], 0);
  }
  return all;
}

Figure facts_of(const std::vector<std::pair<std::string, std::string>>& facts) {
  Figure figure("facts", "", "", {{"", "text"}, {"", "text"}});
  for (const auto& [label, text] : facts) {
    if (!text.empty()) figure.add({label, text});
  }
  return figure;
}

}  // namespace a2av::report
