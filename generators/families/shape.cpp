#include "generators/families/shape.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/machine.hpp"
#include "core/base/units.hpp"
#include "core/trace/trace.hpp"

namespace a2av {
namespace {

/// Gives out what rounding down left of a row's bytes, to the cells whose columns are owed most.
void round_up(std::span<Cell> row, Bytes left, std::vector<double>& owed) {
  std::vector<Cell*> cells;
  for (Cell& cell : row) cells.push_back(&cell);
  const auto raised = cells.begin() + static_cast<std::ptrdiff_t>(std::min<Bytes>(left, cells.size()));
  std::nth_element(cells.begin(), raised, cells.end(), [&](const Cell* a, const Cell* b) {
    return owed[a->dst] != owed[b->dst] ? owed[a->dst] > owed[b->dst] : a->dst < b->dst;
  });
  for (Cell* cell : std::span(cells.begin(), raised)) {
    ++cell->bytes;
    owed[cell->dst] -= 1;
  }
}

}  // namespace

Shape empty_shape(Rank ranks, double messages) {
  if (messages > static_cast<double>(max_cells)) {
    fail("{:.3g} messages are past the limit of {}; use fewer ranks or a lower --density", messages,
         format_count(max_cells));
  }
  require_memory(messages * (sizeof(Share) + 1.5 * sizeof(Cell)), "the pattern");
  Shape shape{ranks};
  shape.shares.reserve(static_cast<std::size_t>(messages));
  return shape;
}

void sort_shares(Shape& shape) {
  const auto before = [](const Share& a, const Share& b) {
    return a.src != b.src ? a.src < b.src : a.dst < b.dst;
  };
  if (!std::is_sorted(shape.shares.begin(), shape.shares.end(), before))
    std::sort(shape.shares.begin(), shape.shares.end(), before);
}

Shape shape_of(const std::vector<Cell>& cells, Rank ranks) {
  Shape shape = empty_shape(ranks, static_cast<double>(cells.size()));
  // The first byte of each message is given anyway. The rest must stay above 0, or it could never be scaled
  // up.
  for (const Cell& cell : cells)
    shape.shares.push_back({cell.src, cell.dst, static_cast<double>(cell.bytes - 1) + 1e-6});
  return shape;
}

void transpose(Shape& shape) {
  for (Share& share : shape.shares) std::swap(share.src, share.dst);
  sort_shares(shape);
}

std::vector<Cell> to_cells(const Shape& shape, Bytes total) {
  const std::vector<Share>& shares = shape.shares;
  std::vector<Cell> cells;
  if (shares.empty()) return cells;
  cells.reserve(shares.size());
  const double weights = std::accumulate(shares.begin(), shares.end(), 0.0,
                                         [](double sum, const Share& share) { return sum + share.weight; });
  const double bytes_per_weight = static_cast<double>(total - shares.size()) / weights;

  std::vector<double> owed(shape.ranks);
  double owed_to_rows = 0;
  Bytes given = 0;
  for (auto share = shares.begin(); share != shares.end();) {
    const std::size_t first = cells.size();
    for (const Rank src = share->src; share != shares.end() && share->src == src; ++share) {
      const double exact = share->weight * bytes_per_weight;
      const double whole = std::floor(exact + 1e-6);
      cells.push_back({src, share->dst, 1 + static_cast<Bytes>(whole)});
      owed[share->dst] += exact - whole;
      owed_to_rows += exact - whole;
    }
    const double left = std::floor(owed_to_rows + 0.5);
    if (left > 0) round_up(std::span(cells).subspan(first), static_cast<Bytes>(left), owed);
    owed_to_rows -= std::max(left, 0.0);
    for (const Cell& cell : std::span(cells).subspan(first)) given += cell.bytes;
  }
  // A double's 53 bits can leave a large total a few bytes off.
  std::ranges::max_element(cells, {}, &Cell::bytes)->bytes += total - given;
  return cells;
}

}  // namespace a2av
