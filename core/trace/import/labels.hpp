#pragma once

#include <string>
#include <vector>

#include "core/base/ids.hpp"

// What the labels on a matrix's rows and columns say about its ranks.

namespace a2av {

using Labels = std::vector<std::string>;

/// 0, 1, 2, ... or 1, 2, 3, ...
bool counts_up(const Labels& labels);
/// The same in any order, perhaps with a total among them.
bool is_numbering(const Labels& labels);
/// Whether a row that starts with text heads a pivot table, whose ranks rise but may have gaps. It is not
/// a row of bytes with a slip in its first cell.
bool is_pivot_header(const Labels& top, const Labels& first_column);

/// The rank of each row and column, or `no_id` for one that holds totals.
struct Axes {
  Rank ranks = 0;
  Group rows{};
  Group columns{};
};

/// Labels that number the ranks, such as "3" or "rank 3", place their rows and columns. Other names only line
/// the columns up with the rows. Either list may be empty. Returns no rows if the matrix is not square and
/// its labels do not make up for that.
Axes place_labels(const Labels& row_labels, const Labels& column_labels, std::size_t rows,
                  std::size_t columns, std::vector<std::string>& notes);

}  // namespace a2av
