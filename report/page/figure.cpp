#include <algorithm>
#include <map>

#include "core/base/error.hpp"
#include "core/base/units.hpp"
#include "report/page/page.hpp"

namespace a2av::page {
namespace {

/// An interval that reaches past this many times the largest value would squeeze the values to nothing.
constexpr double widest_interval = 4;

bool has_no_values(const Series& column) {
  return std::ranges::all_of(column.texts, &std::string::empty) &&
         std::ranges::all_of(column.numbers, [](double number) { return std::isnan(number); });
}

std::vector<double> span_of(const std::vector<double>& values) {
  std::vector<double> ends{unknown, unknown};
  for (const double value : values) {
    if (std::isfinite(value)) ends = {std::fmin(ends[0], value), std::fmax(ends[1], value)};
  }
  return std::isnan(ends[0]) ? std::vector<double>() : ends;
}

std::vector<double> reach_of(const Figure& figure) {
  std::vector<double> values = figure.lengths();
  const std::vector<double> ends = span_of(values);
  if (ends.empty()) return {};
  if (figure.kind == "timeline") {
    // A few long calls would flatten all the others.
    std::erase_if(values, [](double each) { return std::isnan(each); });
    std::ranges::sort(values);
    const double usual = values[values.size() * 19 / 20];
    return {ends[0], usual > 0 && ends[1] > 4 * usual ? 2 * usual : ends[1]};
  }
  const Series* value = figure.column("value");
  const bool shares = value != nullptr && value->unit == "share";
  const double most = shares ? std::max(1.0, widest_interval * ends[1]) : widest_interval * ends[1];
  for (const double end : figure.numbers("low"))
    values.push_back(figure.kind == "dots" ? std::max(end, ends[0] / widest_interval) : end);
  for (const double end : figure.numbers("high")) values.push_back(std::min(end, most));
  for (const char* role : {"least", "most"})
    std::ranges::copy(figure.numbers(role), std::back_inserter(values));
  values.insert(values.end(), {1 / (1 + 2 * figure.threshold), 1 + 2 * figure.threshold});
  // So would a change that costs many times the total.
  for (double& each : values) each = shares ? std::max(each, -1.0) : each;
  return span_of(values);
}

}  // namespace

void Figure::add(const std::vector<Value>& row) {
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (const auto* text = std::get_if<std::string>(&row.at(i).value)) {
      columns[i].texts.push_back(*text);
    } else {
      columns[i].numbers.push_back(std::get<double>(row[i].value));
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

void finish_figures(Page& page) {
  std::map<std::string, std::vector<Figure*>> sharing;
  for (const auto& [name, blocks] : sections) {
    for (Block& block : page.*blocks) {
      std::erase_if(block.figures,
                    [](const Figure& figure) { return figure.rows() + figure.maps.size() == 0; });
      for (Figure& figure : block.figures) {
        std::erase_if(figure.columns, [](const Series& column) {
          return has_no_values(column) && (column.role.empty() || column.role == "stack");
        });
        figure.reach = reach_of(figure);
        if (!figure.shares_axis.empty()) sharing[figure.shares_axis].push_back(&figure);
      }
    }
  }
  for (const auto& [key, figures] : sharing) {
    std::vector<double> ends;
    for (const Figure* figure : figures) ends.insert(ends.end(), figure->reach.begin(), figure->reach.end());
    for (Figure* figure : figures) figure->reach = span_of(ends);
  }
}

}  // namespace a2av::page
