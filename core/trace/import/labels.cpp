#include "core/trace/import/labels.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "core/base/error.hpp"
#include "core/base/table.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "core/trace/import/formats.hpp"

namespace a2av {
namespace {

/// The one whole number in each label, with `no_id` for totals. Empty unless all have one, and all differ.
Group numbers_in(const Labels& labels, bool bare) {
  Group numbers;
  std::set<Rank> seen;
  for (const std::string& label : labels) {
    const std::size_t begin = std::min(label.find_first_of("0123456789"), label.size());
    const auto number =
        as_number(bare ? label : label.substr(begin, label.find_last_of("0123456789") + 1 - begin));
    if (is_total(label)) {
      numbers.push_back(no_id);
    } else if (number && *number >= 0 && *number < max_ranks && static_cast<Rank>(*number) == *number &&
               seen.insert(static_cast<Rank>(*number)).second) {
      numbers.push_back(static_cast<Rank>(*number));
    } else {
      return {};
    }
  }
  return numbers;
}

Group without_totals(Group ranks) {
  std::erase(ranks, no_id);
  return ranks;
}

/// Whether distinct numbers, apart from the totals, run from 0 or 1 without a gap.
bool runs_from_start(const Group& ranks) {
  const Group numbers = without_totals(ranks);
  if (numbers.empty()) return false;
  const auto [low, high] = std::ranges::minmax(numbers);
  return low <= 1 && high - low + 1 == numbers.size();
}

/// In the order given, or in that of their numbers if those run from 0 or 1 without a gap.
Group positions_of(const Labels& labels, std::size_t count) {
  Group ranks = numbers_in(labels, false);
  if (runs_from_start(ranks)) {
    const Rank low = std::ranges::min(ranks);
    for (Rank& rank : ranks) rank -= rank == no_id ? 0 : low;
    return ranks;
  }
  ranks.clear();
  for (Rank i = 0, next = 0; i < count; ++i)
    ranks.push_back(!labels.empty() && is_total(labels[i]) ? no_id : next++);
  return ranks;
}

/// A pivot table leaves out the ranks that send or receive nothing.
bool is_pivot(const Group& rows, const Group& columns) {
  if (without_totals(rows).empty() || without_totals(columns).empty()) return false;
  return std::set(rows.begin(), rows.end()) != std::set(columns.begin(), columns.end()) ||
         !runs_from_start(rows);
}

}  // namespace

bool counts_up(const Labels& labels) {
  const Group numbers = numbers_in(labels, true);
  return !numbers.empty() && numbers[0] <= 1 &&
         std::ranges::adjacent_find(numbers, [](Rank a, Rank b) { return b != a + 1; }) == numbers.end();
}

bool is_numbering(const Labels& labels) { return runs_from_start(numbers_in(labels, true)); }

bool is_pivot_header(const Labels& top, const Labels& first_column) {
  constexpr std::array names{"src", "source", "send", "from", "rank", "row"};
  const std::string corner = lowercase(top.front());
  const auto rises = [](const Labels& labels) {
    const Group numbers = numbers_in(labels, true);
    return !numbers.empty() && std::ranges::is_sorted(numbers);
  };
  return std::ranges::any_of(names,
                             [&](const char* name) { return corner.find(name) != std::string::npos; }) &&
         rises({top.begin() + 1, top.end()}) && rises(first_column);
}

Axes place_labels(const Labels& row_labels, const Labels& column_labels, std::size_t rows,
                  std::size_t columns, std::vector<std::string>& notes) {
  Axes axes{0, numbers_in(row_labels, true), numbers_in(column_labels, true)};
  if (is_pivot(axes.rows, axes.columns)) {
    axes.ranks = std::max(std::ranges::max(without_totals(axes.rows)),
                          std::ranges::max(without_totals(axes.columns))) +
                 1;
    notes.push_back(
        fmt::format("the labels are taken as rank numbers, which makes {}", count_of(axes.ranks, "rank")));
  } else {
    axes = {0, positions_of(row_labels, rows), positions_of(column_labels, columns)};
    const std::size_t ranks = without_totals(axes.rows).size();
    if (ranks == 0 || ranks != without_totals(axes.columns).size()) return {};
    axes.ranks = checked_rank_count(ranks);
    std::map<std::string, Rank> by_name;
    for (std::size_t i = 0; i < row_labels.size(); ++i) by_name[row_labels[i]] = axes.rows[i];
    const std::set<std::string> column_names(column_labels.begin(), column_labels.end());
    if (by_name.size() == rows && column_names.size() == columns &&
        std::ranges::all_of(column_names, [&](const std::string& name) { return by_name.contains(name); })) {
      for (std::size_t i = 0; i < columns; ++i) axes.columns[i] = by_name[column_labels[i]];
    }
  }
  if (std::ranges::count(axes.rows, no_id) + std::ranges::count(axes.columns, no_id) > 0)
    notes.emplace_back("the totals are left out");
  return axes;
}

}  // namespace a2av
