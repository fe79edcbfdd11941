#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/base/ids.hpp"

namespace a2av {

inline constexpr std::uint64_t max_cells = 1'000'000'000;
inline constexpr Bytes max_total_bytes = INT64_MAX;

/// Puts cells in order, adds up those of the same pair, and drops empty ones.
void normalise(std::vector<Cell>& cells);
std::vector<Cell> transposed(std::vector<Cell> cells);

/// Checked against `max_total_bytes`.
Bytes add_bytes(Bytes a, Bytes b);
Bytes multiply_bytes(Bytes bytes, std::uint64_t factor);
Bytes bytes_of(std::span<const Cell> cells);

/// Throws an Error if a pattern of that many ranks would have more than `max_cells`.
void require_few_cells(double cells, Rank ranks);

/// A pattern's cells, ordered by sender, then receiver. Those of a rescaled MPI_Alltoall are ranks² in
/// number, so they are listed only once something reads them. Code that must do without asks `block` first.
class Cells {
 public:
  Cells() = default;
  Cells(std::vector<Cell> cells) : list_(std::move(cells)) {}
  Cells(std::initializer_list<Cell> cells) : list_(cells) {}
  /// Each of the ranks sends `block` to each.
  static Cells even(Rank ranks, Bytes block);

  /// 0 unless they were made by `even`, and have not been changed.
  [[nodiscard]] Bytes block() const;
  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] bool empty() const { return !even_ && list_.empty(); }
  [[nodiscard]] Bytes bytes() const;
  /// Of the cells as varints.
  [[nodiscard]] std::uint64_t hash(std::uint64_t seed) const;

  /// Throws an Error if there are too many.
  [[nodiscard]] const std::vector<Cell>& listed() const { return even_ ? listed_even() : list_; }
  std::vector<Cell>& to_change();
  operator const std::vector<Cell>&() const { return listed(); }
  [[nodiscard]] auto begin() const { return listed().begin(); }
  [[nodiscard]] auto end() const { return listed().end(); }
  const Cell& operator[](std::size_t index) const { return listed()[index]; }

  bool operator==(const Cells& other) const { return listed() == other.listed(); }

 private:
  struct Even;
  [[nodiscard]] const std::vector<Cell>& listed_even() const;

  std::vector<Cell> list_;
  std::shared_ptr<Even> even_;
};

}  // namespace a2av
