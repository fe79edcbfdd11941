#include "model/fit/table_calls.hpp"

#include <cmath>

#include "core/base/parallel.hpp"
#include "core/base/units.hpp"
#include "model/engine/script.hpp"

namespace a2av::model {
namespace {

std::optional<RestFunction> collective_named(const std::string& name) {
  for (auto number = static_cast<std::size_t>(RestFunction::barrier); number < rest_functions; ++number) {
    // The benchmarks differ in what they give as that one's size.
    if (const auto function = static_cast<RestFunction>(number);
        function != RestFunction::reduce_scatter_block && short_name(function) == name)
      return function;
  }
  return std::nullopt;
}

EvenCall all_to_all_call(const TimesRow& row, const Library& library) {
  const Rank ranks = row.nodes * row.ranks_per_node;
  if (row.algorithm == "two-level") return two_level_call(row.nodes, row.ranks_per_node, row.bytes);
  std::optional<LibrarySteps> steps;
  if (row.algorithm == "pairwise") {
    steps = {{1}, false, true};
  } else if (row.algorithm == "linear") {
    steps = LibrarySteps{{ranks}};
  } else if (row.algorithm.empty()) {
    steps = row.function == "alltoall" ? all_to_all_steps(library, ranks, row.bytes)
                                       : steps_of(library, {}, false, ranks);
  } else if (row.algorithm != "bruck") {
    fail("its algorithm is none of pairwise, linear, bruck and two-level");
  }
  return steps ? direct_call({ranks, row.ranks_per_node, row.ranks_per_node}, row.bytes, *steps)
               : call_in_rounds(bruck_rounds(ranks, row.bytes), row.nodes, row.ranks_per_node);
}

EvenCall even_call_of(const TimesRow& row, const Library& library) {
  constexpr Bytes most_bytes = Bytes{1} << 40;
  if (std::uint64_t{row.nodes} * row.ranks_per_node > max_simulated_ranks)
    fail("it has over {} ranks", format_count(max_simulated_ranks));
  const Rank ranks = row.nodes * row.ranks_per_node;
  if (ranks == 1) fail("it has one rank");
  if (!(row.seconds > 0) || row.bytes > most_bytes) fail("its time or size is out of all proportion");
  if (row.bytes == 0 && row.function != "barrier") fail("it moves no bytes");
  if (row.function == "alltoallv" || row.function == "alltoall") return all_to_all_call(row, library);
  if (!row.algorithm.empty()) fail("only all-to-all calls can have a forced algorithm");
  CollectiveRounds rounds{{{{}, 1}}};
  if (row.function == "sendrecv" || row.function == "pingpong") {
    if (row.function == "pingpong" && row.nodes > 1 && ranks > 2)
      fail("it does not say where its two ranks ran");
    for (Rank from = 0; from < (row.function == "sendrecv" ? ranks : 1); ++from)
      rounds.patterns[0].cells.push_back({from, (from + 1) % ranks, row.bytes});
  } else if (const auto function = collective_named(row.function)) {
    rounds =
        rounds_of(*function, ranks, function == RestFunction::reduce_scatter ? row.bytes / ranks : row.bytes,
                  library.collectives);
  } else {
    fail("the model does not have that function");
  }
  return call_in_rounds(rounds, row.nodes, row.ranks_per_node);
}

/// Whether it goes through the library's choice for some other function.
bool has_own_factors(const TimesRow& row) { return row.function != "alltoallv" && row.algorithm.empty(); }

Bytes nearest_octave(Bytes bytes) {
  return Bytes{1} << std::lround(std::log2(static_cast<double>(std::max<Bytes>(bytes, 1))));
}

/// Factors do not act on all of a call's time, so it takes a few turns.
void fit_factors(std::span<const TableCall* const> calls, const Parameters& parameters, SizeFactors& factors,
                 double furthest) {
  for (int turn = 0; turn < 4 && !calls.empty(); ++turn) {
    std::map<Bytes, std::pair<double, double>> sums;
    for (const TableCall* call : calls) {
      const double weight = std::pow(call->row->nodes, 2);
      auto& [errors, weights] = sums[nearest_octave(call->row->bytes)];
      errors += weight * std::log(call->row->seconds / call->seconds(parameters));
      weights += weight;
    }
    std::map<Bytes, double> known;
    for (const auto& [bytes, sum] : sums)
      known[bytes] = std::clamp(factors.at(static_cast<double>(bytes)) * std::exp(sum.first / sum.second),
                                1 / furthest, furthest);
    factors = SizeFactors(known);
  }
}

}  // namespace

double TableCall::seconds(const Parameters& parameters) const {
  return seconds_of(call, parameters) *
         (has_own_factors(*row) ? parameters.factor_on(row->function, row->bytes, row->nodes) : 1);
}

Library library_of(const TimesRow& row) { return library_named({row.library}).value_or(vendors_library()); }

std::vector<TableCall> calls_of(std::span<const TimesTable> tables, const Library& library) {
  std::vector<TableCall> calls;
  for (const TimesTable& table : tables) {
    for (const TimesRow& row : table.rows) calls.push_back({&table, &row});
  }
  in_parallel(calls.size(), [&](std::size_t index) {
    const TimesRow& row = *calls[index].row;
    try {
      calls[index].call = even_call_of(row, row.library.empty() ? library : library_of(row));
    } catch (const Error& error) {
      calls[index].obstacle = error.what();
    }
  });
  return calls;
}

double fit_weight(const TableCall& call) {
  const TimesRow& row = *call.row;
  if (row.algorithm == "pairwise" || (row.function == "alltoallv" && row.algorithm.empty())) return 1;
  if (row.function.starts_with("alltoall")) return row.algorithm.empty() ? 0.1 : 0.2;
  return row.function == "sendrecv" || row.function == "pingpong" ? 0.05 : 0.02;
}

void fit_size_factors(std::span<const TableCall> calls, Parameters& parameters) {
  // Only in these is each message of the row's size.
  const auto is_direct = [](const TableCall& call) {
    return call.call.parts.size() == 1 && call.call.parts[0].bytes == static_cast<double>(call.row->bytes) &&
           fit_weight(call) >= 0.05;
  };
  for (const bool on_node : {true, false}) {
    std::vector<const TableCall*> best;
    for (const TableCall& call : calls) {
      if (!is_direct(call) || (call.row->nodes == 1) != on_node) continue;
      if (!best.empty() && fit_weight(call) > fit_weight(*best[0])) best.clear();
      if (best.empty() || fit_weight(call) == fit_weight(*best[0])) best.push_back(&call);
    }
    fit_factors(best, parameters, on_node ? parameters.on_node_factors : parameters.off_node_factors, 10);
  }
  std::map<std::string, std::vector<const TableCall*>> others;
  for (const TableCall& call : calls) {
    if (has_own_factors(*call.row)) others[call.row->function].push_back(&call);
  }
  for (const auto& [function, own] : others)
    fit_factors(own, parameters, parameters.function_factors[function], 1000);
}

}  // namespace a2av::model
