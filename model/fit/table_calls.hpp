#pragma once

#include <span>

#include "model/engine/even_call.hpp"
#include "model/fit/times_table.hpp"

namespace a2av::model {

/// A row of a times table, as the model runs it.
struct TableCall {
  const TimesTable* table = nullptr;
  const TimesRow* row = nullptr;
  std::string obstacle{};  ///< why it cannot; empty if it can
  EvenCall call{};

  [[nodiscard]] double seconds(const Parameters& parameters) const;
};

/// The rows' own library, or one that stands in for it.
Library library_of(const TimesRow& row);

/// `library` is for the rows that name none. The tables must outlive the calls.
std::vector<TableCall> calls_of(std::span<const TimesTable> tables, const Library& library);

/// What the call counts in the fit, beside one of MPI_Alltoallv. The less is known of its messages, the less.
double fit_weight(const TableCall& call);

/// Gives the messages, and then each other function, the factors with which they take as long as was
/// measured. The most nodes count most, since predictions start from there.
void fit_size_factors(std::span<const TableCall> calls, Parameters& parameters);

}  // namespace a2av::model
