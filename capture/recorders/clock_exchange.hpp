#pragma once

#include <mpi.h>

#include <cstdint>
#include <string>
#include <vector>

#include "core/base/clock.hpp"

namespace a2av::capture {

/// The only communication that capture adds, at MPI_Init and MPI_Finalize, on a communicator of its own.
/// Every member is collective over all ranks, so it is used only after the roll call has found them all.
class ClockExchange {
 public:
  explicit ClockExchange(std::uint64_t clock);

  /// If so, there is no drift to measure at the end.
  [[nodiscard]] bool one_clock() const { return leaders_.size() == 1; }
  /// A name for this launch.
  [[nodiscard]] std::string job() const;
  /// The lowest rank for which `holds`, or the number of ranks.
  [[nodiscard]] int first_rank_with(bool holds) const;
  /// Sleeps until every rank has come: ranks may finish hours apart.
  void meet() const;
  [[nodiscard]] ClockOffset measure() const;
  /// Rank 0's present moment, on its own clock.
  [[nodiscard]] std::int64_t now_ns() const;

 private:
  MPI_Comm comm_ = MPI_COMM_NULL;
  int rank_ = 0;
  int ranks_ = 0;
  int own_leader_ = 0;
  std::vector<int> leaders_;
};

}  // namespace a2av::capture
