#include "core/trace/cells.hpp"

#include <xxhash.h>

#include <algorithm>
#include <mutex>

#include "core/base/bytes.hpp"
#include "core/base/error.hpp"
#include "core/base/machine.hpp"
#include "core/base/units.hpp"

namespace a2av {
namespace {

std::uint64_t pair_key(const Cell& cell) { return std::uint64_t{cell.src} << 32 | cell.dst; }

[[noreturn]] void fail_too_many_bytes() { fail("the bytes add up to more than the limit of 8 EiB"); }

void write_cell(ByteWriter& writer, const Cell& cell) {
  writer.varint(cell.src);
  writer.varint(cell.dst);
  writer.varint(cell.bytes);
}

/// Of the first `rows` senders. For 128 in turn, only the first byte of each cell changes.
std::uint64_t hash_of_even(Rank rows, Rank ranks, Bytes block, std::uint64_t seed) {
  const std::unique_ptr<XXH64_state_t, decltype(&XXH64_freeState)> state(XXH64_createState(),
                                                                         XXH64_freeState);
  if (!state) throw std::bad_alloc();
  XXH64_reset(state.get(), seed);
  std::vector<std::size_t> begins(ranks);
  for (Rank src = 0; src < rows;) {
    ByteWriter writer;
    for (Rank dst = 0; dst < ranks; ++dst) {
      begins[dst] = writer.bytes().size();
      write_cell(writer, {src, dst, block});
    }
    std::string row = writer.take();
    for (const Rank end = std::min(rows, src + 128); src < end; ++src) {
      XXH64_update(state.get(), row.data(), row.size());
      for (const std::size_t begin : begins) ++row[begin];
    }
  }
  return XXH64_digest(state.get());
}

}  // namespace

void normalise(std::vector<Cell>& cells) {
  const auto before = [](const Cell& a, const Cell& b) { return pair_key(a) < pair_key(b); };
  if (!std::is_sorted(cells.begin(), cells.end(), before)) std::sort(cells.begin(), cells.end(), before);
  std::size_t kept = 0;
  for (const Cell cell : cells) {
    if (cell.bytes == 0) continue;
    if (kept > 0 && pair_key(cells[kept - 1]) == pair_key(cell)) {
      cells[kept - 1].bytes = add_bytes(cells[kept - 1].bytes, cell.bytes);
    } else {
      cells[kept++] = cell;
    }
  }
  cells.resize(kept);
}

std::vector<Cell> transposed(std::vector<Cell> cells) {
  for (Cell& cell : cells) std::swap(cell.src, cell.dst);
  normalise(cells);
  return cells;
}

Bytes add_bytes(Bytes a, Bytes b) {
  if (a > max_total_bytes || b > max_total_bytes - a) fail_too_many_bytes();
  return a + b;
}

Bytes multiply_bytes(Bytes bytes, std::uint64_t factor) {
  if (factor != 0 && bytes > max_total_bytes / factor) fail_too_many_bytes();
  return bytes * factor;
}

Bytes bytes_of(std::span<const Cell> cells) {
  Bytes sum = 0;
  for (const Cell& cell : cells) sum = add_bytes(sum, cell.bytes);
  return sum;
}

void require_few_cells(double cells, Rank ranks) {
  if (cells > static_cast<double>(max_cells))
    fail("on {} a pattern would have more cells than the limit of {}", count_of(ranks, "rank"),
         format_count(max_cells));
}

struct Cells::Even {
  Rank ranks = 0;
  Bytes block = 0;
  std::mutex listing;
  std::vector<Cell> list;
};

Cells Cells::even(Rank ranks, Bytes block) {
  Cells cells;
  cells.even_ = std::make_shared<Even>();
  cells.even_->ranks = ranks;
  cells.even_->block = block;
  return cells;
}

Bytes Cells::block() const { return even_ ? even_->block : 0; }
std::size_t Cells::size() const { return even_ ? std::size_t{even_->ranks} * even_->ranks : list_.size(); }
Bytes Cells::bytes() const { return even_ ? multiply_bytes(block(), size()) : bytes_of(list_); }

std::uint64_t Cells::hash(std::uint64_t seed) const {
  // Past the limit there is no list that it must agree with.
  if (even_) return hash_of_even(size() > max_cells ? 1 : even_->ranks, even_->ranks, block(), seed);
  ByteWriter writer;
  for (const Cell& cell : list_) write_cell(writer, cell);
  return XXH64(writer.bytes().data(), writer.bytes().size(), seed);
}

const std::vector<Cell>& Cells::listed_even() const {
  const std::lock_guard lock(even_->listing);
  std::vector<Cell>& list = even_->list;
  if (!list.empty()) return list;
  require_few_cells(static_cast<double>(size()), even_->ranks);
  require_memory(static_cast<double>(sizeof(Cell) * size()), "the rescaled trace");
  list.reserve(size());
  for (Rank src = 0; src < even_->ranks; ++src) {
    for (Rank dst = 0; dst < even_->ranks; ++dst) list.push_back({src, dst, block()});
  }
  return list;
}

std::vector<Cell>& Cells::to_change() {
  if (even_) {
    std::ignore = listed_even();
    list_ = even_.use_count() == 1 ? std::move(even_->list) : std::vector(even_->list);
    even_.reset();
  }
  return list_;
}

}  // namespace a2av
