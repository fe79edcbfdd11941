#include <algorithm>
#include <numeric>

#include "core/base/csv.hpp"
#include "core/base/error.hpp"
#include "core/base/units.hpp"
#include "core/trace/traffic.hpp"
#include "report/export/matrices.hpp"

namespace a2av {
namespace {

/// Visits every cell of the square, empty ones too, row by row.
template <class Visit>
void for_each_dense(const std::vector<Cell>& cells, std::size_t ranks, Visit visit) {
  if (ranks * ranks > max_cells)
    fail("{} are too many for a dense matrix; use --table messages or --format mtx", count_of(ranks, "rank"));
  auto cell = cells.begin();
  for (Rank src = 0; src < ranks; ++src) {
    for (Rank dst = 0; dst < ranks; ++dst)
      visit(dst, cell != cells.end() && cell->src == src && cell->dst == dst ? (cell++)->bytes : 0);
  }
}

/// ucc_perftest holds counts and displacements in 32 bits, and takes one datatype for the whole file.
Bytes ucc_element_bytes(const Trace& trace) {
  Bytes most = 0;
  Bytes divisor = 0;
  for (const Pattern& pattern : trace.patterns) {
    std::vector<Bytes> sent(trace.group_of(pattern).size());
    std::vector<Bytes> received(sent.size());
    for (const Cell& cell : pattern.cells) {
      most = std::max({most, sent[cell.src] += cell.bytes, received[cell.dst] += cell.bytes});
      divisor = std::gcd(divisor, cell.bytes);
    }
  }
  for (Bytes element = 1; element <= 16 && divisor % element == 0; element *= 2) {
    if (most / element <= UINT32_MAX) return element;
  }
  fail("a rank moves {} in one call, which UCC's 32-bit counts cannot describe",
       format_bytes(static_cast<double>(most)));
}

}  // namespace

Matrix matrix_of(const Trace& trace, std::optional<Id> pattern) {
  if (!pattern) return {whole_group(trace.ranks), weighted_sum(trace)};
  return {trace.group_of(trace.patterns[*pattern]), trace.patterns[*pattern].cells};
}

void write_dense(const Export& source) {
  const Matrix matrix = matrix_of(source.trace, source.pattern);
  CsvWriter csv(source.output);
  for_each_dense(matrix.cells, matrix.ranks.size(), [&](Rank dst, Bytes bytes) {
    csv.field(bytes);
    if (dst + 1 == matrix.ranks.size()) csv.end_row();
  });
}

void write_matrix_market(const Export& source) {
  const Matrix matrix = matrix_of(source.trace, source.pattern);
  source.output.write(
      fmt::format("%%MatrixMarket matrix coordinate integer general\n% bytes; row = sender, column = "
                  "receiver\n{0} {0} {1}\n",
                  matrix.ranks.size(), matrix.cells.size()));
  for (const Cell& cell : matrix.cells)
    source.output.write(fmt::format("{} {} {}\n", cell.src + 1, cell.dst + 1, cell.bytes));
}

void write_ucc(const Export& source) {
  const Trace& trace = source.trace;
  const Bytes element = ucc_element_bytes(trace);
  source.output.write(
      fmt::format("; ucc_perftest takes the datatype from its command line: give it -d int{}\n"
                  "[format]\nversion = 1.0\ndescription = Exported by a2av\n",
                  8 * element));
  for (const Call& call : source.pattern ? std::vector{Call{*source.pattern}} : trace.calls) {
    // It runs every collective on all ranks, so a sub-communicator's call is set among them.
    const Group& ranks = trace.group_of(call);
    std::vector<Cell> cells = trace.patterns[call.pattern].cells;
    for (Cell& cell : cells) cell = {ranks[cell.src], ranks[cell.dst], cell.bytes / element};
    normalise(cells);
    source.output.write(
        fmt::format("\n[collective]\ntype = ALLTOALLV\nteam_size = {}\ndatatype = INT{}\nflags = "
                    "COUNT_32BIT\ncounts = {{",
                    trace.ranks, 8 * element));
    // Its INI parser limits the length of a line, and joins lines with commas.
    for_each_dense(cells, trace.ranks, [&](Rank dst, Bytes count) {
      source.output.write((dst % 16 == 0 ? "\n    " : ",") + std::to_string(count));
    });
    source.output.write("\n}\n");
  }
}

NcclMatrix nccl_matrix(const Trace& trace, Id pattern) {
  constexpr Bytes alignment = 16;
  NcclMatrix result{matrix_of(trace, pattern)};
  std::vector<Bytes> sent(result.matrix.ranks.size());
  std::vector<Bytes> received(sent.size());
  for (Cell& cell : result.matrix.cells) {
    const Bytes added = (alignment - cell.bytes % alignment) % alignment;
    cell.bytes += added;
    result.added_bytes += added;
    result.rounded_messages += added > 0 ? 1 : 0;
    result.buffer_bytes =
        std::max({result.buffer_bytes, sent[cell.src] += cell.bytes, received[cell.dst] += cell.bytes});
  }
  return result;
}

void write_nccl_tests(const Export& source) {
  const Matrix matrix = nccl_matrix(source.trace, source.pattern.value()).matrix;
  for_each_dense(matrix.cells, matrix.ranks.size(), [&](Rank dst, Bytes bytes) {
    source.output.write(std::to_string(bytes) + (dst + 1 == matrix.ranks.size() ? '\n' : ' '));
  });
}

}  // namespace a2av
